-- name: applied_migrations
SELECT migration_id AS id FROM migracao._yoyo_migration ORDER BY 1

-- name: is_occupied
SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = ANY (%(schemas)s)) AS occupied

-- name: begin_swap
-- The grants go with the schemas, so a login that is already connected can read nothing either.
BEGIN;
SET LOCAL client_min_messages = error;
DROP SCHEMA IF EXISTS {} CASCADE

-- name: vacuum
-- A dump carries neither the planner's statistics nor the map that lets postings be read from their index alone.
VACUUM (ANALYZE, SKIP_DATABASE_STATS)
