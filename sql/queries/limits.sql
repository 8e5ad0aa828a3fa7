-- name: of_this_connection
SELECT pg_backend_pid(), pronto.limite_do_login()

-- name: grant
-- As the service: says what the connection that shows this pass may see.
SELECT servico.limitar(%(process)s, %(pass)s, %(customers)s::text[])

-- name: show_pass
SELECT set_config('kb.passe', %(pass)s, false)

-- name: within
-- Those of these tickets that the caller's limit, if there is one, takes in.
SELECT id FROM unnest(%(ids)s::bigint[]) AS id WHERE servico.ao_alcance(id)
