-- Staff who are limited to some customers. Their policies are in migration 0026.
-- A view runs as its owner, so each one that they are granted applies the limit itself.

-- Says what a connection of `restrito` sees. Only the service may, and the rows of closed connections go meanwhile.
CREATE OR REPLACE FUNCTION servico.limitar(conexao integer, segredo text, nomes text[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    INSERT INTO acesso.limite VALUES (conexao, sha256(convert_to(segredo, 'UTF8')), nomes)
    ON CONFLICT (processo) DO UPDATE SET passe = excluded.passe, clientes = excluded.clientes;
    DELETE FROM acesso.limite WHERE processo IN (
        SELECT processo FROM acesso.limite WHERE processo NOT IN (SELECT pid FROM pg_stat_get_activity(NULL))
        FOR UPDATE SKIP LOCKED);
$$;

-- Whether the login has no limit, or the ticket is within it.
CREATE OR REPLACE FUNCTION servico.ao_alcance(alvo bigint) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT pronto.login_sem_limite() OR pronto.no_limite(alvo) $$;

-- An article as staff list it. Of one that is only shared with its customers, a limit is not told the origin.
CREATE OR REPLACE VIEW servico.ficha_do_artigo WITH (security_barrier) AS
SELECT a.id, titulo, texto, alterado_em, retido, para_todos, importado IS NOT NULL AS importado,
       CASE WHEN proprio THEN chamado END AS chamado, CASE WHEN proprio THEN o.chave END AS chave,
       chamado IS NULL OR o.artigo IS NOT NULL AS tem_origem, a.sensivel OR o.sensivel IS TRUE AS sensivel,
       ARRAY(SELECT DISTINCT cliente FROM servico.publico
             WHERE artigo = a.id AND (livre OR cliente = ANY (limite)) ORDER BY 1) AS clientes,
       EXISTS (SELECT FROM servico.publico WHERE artigo = a.id) AS para_alguns,
       livre OR (proprio AND NOT para_todos AND pronto.publico_no_limite(a.id)) AS alteravel
FROM (SELECT pronto.login_sem_limite(), pronto.limite_do_login() OFFSET 0) AS login (livre, limite),
     servico.artigo a LEFT JOIN servico.origem_do_artigo o ON o.artigo = a.id,
     LATERAL (SELECT livre OR pronto.no_limite(chamado) AS proprio) AS origem
WHERE proprio OR a.id IN (SELECT pronto.artigos_do_login());

-- Whether each private note was used. The cases that it quotes may be any customer's.
CREATE OR REPLACE VIEW servico.uso_da_nota WITH (security_barrier) AS
SELECT postada_em, EXISTS (SELECT FROM servico.opiniao o WHERE o.pergunta = n.pergunta AND ajudou) AS usada
FROM servico.nota n
WHERE (SELECT pronto.login_sem_limite()) OR cliente = ANY ((SELECT pronto.limite_do_login())::text[]);

-- What an alert shows of its conversation, which a limit may not read otherwise. That ends when it is attended.
-- A text that was repeated comes once, so that ten cries for help do not push the problem out.
CREATE OR REPLACE VIEW servico.conversa_do_alerta WITH (security_barrier) AS
SELECT a.id AS alerta, a.atendido_em IS NULL AS aberto, c.nome, c.mexida_em,
       (SELECT id FROM servico.caso_novo
        WHERE (conversa, cliente) = (c.nome, c.cliente) AND confirmado_em BETWEEN a.aberto_em AND a.pedido_em + interval '1 day'
        ORDER BY confirmado_em LIMIT 1) AS caso,
       ARRAY(SELECT jsonb_build_object('at', min(recebido_em), 'text', texto) FROM servico.turno
             WHERE conversa = c.id AND texto <> '' AND recebido_em <= coalesce(a.atendido_em, 'infinity')
             GROUP BY texto, recebido_em::date ORDER BY min(ordem) DESC LIMIT 31) AS falas
FROM servico.alerta a JOIN servico.conversa c ON c.id = a.conversa
WHERE (SELECT pronto.login_sem_limite()) OR a.cliente = ANY ((SELECT pronto.limite_do_login())::text[]);
