-- name: open
-- Starts a trail. There is no row if a sensor has already opened one for the occasion.
INSERT INTO servico.investigacao (por, cliente, ocasiao, sal, trilha)
VALUES (%(by)s, %(client)s, %(occasion)s, %(salt)s, %(trail)s)
ON CONFLICT (ocasiao) DO NOTHING
RETURNING id

-- name: save
-- Changes no row if another process has added steps meanwhile, so that two cannot both resume one trail.
UPDATE servico.investigacao SET trilha = %(trail)s, passos = %(steps)s, chamados = %(tickets)s::bigint[]
WHERE id = %(id)s AND passos = %(seen)s AND aprovada IS NULL

-- name: decide
-- Records a person's decision, unless the trail has changed or been decided meanwhile.
UPDATE servico.investigacao SET aprovada = %(approved)s, decidida_por = %(by)s, decidida_em = now()
WHERE id = %(id)s AND passos = %(seen)s AND aprovada IS NULL

-- name: visible
-- Trails, newest first. Staff see every one, and a customer those that ran in its own scope. A policy applies a limit.
SELECT id, aberta_em AS opened_at, por AS opened_by, cliente AS client, clientes AS customers, sal AS salt,
       passos AS steps_saved, chamados AS tickets, trilha AS sealed, aprovada AS approved,
       decidida_por AS decided_by, decidida_em AS decided_at
FROM servico.investigacao
WHERE (%(client)s::text IS NULL OR cliente = %(client)s) AND (%(id)s::bigint IS NULL OR id = %(id)s)
  AND (aprovada OR NOT %(approved)s)
ORDER BY id DESC LIMIT %(limit)s OFFSET %(offset)s

-- name: occasions
-- The events for which a sensor has opened an investigation.
SELECT ocasiao FROM servico.investigacao WHERE ocasiao IS NOT NULL

-- name: load
-- Whether so much of the history waits to be published that weeks cannot be compared.
SELECT incompleta FROM servico.carga
