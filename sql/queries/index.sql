-- name: citedness_changed
-- The tickets whose signal of being cited later no longer matches the links, with the right value.
WITH citado AS (
    SELECT DISTINCT l.alvo
    FROM limpo.ligacao l JOIN limpo.chamado origem ON origem.id = l.chamado JOIN limpo.chamado alvo ON alvo.id = l.alvo
    WHERE origem.aberto_em > alvo.aberto_em
)
SELECT c.id, c.sinais, citado.alvo IS NOT NULL AS cited
FROM limpo.chamado c LEFT JOIN citado ON citado.alvo = c.id
WHERE (citado.alvo IS NOT NULL) <> (%(signal)s = ANY (c.sinais))

-- name: save_tier
WITH fio AS (UPDATE pronto.fio SET nivel = %(tier)s WHERE chamado = %(id)s AND nivel <> %(tier)s)
UPDATE limpo.chamado SET sinais = %(signals)s, nivel = %(tier)s WHERE id = %(id)s

-- name: refresh_links
-- No link is older than either of its tickets, whatever the source's dates suggest.
-- Only the rows that differ are written.
WITH certa AS (
    SELECT l.chamado, l.alvo, greatest(l.citada_em, origem.aberto_em, alvo.aberto_em) AS citada_em, origem.cliente,
           alvo.cliente AS cliente_alvo, l.tipo, l.publica
    FROM limpo.ligacao l JOIN pronto.fio origem USING (chamado) JOIN pronto.fio alvo ON alvo.chamado = l.alvo
), desfeita AS (
    DELETE FROM pronto.ligacao l WHERE NOT EXISTS (SELECT FROM certa WHERE (chamado, alvo) = (l.chamado, l.alvo))
)
INSERT INTO pronto.ligacao (chamado, alvo, citada_em, cliente, cliente_alvo, tipo, publica)
SELECT * FROM certa EXCEPT SELECT chamado, alvo, citada_em, cliente, cliente_alvo, tipo, publica FROM pronto.ligacao
ON CONFLICT (chamado, alvo) DO UPDATE
SET (citada_em, cliente, cliente_alvo, tipo, publica)
  = (excluded.citada_em, excluded.cliente, excluded.cliente_alvo, excluded.tipo, excluded.publica)

-- name: chosen_models
-- New models take over only when no published ticket is waiting for its vectors.
-- One whose files cannot be had steps aside, and keeps its vectors for when they can.
WITH escolhido AS (
    SELECT m.nome, m.especificacao, m.destino, m.dimensoes, m.ativo, m.ordenador
    FROM pronto.modelo m JOIN controle.vetorizador w ON w.modelo = m.nome WHERE w.escolhido AND w.falha IS NULL
)
SELECT * FROM escolhido
WHERE (SELECT bool_and(ativo) FROM escolhido) OR NOT EXISTS (SELECT FROM controle.chamado WHERE etapa = 'publicado')

-- name: make_room_for_hnsw
-- Outside memory the build is many times slower, but a parallel one takes all its allowance at once.
-- A chosen maintenance_work_mem stands. Otherwise shared_buffers is the server's only word on its size.
SELECT set_config(name, greatest(64, least(1024, allowed / 1048576, needed / 1048576)) || 'MB', true)
FROM pg_settings,
     (SELECT 2 * pg_size_bytes(current_setting('shared_buffers')) AS allowed,
             count(*) * (2 * %(dimensions)s + 1536) AS needed
      FROM pronto.vetor WHERE modelo = %(model)s) AS bytes
WHERE name = 'maintenance_work_mem' AND source = 'default'

-- name: build_alone
SET LOCAL max_parallel_maintenance_workers = 0

-- name: build_hnsw
-- The index is partial, since the table holds the vectors of several models.
-- It is never built concurrently: that ends with a pass of pgvector's vacuum code.
CREATE INDEX {index} ON pronto.vetor USING hnsw ((vetor::halfvec({dimensions})) halfvec_ip_ops)
WHERE modelo = {model} AND dimensoes = {dimensions} AND forma = {form}

