-- name: submit
INSERT INTO servico.pedido (tipo, por, chamado) VALUES (%(kind)s, %(by)s, %(ticket)s) RETURNING id

-- name: one
SELECT id, tipo AS kind, por AS by, chamado AS ticket, feito_em AS asked_at, concluido_em AS ended_at,
       CASE WHEN concluido_em IS NULL THEN 'waiting' WHEN falha IS NULL THEN 'done' ELSE 'failed' END AS state,
       resultado AS result, falha AS failure
FROM servico.pedido WHERE id = %(id)s

-- name: next
-- The request that has waited longest.
SELECT id FROM servico.pedido WHERE concluido_em IS NULL ORDER BY feito_em LIMIT 1

-- name: finish
UPDATE servico.pedido SET concluido_em = now(), resultado = %(result)s, falha = %(failure)s WHERE id = %(id)s
