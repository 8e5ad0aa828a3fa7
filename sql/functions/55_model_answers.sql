-- What a model wrote about a ticket goes in the statement that changes or withdraws it.
-- A withdrawn ticket's card goes by cascade.
-- It goes even if the ticket will return with the same text, since no cache may outlive a withdrawal.
CREATE OR REPLACE FUNCTION pronto.descartar_respostas() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    DELETE FROM servico.resposta WHERE chamados && ARRAY(SELECT chamado FROM retirados);
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER sem_respostas AFTER DELETE ON pronto.fio REFERENCING OLD TABLE AS retirados
    EXECUTE FUNCTION pronto.descartar_respostas();
CREATE OR REPLACE TRIGGER sem_respostas AFTER DELETE ON pronto.aberto REFERENCING OLD TABLE AS retirados
    EXECUTE FUNCTION pronto.descartar_respostas();

-- A case may be published again with the same text, so only a real change may cost a new card.
-- What the gate blocked cost nothing, and new rules or a new policy may let it through.
CREATE OR REPLACE FUNCTION pronto.descartar_cartoes() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    mudados bigint[] := ARRAY(
        SELECT chamado FROM antes a JOIN depois d USING (chamado)
        WHERE (a.cliente, a.titulo, a.conversa, a.solucao) IS DISTINCT FROM (d.cliente, d.titulo, d.conversa, d.solucao));
BEGIN
    DELETE FROM controle.cartao
    WHERE chamado = ANY (ARRAY(SELECT chamado FROM depois)) AND (resultado = 'blocked' OR chamado = ANY (mudados));
    DELETE FROM servico.resposta
    WHERE chamados && (mudados || ARRAY(SELECT chamado FROM antes a JOIN depois d USING (chamado)
                                        WHERE a.chave IS DISTINCT FROM d.chave));
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER sem_cartoes AFTER UPDATE ON pronto.caso REFERENCING OLD TABLE AS antes NEW TABLE AS depois
    EXECUTE FUNCTION pronto.descartar_cartoes();

CREATE OR REPLACE VIEW controle.cartao_devido AS
SELECT c.id, c.aberto_em, k.repetir_em
FROM controle.chamado c LEFT JOIN controle.cartao k ON k.chamado = c.id
WHERE c.servido AND (k.chamado IS NULL OR k.repetir_em IS NOT NULL);

-- A model is given only the ends of a long complaint, so the gate cannot tell this from the text.
CREATE OR REPLACE VIEW servico.aberto_sensivel AS SELECT id AS chamado FROM controle.aberto WHERE sensivel <> '{}';
