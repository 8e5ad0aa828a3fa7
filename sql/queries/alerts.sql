-- name: listing
-- Unattended alerts come first. Emergencies lead them, and customers take turns, each from its oldest. What a customer
-- has beyond its first few of a kind goes after all the others' first few. Attended ones follow, newest first.
WITH pagina AS (
    SELECT *, row_number() OVER (ORDER BY atendido_em DESC, vez > %(few)s, tipo <> 'emergency', vez, aberto_em, id) AS lugar
    FROM (SELECT *, row_number() OVER (PARTITION BY cliente, tipo, atendido_em ORDER BY aberto_em, id) AS vez
          FROM servico.alerta WHERE atendido_em IS NULL OR %(attended)s) AS alertas
    ORDER BY lugar LIMIT %(limit)s OFFSET %(offset)s
)
SELECT id, tipo AS kind, cliente AS client, nome AS conversation, aberto_em AS raised_at, pedido_em AS last_asked_at,
       pedidos AS times_asked, atendido_em AS attended_at, caso AS case, falas AS said
FROM pagina LEFT JOIN LATERAL (SELECT * FROM servico.conversa_do_alerta WHERE alerta = pagina.id OFFSET 0) AS c ON true
ORDER BY lugar

-- name: unattended
SELECT count(*) FILTER (WHERE tipo = 'emergency') AS emergency, count(*) FILTER (WHERE tipo = 'person') AS person,
       min(aberto_em) AS oldest_at, (SELECT max(mexida_em) FROM servico.conversa_do_alerta WHERE aberto) AS changed_at
FROM servico.alerta WHERE atendido_em IS NULL

-- name: lock
SELECT tipo FROM servico.alerta WHERE id = %(id)s FOR UPDATE

-- name: attend
-- Marks the unattended alerts that have this id or code, or else all of this customer's.
UPDATE servico.alerta SET atendido_em = now()
WHERE atendido_em IS NULL AND (%(alert)s IN (id::text, left(id::text, 8)) OR cliente = %(client)s) RETURNING id

-- name: announced
SELECT a.id::text, tipo AS kind, a.cliente AS client, nome AS conversation
FROM servico.alerta a LEFT JOIN servico.conversa c ON c.id = a.conversa WHERE a.id = %(id)s::uuid AND atendido_em IS NULL
