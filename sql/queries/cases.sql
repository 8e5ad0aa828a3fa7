-- name: case
-- One served case, with its whole thread.
SELECT c.chamado AS ticket, c.chave AS key, c.titulo AS title, c.cliente AS client, f.aberto_em AS opened_at,
       f.fechado_em AS closed_at, f.nivel AS tier, f.natureza AS nature, f.assunto AS subject, f.modulo AS module,
       f.versao AS version, c.solucao AS solution, c.conversa AS thread, c.falas AS outline,
       c.revisao AS revision, c.revisado_em AS revised_at, pronto.versao_da_conversa(c.conversa) AS thread_version,
       (c.original ->> 'fala')::integer AS source_message
FROM pronto.caso c JOIN pronto.fio f USING (chamado) WHERE c.chamado = %(id)s

-- name: named
-- The served tickets, closed or open, that have this id, or this key in any letter case.
SELECT chamado FROM pronto.caso WHERE chamado = %(id)s
UNION SELECT chamado FROM pronto.aberto WHERE chamado = %(id)s
UNION SELECT pronto.chamados_de_chave(ARRAY[upper(%(key)s)])

-- name: filter_values
-- Every customer, and each other filter's 200 commonest labels, each in its commonest spelling.
-- Customers are told apart exactly, as their logins are.
WITH grafias AS (
    SELECT name, value, count(*) AS casos
    FROM pronto.fio, LATERAL (VALUES ('client', cliente), ('nature', natureza), ('subject', assunto),
                                     ('module', modulo), ('version', versao)) AS campos (name, value)
    WHERE length(value) <= 100 OR name = 'client' AND value IS NOT NULL GROUP BY name, value
), rotulos AS (
    SELECT name, (array_agg(value ORDER BY casos DESC, value))[1] AS value,
           row_number() OVER (PARTITION BY name ORDER BY sum(casos) DESC, min(value)) AS lugar
    FROM grafias GROUP BY name, CASE name WHEN 'client' THEN value ELSE pronto.rotulo(value) END
)
SELECT name, array_agg(value ORDER BY pronto.rotulo(value), value) FROM rotulos
WHERE lugar <= 200 OR name = 'client' GROUP BY name

-- name: problem
-- A served case's title, and its complaint with its solution.
SELECT left(titulo, %(characters)s),
       concat_ws(E'\n', left(pronto.queixa(conversa, falas), %(characters)s), left(solucao, %(characters)s))
FROM pronto.caso WHERE chamado = %(id)s

-- name: twins
SELECT c.chamado AS ticket, chave AS key, c.titulo AS title, c.cliente AS client, solucao AS solution
FROM pronto.caso c JOIN pronto.fio f USING (chamado) WHERE chamado = ANY (%(ids)s::bigint[]) ORDER BY fechado_em DESC, chamado

-- name: all_retired
SELECT chamado FROM servico.aposentado

-- name: retired_together
-- The rows of one transaction share their moment. Those that a restore took from the journal share nothing else.
SELECT outro.chamado FROM servico.aposentado este JOIN servico.aposentado outro USING (por, desde)
WHERE este.chamado = %(id)s AND outro.chamado <> este.chamado AND por <> 'restore'

-- name: is_retired
SELECT EXISTS (SELECT FROM servico.aposentado WHERE chamado = %(id)s)

-- name: retire
INSERT INTO servico.aposentado (chamado, por) SELECT unnest(%(ids)s::bigint[]), %(by)s ON CONFLICT DO NOTHING RETURNING chamado

-- name: reinstate
DELETE FROM servico.aposentado WHERE chamado = ANY (%(ids)s::bigint[]) RETURNING chamado

-- name: titles
-- The key and title of those tickets that are served.
SELECT chamado, chave, titulo FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[])
