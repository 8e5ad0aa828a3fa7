-- name: keep_vectors
INSERT INTO limpo.vetor_guardado (chamado, modelo, resumo, vetor)
SELECT chamado, modelo, resumo, vetor FROM pronto.vetor WHERE chamado = ANY (%(ids)s)
ON CONFLICT DO NOTHING

-- name: stop_serving
-- Every other table of `pronto` that names a ticket cascades from this one.
DELETE FROM pronto.fio WHERE chamado = ANY (%(ids)s)

-- name: delete_upstream
WITH entrada AS (DELETE FROM bruto.entrada WHERE id = ANY (%(ids)s)),
     bruto AS (DELETE FROM bruto.chamado WHERE id = ANY (%(ids)s)),
     texto AS (DELETE FROM limpo.texto WHERE chamado = ANY (%(ids)s)),
     vetores AS (DELETE FROM limpo.vetor_guardado WHERE chamado = ANY (%(ids)s)),
     suspeitas AS (DELETE FROM controle.suspeita WHERE chamado = ANY (%(ids)s))
DELETE FROM limpo.chamado WHERE id = ANY (%(ids)s)
