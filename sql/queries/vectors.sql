-- name: wanted_models
-- A model on its way out gets no new vectors, so an API that is down cannot hold up the switch away from it.
SELECT m.nome, m.especificacao, m.destino, m.dimensoes, m.ativo, m.ordenador
FROM pronto.modelo m JOIN controle.vetorizador w ON w.modelo = m.nome ORDER BY m.nome

-- name: cases
SELECT chamado, cliente, titulo, pronto.queixa(conversa, falas) AS queixa, solucao,
       concat_ws(E'\n', conversa, CASE revisao WHEN 'written' THEN solucao END) AS conversa
FROM pronto.caso WHERE chamado = ANY (%(ids)s) ORDER BY chamado

-- name: begin_batch
-- Makes the table that holds the hashes of a batch's chunks.
CREATE TEMPORARY TABLE IF NOT EXISTS trecho (chamado bigint, cliente text, ordem integer, resumo bigint, PRIMARY KEY (chamado, ordem));
TRUNCATE trecho

-- name: set_aside_moved
-- Keeps for later the vectors whose chunk has moved or changed.
WITH fora AS (
    DELETE FROM pronto.vetor v
    WHERE chamado = ANY (%(ids)s) AND modelo = %(model)s
      AND NOT EXISTS (SELECT FROM trecho t WHERE t.chamado = v.chamado AND t.ordem = v.ordem AND t.resumo = v.resumo)
    RETURNING chamado, modelo, resumo, vetor
)
INSERT INTO limpo.vetor_guardado SELECT * FROM fora ON CONFLICT DO NOTHING

-- name: restore_kept
-- Gives each chunk the kept vector of the same text, if there is one.
INSERT INTO pronto.vetor (chamado, cliente, ordem, resumo, modelo, dimensoes, forma, vetor)
SELECT t.chamado, t.cliente, t.ordem, t.resumo, g.modelo, %(dimensions)s, %(form)s, g.vetor
FROM limpo.vetor_guardado g JOIN trecho t USING (chamado, resumo)
WHERE chamado = ANY (%(ids)s) AND g.modelo = %(model)s
ON CONFLICT DO NOTHING

-- name: chunks_without_vector
SELECT * FROM trecho t
WHERE NOT EXISTS (SELECT FROM pronto.vetor v
                  WHERE v.chamado = t.chamado AND v.modelo = %(model)s AND v.dimensoes = %(dimensions)s
                    AND v.forma = %(form)s AND v.ordem = t.ordem OFFSET 0)
ORDER BY chamado, ordem

-- name: copy_vectors
COPY pronto.vetor (chamado, cliente, ordem, resumo, modelo, dimensoes, forma, vetor) FROM STDIN (FORMAT binary)

-- name: drop_kept
-- Deletes the kept vectors that no chunk took.
DELETE FROM limpo.vetor_guardado WHERE chamado = ANY (%(ids)s)

-- name: totals
SELECT count(*) AS rows FROM pronto.vetor JOIN controle.faixa f ON chamado BETWEEN f.menor AND f.maior
WHERE f.nome = %(range)s
