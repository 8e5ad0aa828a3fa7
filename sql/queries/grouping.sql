-- name: is_current
-- Whether the whole history has been grouped since the index last started over, as it does for a new model.
SELECT EXISTS (SELECT FROM controle.execucao e, controle.apuracao a
               WHERE e.passo = %(step)s AND e.contagens ? 'regrouped' AND a.passo = %(index)s AND e.inicio > a.feita_em)

-- name: unplaced
-- The served cases that have no problem yet.
SELECT chamado FROM pronto.fio f WHERE NOT EXISTS (SELECT FROM pronto.problema p WHERE p.chamado = f.chamado) ORDER BY 1

-- name: sample
-- Always the same cases of the same history.
SELECT chamado FROM pronto.fio ORDER BY hashint8(chamado), chamado LIMIT %(limit)s

-- name: vectors
-- The vector of each case's first chunk, which has its title and its complaint.
SELECT chamado, halfvec_send(subvector(vetor, 1, %(dimensions)s))
FROM pronto.vetor WHERE modelo = %(model)s AND ordem = 0 AND chamado = ANY (%(ids)s::bigint[])

-- name: neighbours
-- The cases closest to this one.
SELECT vizinho.chamado FROM pronto.vetor v, pronto.buscar_vetor(v.modelo, v.vetor, %(limit)s) AS vizinho
WHERE v.chamado = %(id)s AND v.modelo = %(model)s AND v.ordem = 0

-- name: problems_of
SELECT chamado, problema FROM pronto.problema WHERE chamado = ANY (%(ids)s::bigint[])

-- name: last_number
SELECT coalesce(max(problema), 0) FROM pronto.problema

-- name: forget
DELETE FROM pronto.problema

-- name: save
-- A case that was withdrawn meanwhile is left out.
INSERT INTO pronto.problema (chamado, problema, tipico, cliente)
SELECT novo.*, f.cliente
FROM unnest(%(ids)s::bigint[], %(problems)s::integer[], %(typical)s::real[]) AS novo (chamado)
JOIN pronto.fio f USING (chamado) FOR KEY SHARE OF f

-- name: follow_duplicates
-- A case that is like no other joins the one that the desk marked it a duplicate of. Links join no two groups.
WITH sozinho AS (SELECT min(chamado) AS chamado FROM pronto.problema GROUP BY problema HAVING count(*) = 1),
     par AS (
         SELECT DISTINCT ON (de) de, para
         FROM pronto.ligacao, LATERAL (VALUES (chamado, alvo), (alvo, chamado)) AS sentido (de, para)
         WHERE tipo = 'duplicate' AND de IN (SELECT chamado FROM sozinho)
           AND (de = ligacao.chamado OR para NOT IN (SELECT chamado FROM sozinho))
         ORDER BY de, para
     )
UPDATE pronto.problema p SET problema = outro.problema, tipico = 0
FROM par JOIN pronto.problema outro ON outro.chamado = par.para
WHERE p.chamado = par.de AND par.para NOT IN (SELECT de FROM par AS volta WHERE volta.para <> par.de OR volta.de > par.de)

-- name: totals
SELECT count(*) AS rows FROM pronto.problema
