-- name: stamp
-- The mark of the release that wrote the base. It is a comment in the catalog, so any role can read it.
SELECT obj_description(to_regnamespace('controle'), 'pg_namespace') AS stamp

-- name: set_stamp
COMMENT ON SCHEMA controle IS {}

-- name: server
-- Whether this database and login can hold a base, and any schema of ours that another program has taken.
SELECT current_setting('server_encoding') AS encoding,
       (r.rolsuper OR r.rolcreaterole) AND pg_has_role(d.datdba, 'USAGE') AS has_rights,
       (SELECT min(nspname) FROM pg_namespace
        WHERE nspname = ANY (%(schemas)s) AND to_regnamespace('migracao') IS NULL) AS schemas_in_the_way
FROM pg_roles r, pg_database d
WHERE r.rolname = current_user AND d.datname = current_database()

-- name: extension
SELECT (SELECT default_version FROM pg_available_extensions WHERE name = %(name)s LIMIT 1) AS on_server,
       (SELECT extversion FROM pg_extension WHERE extname = %(name)s) AS in_database,
       (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = %(name)s) AS schema

-- name: create_extension
CREATE EXTENSION {} SCHEMA public

-- name: create_own_schemas
-- yoyo and Dagster each create their own tables.
CREATE SCHEMA IF NOT EXISTS migracao;
CREATE SCHEMA IF NOT EXISTS dagster

-- name: column_types
-- The types of a table's columns, in the order asked for.
SELECT array_agg(atttypid ORDER BY place) AS types
FROM unnest(%(columns)s::name[]) WITH ORDINALITY AS wanted (attname, place) JOIN pg_attribute USING (attname)
WHERE attrelid = %(table)s::regclass

-- name: enter_dagster_schema
SET search_path = dagster

-- name: dagster_stamp
-- The mark of the Dagster release that last migrated its tables.
SELECT obj_description('dagster'::regnamespace, 'pg_namespace') AS stamp

-- name: dagster_revision
SELECT version_num AS revision FROM dagster.alembic_version

-- name: set_dagster_stamp
COMMENT ON SCHEMA dagster IS {}
