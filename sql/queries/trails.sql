-- name: open
INSERT INTO servico.investigacao (por, cliente, ocasiao, sal, trilha)
VALUES (%(by)s, %(client)s, %(occasion)s, %(salt)s, %(trail)s)
ON CONFLICT (ocasiao) DO NOTHING
RETURNING *

-- name: save
-- Only over the steps that this process has seen, so that two cannot both resume it.
UPDATE servico.investigacao SET trilha = %(trail)s, passos = %(steps)s, chamados = %(tickets)s::bigint[]
WHERE id = %(id)s AND passos = %(seen)s AND aprovada IS NULL

-- name: decide
UPDATE servico.investigacao SET aprovada = %(approved)s, decidida_por = %(by)s, decidida_em = now()
WHERE id = %(id)s AND passos = %(seen)s AND aprovada IS NULL

-- name: visible
-- Staff see every trail, and a customer those that ran in its own scope.
SELECT * FROM servico.investigacao
WHERE (%(client)s::text IS NULL OR cliente = %(client)s) AND (%(id)s::bigint IS NULL OR id = %(id)s)
ORDER BY id DESC LIMIT %(limit)s OFFSET %(offset)s

-- name: approved
SELECT * FROM servico.investigacao
WHERE aprovada AND (%(client)s::text IS NULL OR cliente = %(client)s) ORDER BY id DESC LIMIT 200

-- name: occasions
SELECT ocasiao FROM servico.investigacao WHERE ocasiao IS NOT NULL

-- name: load
SELECT incompleta FROM servico.carga
