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
UPDATE servico.investigacao
SET aprovada = %(approved)s, decidida_por = %(by)s, decidida_em = now(),
    incidente = CASE WHEN %(approved)s AND trilha #>> '{subject,until}' IS NOT NULL THEN 'open' END
WHERE id = %(id)s AND passos = %(seen)s AND aprovada IS NULL

-- name: reopen
UPDATE servico.investigacao SET aprovada = NULL, decidida_por = NULL, decidida_em = NULL, incidente = NULL
WHERE id = %(id)s AND aprovada IS NOT NULL

-- name: close
UPDATE servico.investigacao SET incidente = 'closed' WHERE id = %(id)s AND incidente = 'open'

-- name: act
INSERT INTO servico.decisao (investigacao, ato, por, motivo) VALUES (%(id)s, %(action)s, %(by)s, %(reason)s)

-- name: acts
SELECT investigacao AS investigation, ato AS action, por AS by, feita_em AS at, motivo AS reason
FROM servico.decisao WHERE investigacao = ANY (%(ids)s::bigint[]) ORDER BY id

-- name: decided
-- Of the trails that a lead has acted on: those whose week ends in a span, those of the platform, or open incidents.
SELECT id, aberta_em AS opened_at, por AS opened_by, cliente AS client, clientes AS customers, sal AS salt,
       passos AS steps_saved, chamados AS tickets, trilha AS sealed, aprovada AS approved,
       decidida_por AS decided_by, decidida_em AS decided_at, incidente AS incident
FROM servico.investigacao i, LATERAL (SELECT (trilha #>> '{subject,until}')::timestamptz) AS semana (fim)
WHERE (aprovada IS NOT NULL OR id IN (SELECT investigacao FROM servico.decisao))
  AND CASE WHEN %(open)s THEN incidente = 'open'
           ELSE fim BETWEEN %(after)s::timestamptz AND %(before)s::timestamptz OR %(platform)s AND fim IS NULL END
ORDER BY fim DESC, id DESC

-- name: visible
-- Trails, newest first. Staff see every one, and a customer those that ran in its own scope. A policy applies a limit.
SELECT id, aberta_em AS opened_at, por AS opened_by, cliente AS client, clientes AS customers, sal AS salt,
       passos AS steps_saved, chamados AS tickets, trilha AS sealed, aprovada AS approved,
       decidida_por AS decided_by, decidida_em AS decided_at, incidente AS incident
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
