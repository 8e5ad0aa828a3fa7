-- name: weights
-- The history model's rows for these terms, or all of them.
SELECT termo, linha FROM servico.peso
WHERE modelo = %(model)s AND (%(terms)s::bigint[] IS NULL OR termo = ANY (%(terms)s::bigint[]))

-- name: spent_this_month
SELECT coalesce(sum(dolares), 0)::float8 FROM servico.gasto WHERE feito_em >= date_trunc('month', now())

-- name: spent_by_customer
-- This month's dollars of each customer that could spend, and under null those of staff and the pipeline.
SELECT cliente, sum(dolares)::float8 AS dollars FROM (
    SELECT cliente, dolares FROM servico.gasto WHERE feito_em >= date_trunc('month', now())
    UNION ALL SELECT cliente, 0 FROM servico.credencial WHERE revogada_em IS NULL AND coalesce(expira_em > now(), true)
    UNION ALL SELECT cliente, 0 FROM servico.conversa WHERE mexida_em >= date_trunc('month', now())
    UNION ALL SELECT %(also)s::text, 0
) AS gastos GROUP BY cliente ORDER BY dollars DESC, cliente

-- name: book
-- Adds to the spending ledger. Negative tokens give back part of a reservation.
INSERT INTO servico.gasto (tokens, dolares, destino, modelo, cliente)
VALUES (%(tokens)s, %(tokens)s * %(price)s::numeric / 1000000, %(destination)s, %(model)s, %(payer)s)

-- name: spending
-- Tokens and dollars by month, destination and model.
SELECT to_char(feito_em, 'YYYY-MM') AS month, destino AS destination, modelo AS model,
       sum(tokens)::bigint AS tokens, round(sum(dolares), 4)::float8 AS dollars
FROM servico.gasto GROUP BY 1, 2, 3 ORDER BY 1, 2, 3

-- name: transfers
-- How many texts were sent and blocked, by destination and purpose.
SELECT destino AS destination, finalidade AS purpose, count(*) FILTER (WHERE bloqueio IS NULL) AS sent,
       count(bloqueio) AS blocked
FROM servico.transferencia GROUP BY 1, 2 ORDER BY 1, 2
