-- name: runs
-- The last 500 runs of each step, oldest first. Backups are no part of a load.
SELECT id, step, id_range, rules, at, ended, failure, counts FROM (
    SELECT id, passo AS step, faixa AS id_range, regras AS rules, inicio AS at, fim IS NOT NULL AS ended,
           falha AS failure, contagens AS counts,
           row_number() OVER (PARTITION BY passo ORDER BY id DESC) AS place
    FROM controle.execucao WHERE NOT starts_with(passo, 'copia/')
) AS ultimas WHERE place <= 500 ORDER BY id

-- name: held
-- A range's held tickets with their detectors, and whether each was in the base before the given moment.
SELECT c.id AS ticket, s.detector, c.entrou_em < %(since)s::timestamptz AS earlier
FROM controle.chamado c JOIN controle.suspeita s ON s.chamado = c.id AND s.liberada_em IS NULL
WHERE c.retido AND c.id <@ (SELECT ids FROM controle.faixa WHERE nome = %(range)s)
ORDER BY c.id

-- name: tables
-- The live, dead and unanalysed rows of the tables that a search reads.
SELECT relname AS name, greatest(n_live_tup, reltuples::bigint) AS live, n_dead_tup AS dead,
       reltuples < 0 AS never_analysed, n_mod_since_analyze AS changed
FROM pg_stat_user_tables JOIN pg_class USING (relname)
WHERE relid = pg_class.oid AND schemaname = 'pronto' AND relname IN ('fio', 'ocorrencia', 'vetor')

-- name: indexes
-- Whether the vector index exists and may be used, and the indexes' size beside the memory settings.
SELECT EXISTS (SELECT FROM pg_index JOIN pg_class ON oid = indexrelid
               WHERE starts_with(relname, 'vetor_hnsw_') AND indisvalid) AS has_hnsw,
       (SELECT coalesce(sum(pg_relation_size(i.oid)), 0)::bigint
        FROM pg_class i JOIN pg_namespace n ON n.oid = i.relnamespace
        WHERE nspname = 'pronto' AND relkind = 'i' AND (starts_with(relname, 'vetor_hnsw_') OR relname = 'ocorrencia_radical_aberta_key')
       ) AS index_bytes,
       pg_size_bytes(current_setting('shared_buffers')) AS buffer_bytes,
       pg_size_bytes(current_setting('work_mem')) AS work_bytes,
       current_setting('enable_indexscan')::boolean AS index_scans

-- name: plan
-- How the database runs a vector search now. There is no row while the base has no vector.
SELECT vetores AS vectors, usa_indice AS uses_index, ms, blocos_em_cache AS cached, blocos_lidos AS read
FROM controle.plano_da_busca()

-- name: fresh_at
-- The older of the two moments that the freshness check measures from.
SELECT least(em_dia_em, coalesce(conferida_em, lida_em)) AS moment FROM controle.base
