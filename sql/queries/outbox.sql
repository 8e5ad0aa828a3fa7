-- name: queue
-- Queues an event, unless one for the same subject has not been tried yet and so will carry the news.
INSERT INTO servico.entrega (tipo, assunto, proxima_em)
SELECT %(kind)s, %(subject)s, now() + %(wait)s
WHERE NOT EXISTS (SELECT FROM servico.entrega
                  WHERE tipo = %(kind)s AND assunto = %(subject)s AND tentativas = 0 AND proxima_em IS NOT NULL)

-- name: due
-- The events of these kinds whose next attempt is due, the longest waiting first.
SELECT id, tipo AS kind, assunto AS subject, criada_em AS queued_at, tentativas AS attempts, recusas AS refusals,
       falha AS failure
FROM servico.entrega
WHERE proxima_em <= now() AND tipo = ANY (%(kinds)s) ORDER BY proxima_em, criada_em

-- name: still_waiting
SELECT id FROM servico.entrega WHERE id = %(id)s AND proxima_em IS NOT NULL

-- name: failed
-- Records a failed attempt, and when to make the next.
UPDATE servico.entrega SET tentativas = tentativas + 1, proxima_em = now() + %(wait)s, falha = %(failure)s
WHERE id = %(id)s AND proxima_em IS NOT NULL

-- name: refused
-- Moves an event on in the webhook's schedule. With no wait left it is given up, and waits for the operator.
UPDATE servico.entrega
SET tentativas = tentativas + 1, recusas = recusas + 1, falha = %(failure)s,
    proxima_em = coalesce(now() + %(wait)s::interval, 'infinity')
WHERE id = %(id)s AND proxima_em IS NOT NULL

-- name: send_again
UPDATE servico.entrega SET proxima_em = now(), recusas = 0
WHERE tipo = ANY (%(kinds)s) AND proxima_em IS NOT NULL AND falha IS NOT NULL

-- name: settled
-- Ends an event: it was delivered, or its subject was withdrawn.
UPDATE servico.entrega
SET tentativas = tentativas + 1, proxima_em = NULL, entregue_em = CASE WHEN %(sent)s THEN now() END,
    falha = CASE WHEN NOT %(sent)s THEN 'withdrawn' END
WHERE id = %(id)s AND (proxima_em IS NOT NULL OR %(sent)s)

-- name: failing
-- How many failed events are retried, one of their reason codes, how many are given up, and whether the webhook
-- is off. The removal of notes has a warning of its own.
SELECT count(*) FILTER (WHERE proxima_em < 'infinity') AS events,
       max(falha) FILTER (WHERE proxima_em < 'infinity') AS failure,
       count(*) FILTER (WHERE proxima_em = 'infinity') AS given_up,
       EXISTS (SELECT FROM servico.webhook WHERE em_uso AND desligado_em IS NOT NULL) AS is_disabled
FROM servico.entrega WHERE proxima_em IS NOT NULL AND falha IS NOT NULL AND tipo <> 'note.remove'

-- name: by_kind
SELECT tipo AS type, count(*) AS waiting, count(*) FILTER (WHERE proxima_em = 'infinity') AS given_up,
       min(criada_em) AS oldest_at,
       CASE WHEN NOT EXISTS (SELECT FROM servico.webhook WHERE desligado_em IS NOT NULL OR NOT em_uso)
            THEN nullif(greatest(min(proxima_em), (SELECT pausa_ate FROM servico.webhook)), 'infinity')
       END AS next_attempt_at,
       (array_agg(falha ORDER BY criada_em DESC) FILTER (WHERE falha IS NOT NULL))[1] AS failure
FROM servico.entrega WHERE proxima_em IS NOT NULL AND tipo = ANY (%(kinds)s) GROUP BY tipo ORDER BY tipo

-- name: endpoint
SELECT desligado_em AS disabled_at, CASE WHEN pausa_ate > now() THEN pausa_ate END AS paused_until, pausas AS pauses,
       duas_chaves AS took_both_keys
FROM servico.webhook WHERE endereco = %(address)s

-- name: endpoint_in_use
-- A process without the setting does not make the base forget a 410.
UPDATE servico.webhook SET em_uso = NOT em_uso WHERE em_uso <> (%(address)s::bytea IS NOT NULL)

-- name: adopt_endpoint
WITH novo AS (
    INSERT INTO servico.webhook (endereco)
    SELECT %(address)s WHERE NOT EXISTS (SELECT FROM servico.webhook WHERE endereco = %(address)s)
    ON CONFLICT (unica) DO UPDATE
    SET (endereco, desligado_em, pausa_ate, pausas, duas_chaves) = (excluded.endereco, NULL, NULL, 0, NULL)
    RETURNING endereco
)
UPDATE servico.entrega SET proxima_em = now(), recusas = 0
WHERE EXISTS (TABLE novo) AND tipo = ANY (%(kinds)s) AND proxima_em > now() AND proxima_em < 'infinity'

-- name: endpoint_took
UPDATE servico.webhook SET pausa_ate = NULL, pausas = 0, duas_chaves = %(both)s

-- name: pause_endpoint
UPDATE servico.webhook SET pausa_ate = now() + %(wait)s, pausas = pausas + 1

-- name: disable_endpoint
UPDATE servico.webhook SET desligado_em = now()

-- name: enable_endpoint
UPDATE servico.webhook SET (desligado_em, pausa_ate, pausas, duas_chaves) = (NULL, NULL, 0, NULL)

-- name: language
SELECT idioma FROM servico.base

-- name: people
-- The whole directory, whose names the gate looks for.
SELECT nome, papel FROM servico.nome WHERE cliente IS NULL ORDER BY 1, 2
