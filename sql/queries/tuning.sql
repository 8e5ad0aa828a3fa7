-- name: current
-- `own`: set where `kb db tune` would set it, so that undoing must put the value back and not just reset it.
SELECT name, pg_size_bytes(current_setting(name)) AS bytes, context = 'postmaster' AS server_wide,
       source = 'database' OR (context = 'postmaster' AND coalesce(sourcefile, '') LIKE '%%postgresql.auto.conf') AS own,
       context <> 'postmaster' OR has_parameter_privilege(name, 'ALTER SYSTEM') AS allowed
FROM pg_settings WHERE name = ANY (%(names)s) ORDER BY array_position(%(names)s, name)

-- name: set_for_database
ALTER DATABASE {database} SET {name} = {value}

-- name: set_for_server
ALTER SYSTEM SET {name} = {value}
