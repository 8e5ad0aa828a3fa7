-- name: is_verifier_refused
SELECT shobj_description(to_regrole(%(witness)s), 'pg_authid') IS NOT NULL AS refused

-- name: note_refusal
CREATE ROLE {witness};
COMMENT ON ROLE {witness} IS 'Tells kb-assets that this server refuses hashed passwords. It has no rights.'

-- name: recorders
-- The settings under which the server would keep the text of a statement that a function runs.
SELECT format('%s = %s', name, safe) FROM (VALUES
    ('pg_stat_statements.track', 'top',
     current_setting('pg_stat_statements.track', true) = 'all'
     AND current_setting('pg_stat_statements.track_utility', true) IS DISTINCT FROM 'off'),
    ('debug_print_parse', 'off', current_setting('debug_print_parse')::boolean),
    ('debug_print_rewritten', 'off', current_setting('debug_print_rewritten')::boolean),
    -- A wait is logged with the statement as its context.
    ('log_error_verbosity', 'terse',
     current_setting('log_lock_waits')::boolean AND current_setting('log_error_verbosity') <> 'terse')
) AS advice (name, safe, records)
WHERE records

-- name: set_from_the_table
-- The server reads the password where the base keeps it, so no statement that is sent holds it.
DO $$
BEGIN
    EXECUTE format('ALTER ROLE %I LOGIN PASSWORD %L', {name}, (SELECT senha FROM acesso.login WHERE nome = {name}));
EXCEPTION WHEN OTHERS OR query_canceled THEN
    -- The first error's context would quote the statement.
    RAISE EXCEPTION 'the password was not set' USING ERRCODE = SQLSTATE;
END
$$
