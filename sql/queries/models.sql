-- name: weights
SELECT termo, linha FROM servico.peso
WHERE modelo = %(model)s AND (%(terms)s::bigint[] IS NULL OR termo = ANY (%(terms)s::bigint[]))
