-- name: applied_migrations
SELECT migration_id AS id FROM migracao._yoyo_migration ORDER BY 1

-- name: rules_number
-- The newest built-in rules that have cleaned this base.
SELECT coalesce(max(numero), 0) AS number FROM controle.regras

-- name: schemas
-- Those of these schemas that exist.
SELECT nspname AS name FROM pg_namespace WHERE nspname = ANY (%(schemas)s) ORDER BY 1

-- name: identity
-- A number that changes when a swap commits.
SELECT to_regnamespace('controle')::oid AS oid

-- name: begin_swap
BEGIN

-- name: set_aside
-- Renames a schema and takes its grants away, so a login that is already connected can read nothing either.
ALTER SCHEMA {name} RENAME TO {aside};
SELECT format('REVOKE ALL ON SCHEMA %I FROM %s', nspname, grantee::regrole)
FROM pg_namespace, aclexplode(nspacl)
WHERE nspname = {aside_text} AND grantee NOT IN (0, nspowner) \gexec

-- name: drop
SET LOCAL client_min_messages = error;
DROP SCHEMA IF EXISTS {} CASCADE

-- name: make_room_for_indexes
-- The vectors cannot be counted yet, and a failed parallel build could not be tried again, so the builds run alone.
SET LOCAL max_parallel_maintenance_workers = 0;
SELECT set_config(name, least(1024, greatest(64, 2 * pg_size_bytes(current_setting('shared_buffers')) / 1048576)) || 'MB', true)
FROM pg_settings WHERE name = 'maintenance_work_mem' AND source = 'default'

-- name: end_swap
-- Commits, unless the demo would take a real base's place: its keys and link were given out freely.
SELECT to_regclass('antes_controle.base') IS NOT NULL
       AND NOT EXISTS (SELECT FROM controle.base WHERE fonte <> 'demo:') AS in_doubt, false AS refused \gset
\if :in_doubt
SELECT EXISTS (SELECT FROM antes_controle.base WHERE fonte <> 'demo:') AS refused \gset
\endif
SELECT CASE WHEN :'refused' THEN 'ROLLBACK' ELSE 'COMMIT' END \gexec

-- name: complete_set_aside
-- Where there was no base, or it had lost a table, an empty one stands in.
DO $$
DECLARE
    tabela record;
BEGIN
    FOR tabela IN SELECT schemaname AS esquema, tablename AS nome FROM pg_tables
                  WHERE schemaname = ANY ({}::name[]) LOOP
        EXECUTE format('CREATE SCHEMA IF NOT EXISTS %1$I; CREATE TABLE IF NOT EXISTS %1$I.%3$I AS TABLE %2$I.%3$I WITH NO DATA',
                       'antes_' || tabela.esquema, tabela.esquema, tabela.nome);
    END LOOP;
END
$$

-- name: vacuum
-- A dump carries neither the planner's statistics nor the map that lets postings be read from their index alone.
VACUUM (ANALYZE, SKIP_DATABASE_STATS)

-- name: share_snapshot
-- The transaction is idle while pg_dump reads its snapshot, so no server's timeout may end it.
SELECT pg_export_snapshot(), set_config('idle_in_transaction_session_timeout', '0', true),
       set_config('statement_timeout', '0', true)

-- name: tables
SELECT schemaname, tablename FROM pg_tables WHERE schemaname = ANY (%(schemas)s) ORDER BY 1, 2

-- name: count_rows
SELECT {name}::text, count(*) FROM ONLY {table}

-- name: base_bytes
SELECT coalesce(sum(pg_total_relation_size(c.oid)), 0)::bigint
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'r' AND n.nspname = ANY (%(schemas)s)

-- name: give_up_durability
-- For a scratch server only. Each statement is sent by itself.
ALTER SYSTEM SET fsync = off;
ALTER SYSTEM SET full_page_writes = off;
ALTER SYSTEM SET max_wal_size = '128MB';
SELECT pg_reload_conf()

-- name: is_real
SELECT EXISTS (SELECT FROM controle.base WHERE fonte <> 'demo:')

-- name: record
-- The demo's backups say nothing of the real base that takes its place.
INSERT INTO controle.execucao (dagster, passo, inicio, fim, falha, contagens)
SELECT %(run)s, %(step)s, %(started)s, clock_timestamp(), %(failure)s, %(facts)s
FROM controle.base WHERE fonte <> 'demo:'

-- name: latest
SELECT dagster AS run, fim AS ended_at, falha AS failure, contagens AS facts FROM controle.execucao
WHERE passo = %(step)s AND (falha IS NULL OR NOT %(succeeded)s) ORDER BY id DESC LIMIT 1

-- name: last_restored
-- When the newest backup that passed its check was made; null if none has.
SELECT to_timestamp(max((contagens ->> 'backup_made_at')::bigint)) AS made_at
FROM controle.execucao WHERE passo = 'copia/base/restores' AND falha IS NULL

-- name: cases
SELECT count(*) FROM pronto.caso

-- name: sample_questions
SELECT left(titulo || ' ' || conversa, 500) FROM pronto.caso ORDER BY chamado DESC LIMIT 20
