-- name: pairs
-- The question is the complaint as it arrived, and only a ticket closed by then could have answered it.
SELECT q.id, q.aberto_em, left(q.titulo, 1000) AS titulo,
       left(coalesce(nullif(q.descricao_original, ''), q.descricao), %(characters)s) AS texto, answers
FROM (
    SELECT q.id, array_agg(a.id) AS answers
    FROM limpo.ligacao l JOIN limpo.chamado q ON q.id = l.chamado JOIN limpo.chamado a ON a.id = l.alvo
    WHERE a.fechado_em < q.aberto_em
    GROUP BY q.id
) AS citados
JOIN limpo.chamado q USING (id)
ORDER BY q.aberto_em DESC, q.id DESC
LIMIT %(latest)s

-- name: keys
SELECT upper(chave) AS key FROM limpo.chamado WHERE chave IS NOT NULL

-- name: last_ranks
SELECT * FROM controle.avaliacao

-- name: forget_ranks
DELETE FROM controle.avaliacao
