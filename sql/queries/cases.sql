-- name: case
SELECT c.chamado AS ticket, c.chave AS key, c.titulo AS title, c.cliente AS client, f.aberto_em AS opened_at,
       f.fechado_em AS closed_at, f.nivel AS tier, f.natureza AS nature, f.assunto AS subject, f.modulo AS module,
       f.versao AS version, c.solucao AS solution, c.conversa, c.falas
FROM pronto.caso c JOIN pronto.fio f USING (chamado) WHERE c.chamado = %(id)s

-- name: filter_values
-- The commonest 200 of each.
SELECT name, value FROM (
    SELECT name, value, row_number() OVER (PARTITION BY name ORDER BY count(*) DESC, value) AS lugar
    FROM pronto.fio, LATERAL (VALUES ('client', cliente), ('nature', natureza), ('subject', assunto),
                                     ('module', modulo), ('version', versao)) AS campos (name, value)
    WHERE length(value) <= 100 GROUP BY name, value
) AS valores WHERE lugar <= 200 ORDER BY name, value

-- name: is_retired
SELECT chamado FROM servico.aposentado WHERE chamado = %(id)s

-- name: retire
INSERT INTO servico.aposentado (chamado, por) VALUES (%(id)s, %(by)s) ON CONFLICT DO NOTHING

-- name: reinstate
DELETE FROM servico.aposentado WHERE chamado = %(id)s

-- name: titles
SELECT chamado, chave, titulo FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[])

-- name: open_texts
SELECT chamado, titulo, descricao FROM pronto.aberto WHERE chamado = ANY (%(ids)s::bigint[])
