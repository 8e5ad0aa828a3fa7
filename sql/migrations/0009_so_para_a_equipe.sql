-- depends: 0008_cartoes

-- A ticket that is flagged as sensitive is for staff only. The flag stands beside the text that is served.
ALTER TABLE pronto.fio ADD sensivel boolean NOT NULL DEFAULT false;
ALTER TABLE pronto.aberto ADD sensivel boolean NOT NULL DEFAULT false;
UPDATE pronto.fio SET sensivel = true WHERE chamado IN (SELECT id FROM controle.chamado WHERE sensivel <> '{}');
UPDATE pronto.aberto SET sensivel = true WHERE chamado IN (SELECT id FROM controle.aberto WHERE sensivel <> '{}');

-- A customer's tickets are still listed from this index alone.
DROP INDEX pronto.fio_cliente_fechado_em_chamado_idx;
CREATE INDEX ON pronto.fio (cliente, fechado_em) INCLUDE (chamado, sensivel);

CREATE POLICY sem_sensiveis ON pronto.fio AS RESTRICTIVE FOR SELECT
    USING (NOT sensivel OR (SELECT pronto.login_da_equipe()));
CREATE POLICY sem_sensiveis ON pronto.aberto AS RESTRICTIVE FOR SELECT
    USING (NOT sensivel OR (SELECT pronto.login_da_equipe()));

-- Every other row is seen only by a login that sees its ticket.
DO $$
DECLARE
    linha record;
BEGIN
    FOR linha IN
        SELECT * FROM (VALUES ('caso', 'chamado', 'fio'), ('vetor', 'chamado', 'fio'), ('cartao', 'chamado', 'fio'),
                              ('ligacao', 'chamado', 'fio'), ('ligacao', 'alvo', 'fio'), ('sugestao', 'chamado', 'aberto'))
            AS linhas (tabela, coluna, origem)
    LOOP
        EXECUTE format(
            'CREATE POLICY segue_o_%2$s ON pronto.%1$I AS RESTRICTIVE FOR SELECT USING ((SELECT pronto.login_da_equipe()) '
            'OR EXISTS (SELECT FROM pronto.%3$I o WHERE o.chamado = %1$I.%2$I))',
            linha.tabela, linha.coluna, linha.origem);
    END LOOP;
END
$$;

-- An answer that was stored for a customer may quote such a ticket, or count its citations.
WITH fora AS (
    DELETE FROM pronto.sugestao
    WHERE NOT da_equipe AND cliente IN (SELECT cliente FROM pronto.fio WHERE sensivel) RETURNING chamado
)
UPDATE controle.aberto SET sugerido_em = NULL WHERE id IN (SELECT chamado FROM fora);

-- The customer in whose tickets a person wrote. Until the directory is written again, which this asks for,
-- no name is any customer's own.
ALTER TABLE servico.nome ADD cliente text;
UPDATE controle.base SET pessoas_gravadas = NULL;
