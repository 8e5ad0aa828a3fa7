-- name: adopt
-- Records the card route's settings. A change in them ends a pause.
UPDATE controle.redator SET ajuste = %(setting)s, parada = NULL, proxima_em = '-infinity'
WHERE ajuste IS DISTINCT FROM %(setting)s::bigint

-- name: is_due
-- Whether the route is on and not paused, and some card is due.
SELECT CASE WHEN ajuste IS NULL OR proxima_em > now() THEN false
            ELSE EXISTS (SELECT FROM controle.cartao_devido WHERE repetir_em IS NULL OR repetir_em <= now()) END AS due
FROM controle.redator

-- name: next
-- The newest first. One on which the server failed goes last, in case the fault is its own.
SELECT id FROM controle.cartao_devido WHERE repetir_em IS NULL OR repetir_em <= now()
ORDER BY repetir_em NULLS FIRST, aberto_em DESC, id DESC LIMIT %(limit)s

-- name: pause
-- Records why a run stopped, and when the next may start.
UPDATE controle.redator SET parada = %(code)s, proxima_em = now() + %(wait)s

-- name: retry_now
UPDATE controle.cartao SET repetir_em = now() WHERE repetir_em > now()

-- name: twin
-- The card of a case with the same text and the same customer.
SELECT sintoma AS symptom, causa AS cause, correcao AS fix, modelo AS model FROM pronto.cartao
WHERE resumo = %(digest)s AND cliente IS NOT DISTINCT FROM %(client)s LIMIT 1

-- name: record
-- Records a ticket's outcome. The wait before a retry doubles with each attempt.
INSERT INTO controle.cartao AS k (chamado, resultado, motivo, repetir_em)
VALUES (%(id)s, %(outcome)s, %(reason)s, now() + %(wait)s::interval)
ON CONFLICT (chamado) DO UPDATE
SET resultado = excluded.resultado, motivo = excluded.motivo, tentativas = k.tentativas + 1,
    repetir_em = now() + %(wait)s::interval * 2 ^ least(k.tentativas, 10)

-- name: is_current
-- Whether the case still has the solution that the model read. It is locked, so that a correction finds the card.
SELECT solucao IS NOT DISTINCT FROM %(solution)s FROM pronto.caso WHERE chamado = %(id)s FOR SHARE

-- name: save
INSERT INTO pronto.cartao (chamado, cliente, resumo, modelo, sintoma, causa, correcao)
VALUES (%(id)s, %(client)s, %(digest)s, %(model)s, %(symptom)s, %(cause)s, %(fix)s)

-- name: totals
SELECT count(*) AS rows, (SELECT count(*) FROM controle.cartao_devido) AS cards_due FROM pronto.cartao

-- name: outcomes
SELECT resultado AS outcome, motivo AS reason, count(*) AS tickets FROM controle.cartao GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2

-- name: workload
-- Bytes stand in for characters, since counting those would unpack every text.
SELECT count(*) AS due, count(*) FILTER (WHERE falas <> '[]') AS requests,
       coalesce(sum(octet_length(titulo) + least(octet_length(conversa), %(thread)s)
                    + least(coalesce(octet_length(solucao), 0), %(solution)s)) FILTER (WHERE falas <> '[]'), 0) AS characters
FROM controle.cartao_devido JOIN pronto.caso ON chamado = id

-- name: clear
-- Makes cards due again, all or only the refused, and ends any pause.
WITH pausa AS (UPDATE controle.redator SET parada = NULL, proxima_em = '-infinity')
DELETE FROM controle.cartao WHERE NOT %(refused)s OR resultado = 'refused'

-- name: shown
-- The cards of the given cases.
SELECT chamado, sintoma, causa, correcao, modelo FROM pronto.cartao WHERE chamado = ANY (%(ids)s::bigint[])

-- name: last_stop
-- The reason code with which the last run stopped early, if it did.
SELECT parada FROM controle.redator
