-- name: published
SELECT count(*) AS tickets FROM pronto.fio

-- name: training_sample
-- Ordering by a hash draws the same sample from the same history.
SELECT left(titulo, 300) AS titulo, left(texto, %(characters)s) AS texto
FROM pronto.fio
WHERE chamado IN (SELECT chamado FROM pronto.fio ORDER BY md5(chamado::text) LIMIT %(tickets)s)
ORDER BY chamado

-- name: drop_other_candidates
DELETE FROM pronto.modelo WHERE NOT ativo AND nome <> %(model)s

-- name: add_model
INSERT INTO pronto.modelo (nome, dimensoes, forma) VALUES (%(model)s, %(dimensions)s, %(form)s)
ON CONFLICT (nome) DO NOTHING

-- name: models
SELECT * FROM pronto.modelo ORDER BY ativo

-- name: set_aside_moved
WITH fora AS (
    DELETE FROM pronto.vetor v
    WHERE chamado = ANY (%(ids)s) AND modelo = %(model)s
      AND NOT EXISTS (SELECT FROM pronto.trecho t WHERE t.chamado = v.chamado AND t.ordem = v.ordem AND t.resumo = v.resumo)
    RETURNING chamado, modelo, resumo, vetor
)
INSERT INTO limpo.vetor_guardado SELECT * FROM fora ON CONFLICT DO NOTHING

-- name: restore_kept
INSERT INTO pronto.vetor (chamado, cliente, ordem, resumo, modelo, dimensoes, forma, vetor)
SELECT t.chamado, t.cliente, t.ordem, t.resumo, g.modelo, %(dimensions)s, %(form)s, g.vetor
FROM limpo.vetor_guardado g JOIN pronto.trecho t USING (chamado, resumo)
WHERE chamado = ANY (%(ids)s) AND g.modelo = %(model)s
ON CONFLICT DO NOTHING

-- name: chunks_without_vector
SELECT t.*, left(c.titulo, 1000) AS titulo
FROM pronto.trecho t JOIN pronto.caso c USING (chamado)
WHERE t.chamado = ANY (%(ids)s)
  AND NOT EXISTS (SELECT FROM pronto.vetor v
                  WHERE v.chamado = ANY (%(ids)s) AND v.chamado = t.chamado AND v.modelo = %(model)s AND v.ordem = t.ordem)
ORDER BY t.chamado, t.ordem

-- name: copy_vectors
COPY pronto.vetor (chamado, cliente, ordem, resumo, modelo, dimensoes, forma, vetor) FROM STDIN (FORMAT binary)

-- name: drop_kept
DELETE FROM limpo.vetor_guardado WHERE chamado = ANY (%(ids)s)

-- name: totals
SELECT count(*) AS rows FROM pronto.vetor WHERE chamado <@ (SELECT ids FROM controle.faixa WHERE nome = %(range)s)
