-- name: language
SELECT idioma FROM servico.base

-- name: names
SELECT nome, papel FROM servico.nome

-- name: templates
SELECT impressao FROM servico.padrao

-- name: repeatable_read
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY

-- name: pointer
SELECT pg_export_snapshot() AS snapshot, (SELECT nome FROM pronto.modelo WHERE ativo) AS model

-- name: use_snapshot
SET TRANSACTION SNAPSHOT {}

-- name: by_ts_rank
SELECT * FROM pronto.buscar_palavra(%(words)s, %(depth)s, %(filters)s)

-- name: by_vectors
SELECT * FROM pronto.buscar_vetor(%(model)s, %(vector)s, %(depth)s, %(filters)s)

-- name: by_exact_vectors
SELECT * FROM pronto.buscar_vetor(%(model)s, %(vector)s, %(depth)s, %(filters)s, exata => true)

-- name: cases
-- The excerpt is the chunk closest to the question; the first one where there is no vector to tell.
SELECT c.chamado AS ticket, c.chave AS key, c.titulo AS title, trecho.texto AS excerpt, c.solucao AS solution,
       c.cliente AS client, f.fechado_em AS closed_at, f.nivel AS tier
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, lugar)
JOIN pronto.caso c USING (chamado)
JOIN pronto.fio f USING (chamado),
LATERAL (
    SELECT t.texto
    FROM pronto.trecho t
    LEFT JOIN pronto.vetor v
        ON v.chamado = t.chamado AND v.ordem = t.ordem AND v.resumo = t.resumo AND v.modelo = %(model)s
    WHERE t.chamado = c.chamado
    ORDER BY v.vetor <#> %(vector)s::halfvec, t.ordem
    LIMIT 1
) AS trecho
ORDER BY lugar
