-- name: case
-- One served case, with its whole thread.
SELECT c.chamado AS ticket, c.chave AS key, c.titulo AS title, c.cliente AS client, f.aberto_em AS opened_at,
       f.fechado_em AS closed_at, f.nivel AS tier, f.natureza AS nature, f.assunto AS subject, f.modulo AS module,
       f.versao AS version, c.solucao AS solution, c.conversa AS thread, c.falas AS outline
FROM pronto.caso c JOIN pronto.fio f USING (chamado) WHERE c.chamado = %(id)s

-- name: named
-- The served cases that have this id, or this key in any letter case.
SELECT chamado FROM pronto.caso WHERE chamado = %(id)s OR upper(chave) = upper(%(key)s)

-- name: filter_values
-- For each filter, its 200 commonest values.
SELECT name, array_agg(value ORDER BY value) FROM (
    SELECT name, value, row_number() OVER (PARTITION BY name ORDER BY count(*) DESC, value) AS lugar
    FROM pronto.fio, LATERAL (VALUES ('client', cliente), ('nature', natureza), ('subject', assunto),
                                     ('module', modulo), ('version', versao)) AS campos (name, value)
    WHERE length(value) <= 100 GROUP BY name, value
) AS valores WHERE lugar <= 200 GROUP BY name

-- name: is_retired
SELECT EXISTS (SELECT FROM servico.aposentado WHERE chamado = %(id)s)

-- name: retire
INSERT INTO servico.aposentado (chamado, por) VALUES (%(id)s, %(by)s) ON CONFLICT DO NOTHING

-- name: reinstate
DELETE FROM servico.aposentado WHERE chamado = %(id)s

-- name: titles
-- The key and title of those tickets that are served.
SELECT chamado, chave, titulo FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[])