-- name: table_options
SELECT unnest(reloptions) FROM pg_class WHERE oid = 'pronto.vetor'::regclass

-- name: guard_vacuum
-- Every vacuum obeys this, the one against wraparound too. It still frees dead rows' space, and freezes live ones.
ALTER TABLE pronto.vetor SET (vacuum_index_cleanup = off, toast.vacuum_index_cleanup = auto)

-- name: unguard_vacuum
ALTER TABLE pronto.vetor RESET (vacuum_index_cleanup, toast.vacuum_index_cleanup)

-- name: guard_build
ALTER TABLE pronto.vetor SET (parallel_workers = 0)

-- name: unguard_build
ALTER TABLE pronto.vetor RESET (parallel_workers)

-- name: hnsw_indexes
-- One that a killed drop left invalid counts as having no comment.
SELECT relname AS name, CASE WHEN indisvalid THEN obj_description(oid, 'pg_class') END AS comment,
       pg_relation_size(oid) AS size
FROM pg_index JOIN pg_class ON oid = indexrelid
WHERE indrelid = 'pronto.vetor'::regclass AND starts_with(relname, 'vetor_hnsw_')

-- name: comment_index
COMMENT ON INDEX {} IS {}

-- name: built
-- A new index's bytes for each live vector, and whether it has more entries than those.
SELECT pg_relation_size(oid)::float / greatest(live, 1) AS bytes_per_vector, reltuples > live::real AS has_deleted
FROM pg_class, (SELECT count(*) AS live FROM pronto.vetor WHERE modelo = %(model)s) AS vectors
WHERE relnamespace = 'pronto'::regnamespace AND relname = %(index)s

-- name: vectors_by_model
SELECT modelo, count(*) FROM pronto.vetor GROUP BY 1

-- name: dead_rows
-- An estimate. The last ANALYZE counted the pointers that a guarded vacuum leaves.
SELECT pg_stat_get_dead_tuples('pronto.vetor'::regclass)

-- name: vacuum_with_indexes
-- This overrides the guard, so it runs only while the table has no HNSW index.
VACUUM (INDEX_CLEANUP ON, ANALYZE) pronto.vetor

-- name: deactivate
UPDATE pronto.modelo SET ativo = false WHERE ativo

-- name: activate
-- Switches search to these models, together with the ranker that was fitted for them.
UPDATE pronto.modelo SET ativo = true, ordenador = %(ranker)s WHERE nome = ANY (%(models)s)

-- name: unused_indexes
-- The HNSW indexes of models that are not in use.
SELECT indexname AS name FROM pg_indexes
WHERE schemaname = 'pronto' AND starts_with(indexname, 'vetor_hnsw_')
  AND indexname NOT IN (SELECT 'vetor_hnsw_' || nome FROM pronto.modelo WHERE ativo)

-- name: drop_index
DROP INDEX CONCURRENTLY {}

-- name: many_texts_changed
-- Whether a tenth of the vectors were made since the step last started over.
SELECT coalesce(sum((contagens ->> 'chunks_embedded')::bigint), 0) >= (SELECT 0.1 * count(*) FROM pronto.vetor)
FROM controle.execucao WHERE inicio > (SELECT feita_em FROM controle.apuracao WHERE passo = %(step)s)

-- name: vacuum_vectors
VACUUM (ANALYZE) pronto.vetor

-- name: vacuum_words
-- Frees the postings' old rows, and lets a filter's tickets be listed from an index alone.
VACUUM (ANALYZE) pronto.fio, pronto.caso, pronto.ocorrencia, pronto.ligacao, pronto.radical, servico.peso

-- name: totals
-- The links, stems and vectors in the base.
SELECT (SELECT count(*) FROM pronto.ligacao) AS rows,
       (SELECT count(*) FROM pronto.radical) AS stems,
       (SELECT count(*) FROM pronto.vetor) AS vectors
