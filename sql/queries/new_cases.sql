-- name: enable
-- Offers a customer its own solved cases in its conversations.
INSERT INTO servico.autoatendimento (cliente) VALUES (%(client)s) ON CONFLICT DO NOTHING

-- name: disable
-- Stops offering them.
DELETE FROM servico.autoatendimento WHERE cliente = %(client)s

-- name: enabled
-- The customers who are offered their own solved cases.
SELECT cliente FROM servico.autoatendimento ORDER BY cliente

-- name: cases
-- Confirmed cases, newest first, each with the state of its delivery.
SELECT c.id, cliente AS client, conversa AS conversation, referencia AS message_ref, confirmado_em AS confirmed_at,
       campos AS fields, propostos AS proposed, pede_pessoa AS person,
       e.id IS NOT NULL AS waiting, e.falha AS failure, numero AS ticket,
       tentado_em IS NOT NULL AND numero IS NULL AS maybe_opened, e.tipo AS event,
       CASE WHEN e.id IS NOT NULL AND w.desligado_em IS NULL
            THEN nullif(greatest(e.proxima_em, w.pausa_ate), 'infinity') END AS next_attempt_at,
       (SELECT CASE WHEN entregue_em IS NULL THEN 'taken' ELSE 'delivered' END FROM servico.entrega
        WHERE tipo = ANY (%(kinds)s) AND assunto = c.id::text AND (entregue_em IS NOT NULL OR falha = 'taken')
        ORDER BY criada_em DESC LIMIT 1) AS ended
FROM servico.caso_novo c
LEFT JOIN servico.entrega e ON e.tipo = ANY (%(kinds)s) AND e.assunto = c.id::text AND e.proxima_em IS NOT NULL
LEFT JOIN servico.webhook w ON e.tipo = 'case.confirmed'
WHERE (%(client)s::text IS NULL OR cliente = %(client)s) AND (%(digits)s::text IS NULL OR c.id BETWEEN rpad(%(digits)s, 32, '0')::uuid AND rpad(%(digits)s, 32, 'f')::uuid)
  AND (e.id IS NOT NULL OR NOT %(waiting)s)
ORDER BY confirmado_em DESC, c.id LIMIT %(limit)s OFFSET %(offset)s

-- name: mark_taken
-- Stops the delivery of the waiting case that has this protocol or id. A ticket's number is news for its customer.
WITH tomadas AS (
    UPDATE servico.entrega SET proxima_em = NULL, falha = 'taken'
    WHERE tipo = ANY (%(kinds)s) AND proxima_em IS NOT NULL
      AND %(digits)s IN (replace(assunto, '-', ''), left(replace(assunto, '-', ''), 12))
    RETURNING assunto
), numerados AS (
    UPDATE servico.caso_novo SET numero = %(ticket)s, a_avisar = true
    WHERE id::text IN (TABLE tomadas) AND %(ticket)s::text IS NOT NULL
)
SELECT FROM tomadas

-- name: figures
-- Counts of the stored turns. A model call is saved by each turn that the router settled itself.
SELECT count(DISTINCT conversa) AS conversations, count(*) AS turns,
       count(*) FILTER (WHERE rota = 'deterministic') AS turns_deterministic,
       count(*) FILTER (WHERE rota = 'rejected') AS turns_rejected,
       count(*) FILTER (WHERE rota = 'model') AS turns_model,
       count(*) FILTER (WHERE via = 'local') AS turns_model_local,
       count(*) FILTER (WHERE via <> 'local') AS turns_model_chat,
       count(*) FILTER (WHERE rota <> 'model') AS model_calls_saved,
       count(*) FILTER (WHERE situacao = 'model_pending') AS pending_turns,
       coalesce(extract(epoch FROM now() - min(recebido_em) FILTER (WHERE situacao = 'model_pending')), 0)::bigint
           AS oldest_pending_seconds,
       count(*) FILTER (WHERE situacao = 'failed') AS turns_given_up,
       count(*) FILTER (WHERE motivo ~ '; (output|state) guard ') AS turns_guarded,
       count(*) FILTER (WHERE desfecho = 'helped') AS suggestions_helped,
       count(*) FILTER (WHERE desfecho = 'not_helped') AS suggestions_did_not_help,
       count(*) FILTER (WHERE desfecho = 'case') AS cases_confirmed,
       (SELECT count(*) FROM servico.entrega WHERE tipo = ANY (%(kinds)s) AND proxima_em IS NOT NULL) AS cases_waiting
FROM servico.turno

-- name: pending_by_cause
SELECT falha, count(*) AS turns FROM servico.turno WHERE situacao = 'model_pending' AND falha IS NOT NULL GROUP BY 1 ORDER BY 1

-- name: drop_figures
-- The lock keeps two runs from saving their figures at once.
LOCK controle.canal IN EXCLUSIVE MODE;
DELETE FROM controle.canal

-- name: save_figures
INSERT INTO controle.canal (medida, valor) SELECT * FROM unnest(%(names)s::text[], %(values)s::bigint[])
