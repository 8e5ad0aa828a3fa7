-- name: submit
INSERT INTO servico.pedido (tipo, por, chamado) VALUES (%(kind)s, %(by)s, %(ticket)s) RETURNING id

-- name: one
SELECT id, tipo AS kind, por AS by, chamado AS ticket, feito_em AS asked_at, concluido_em AS ended_at,
       CASE WHEN concluido_em IS NULL THEN 'waiting' WHEN falha IS NULL THEN 'done' ELSE 'failed' END AS state,
       resultado || coalesce((SELECT jsonb_build_object('people', pessoas) FROM servico.candidato WHERE pedido = id), '{}')
           AS result,
       falha AS failure, concluido_em IS NULL AND %(unattended)s AS unattended
FROM servico.pedido WHERE id = %(id)s

-- name: is_watched
SELECT EXISTS (SELECT FROM servico.plantao WHERE visto_em > now() - interval '2 minutes') AS watched

-- name: watch
INSERT INTO servico.plantao AS p VALUES (true, now())
ON CONFLICT (unica) DO UPDATE SET visto_em = now() WHERE p.visto_em < now() - interval '20 seconds'

-- name: expire
SELECT servico.expirar_pedidos()

-- name: waiting
SELECT count(*) AS requests FROM servico.pedido WHERE concluido_em IS NULL

-- name: is_due
-- Whether a request waits. One whose run was cut short is given a minute more for each attempt.
SELECT coalesce(tentado_em + tentativas * interval '1 minute' < now(), true) AS due
FROM servico.pedido WHERE concluido_em IS NULL ORDER BY feito_em LIMIT 1

-- name: begin_next
-- Counts an attempt at the request that has waited longest.
UPDATE servico.pedido SET tentativas = tentativas + 1, tentado_em = now()
WHERE id = (SELECT id FROM servico.pedido WHERE concluido_em IS NULL ORDER BY feito_em LIMIT 1)
RETURNING id, tentativas

-- name: finish
-- The first ending stands.
WITH titular AS (DELETE FROM acesso.titular WHERE pedido = %(id)s)
UPDATE servico.pedido SET concluido_em = clock_timestamp(), resultado = %(result)s, falha = %(failure)s
WHERE id = %(id)s AND concluido_em IS NULL
