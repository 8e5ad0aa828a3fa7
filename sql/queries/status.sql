-- name: tickets
-- The tickets in scope, counted by state.
SELECT count(*) AS in_scope,
       count(*) FILTER (WHERE servido) AS searchable,
       count(*) FILTER (WHERE retido) AS held,
       count(*) FILTER (WHERE id IN (SELECT chamado FROM controle.achado WHERE relato IS NOT NULL)) AS reported,
       count(*) FILTER (WHERE (etapa < 'vetorizado' OR id IN (SELECT id FROM controle.a_rever)) AND NOT retido) AS waiting,
       count(*) FILTER (WHERE sensivel <> '{}') AS sensitive,
       count(expirado_em) AS expired,
       count(expirado_em) FILTER (WHERE resumo IS NULL) AS stale
FROM controle.chamado WHERE fora IS NULL

-- name: open_tickets
SELECT count(*) FILTER (WHERE servido) AS served, count(retido) AS held FROM controle.aberto

-- name: excluded
-- The tickets out of scope, counted by reason.
SELECT fora, count(*) FROM controle.chamado WHERE fora IS NOT NULL GROUP BY fora ORDER BY fora

-- name: attachments
-- The attached files, counted by outcome.
SELECT anexo ->> 0 AS reason, count(*) AS files FROM controle.chamado, jsonb_array_elements(anexos) AS anexo
WHERE anexos IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1

-- name: ranges
-- Each range with its counts and its audit's verdict.
SELECT f.nome AS name, lower(f.ids) AS first_id, upper(f.ids) - 1 AS last_id, c.tickets, c.searchable,
       a.retidos AS held, a.barrada AS barred
FROM controle.faixa f JOIN controle.auditoria a ON a.faixa = f.nome,
     LATERAL (SELECT count(*) AS tickets, count(*) FILTER (WHERE servido) AS searchable
              FROM controle.chamado WHERE id BETWEEN f.menor AND f.maior AND fora IS NULL) AS c
ORDER BY f.ids

-- name: quarantined
-- The number of lines in quarantine.
SELECT count(*) AS lines FROM controle.quarentena

-- name: quarantine
-- The first of those lines.
SELECT linha AS line, motivo AS reason, campo AS field, chamado AS ticket FROM controle.quarentena ORDER BY linha LIMIT 1000

-- name: latest_steps
-- The last run of each step and check, in the order given.
SELECT passo AS step, dagster AS run, inicio AS started_at, fim AS ended_at, falha AS failure
FROM (SELECT DISTINCT ON (passo) * FROM controle.execucao ORDER BY passo, id DESC) AS ultimos
WHERE passo = ANY (%(steps)s) ORDER BY array_position(%(steps)s::text[], passo)

-- name: latest_counts
-- What a step or a check counted on each range, the last time that it ran to its end.
SELECT DISTINCT ON (faixa) contagens FROM controle.execucao
WHERE passo = %(step)s AND fim IS NOT NULL AND falha IS NULL ORDER BY faixa, id DESC

-- name: tickets_past
-- How many tickets have reached a stage, and of how many. A held ticket goes no further, so it counts as done.
SELECT count(*) FILTER (WHERE (etapa >= %(stage)s OR (retido AND etapa = 'auditado'))
                          AND id NOT IN (SELECT id FROM controle.a_rever)) AS done,
       count(*) AS total
FROM controle.chamado WHERE fora IS NULL

-- name: quarantine_by_reason
SELECT motivo, count(*) FROM controle.quarentena GROUP BY motivo ORDER BY motivo

-- name: hours_behind
-- The hours since search matched the source, since it was read whole, and since it last changed.
SELECT round(extract(epoch FROM now() - em_dia_em) / 3600, 2)::float8 AS hours_behind,
       round(extract(epoch FROM now() - coalesce(conferida_em, lida_em)) / 3600, 2)::float8 AS hours_since_reconciled,
       round(extract(epoch FROM now() - coalesce(marca_dagua, lida_em)) / 3600, 2)::float8 AS hours_since_newest_change
FROM controle.base
