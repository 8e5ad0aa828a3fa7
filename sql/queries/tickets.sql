-- name: progress
-- How far the opening of a case's ticket has come.
SELECT coalesce(tentado_em > now() - %(lag)s, false) AS search_may_lag, tentado_em AS tried_at,
       tentado_na AS tried_in, p.nome AS person
FROM servico.caso_novo c LEFT JOIN acesso.pseudonimo p ON p.pseudonimo = c.cliente WHERE c.id = %(case)s

-- name: trying
UPDATE servico.caso_novo SET tentado_em = now(), tentado_na = %(queue)s WHERE id = %(case)s

-- name: refused
-- Takes back an attempt that surely changed nothing. An earlier doubt stays.
UPDATE servico.caso_novo SET tentado_em = %(tried_at)s, tentado_na = %(tried_in)s WHERE id = %(case)s

-- name: opened
UPDATE servico.caso_novo SET numero = %(number)s, a_avisar = true WHERE id = %(case)s AND numero IS NULL

-- name: hand_back
-- Gives the webhook the cases that the switch no longer covers, unless the helpdesk may have them.
-- A waiting case can be seen and settled, but a duplicate cannot be taken back.
WITH devolvidas AS (
    UPDATE servico.entrega e SET proxima_em = NULL, falha = 'withdrawn'
    FROM servico.caso_novo c
    WHERE e.tipo = %(ticket)s AND e.assunto = c.id::text AND e.proxima_em IS NOT NULL
      AND c.tentado_em IS NULL AND c.numero IS NULL AND (c.confirmado_em >= %(since)s::timestamptz) IS NOT TRUE
    RETURNING assunto
)
INSERT INTO servico.entrega (tipo, assunto) SELECT %(webhook)s, assunto FROM devolvidas

-- name: retry_now
UPDATE servico.entrega SET proxima_em = now() WHERE tipo = %(ticket)s AND proxima_em IS NOT NULL

-- name: left_waiting
-- How many waiting cases the switch does not cover, and how many of those the helpdesk may have.
SELECT count(*) AS cases, count(*) FILTER (WHERE e.tipo = %(ticket)s) AS doubtful
FROM servico.caso_novo c JOIN servico.entrega e ON e.assunto = c.id::text AND e.proxima_em IS NOT NULL
WHERE (e.tipo = %(ticket)s AND c.confirmado_em >= %(since)s::timestamptz) IS NOT TRUE
