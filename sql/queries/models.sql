-- name: weights
-- The history model's rows for these terms, or all of them.
SELECT termo, linha FROM servico.peso
WHERE modelo = %(model)s AND (%(terms)s::bigint[] IS NULL OR termo = ANY (%(terms)s::bigint[]))

-- name: spent_this_month
SELECT coalesce(sum(dolares), 0)::float8 FROM servico.gasto WHERE feito_em >= date_trunc('month', now())

-- name: book
-- Adds to the spending ledger. Negative tokens give back part of a reservation.
INSERT INTO servico.gasto (tokens, dolares, destino, modelo)
VALUES (%(tokens)s, %(tokens)s * %(price)s::numeric / 1000000, %(destination)s, %(model)s)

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
