-- What is said to a source's database besides the queries that read it. None of it writes.

-- name: begin_postgresql
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY

-- name: limit_postgresql
SELECT set_config('statement_timeout', :limit, true), set_config('DateStyle', 'ISO', true)

-- name: can_write_postgresql
-- As itself, or as a role that it may become.
SELECT EXISTS (
    SELECT FROM pg_roles r, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE pg_has_role(r.oid, 'MEMBER') AND c.relkind IN ('r', 'p', 'v', 'f')
      AND n.nspname NOT IN ('pg_catalog', 'information_schema')
      AND (has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE')
           OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE'))
)

-- name: begin_mysql
START TRANSACTION READ ONLY

-- name: zone_mysql
SET time_zone = %s

-- name: servers_zone_mysql
SET time_zone = DEFAULT

-- name: grants_mysql
SHOW GRANTS

-- name: begin_sqlite
BEGIN

-- name: begin_oracle
SET TRANSACTION READ ONLY
