-- name: tickets
SELECT count(*) AS in_scope,
       count(*) FILTER (WHERE servido) AS searchable,
       count(*) FILTER (WHERE retido) AS held,
       count(*) FILTER (WHERE etapa < 'vetorizado' AND NOT retido) AS waiting,
       count(*) FILTER (WHERE sensivel <> '{}') AS sensitive,
       count(expirado_em) AS expired,
       count(expirado_em) FILTER (WHERE resumo IS NULL) AS stale
FROM controle.chamado WHERE fora IS NULL

-- name: open_tickets
SELECT count(*) FILTER (WHERE servido) AS served, count(retido) AS held FROM controle.aberto

-- name: excluded
SELECT fora, count(*) FROM controle.chamado WHERE fora IS NOT NULL GROUP BY fora ORDER BY fora

-- name: attachments
SELECT anexo ->> 0 AS reason, count(*) AS files FROM controle.chamado, jsonb_array_elements(anexos) AS anexo
WHERE anexos IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1

-- name: ranges
SELECT f.nome AS name, lower(f.ids) AS first_id, upper(f.ids) - 1 AS last_id, c.tickets, c.searchable,
       a.retidos AS held, a.barrada AS barred
FROM controle.faixa f JOIN controle.auditoria a ON a.faixa = f.nome,
     LATERAL (SELECT count(*) AS tickets, count(*) FILTER (WHERE servido) AS searchable
              FROM controle.chamado WHERE id <@ f.ids AND fora IS NULL) AS c
ORDER BY f.ids

-- name: quarantined
SELECT count(*) AS lines FROM controle.quarentena

-- name: quarantine
SELECT linha AS line, motivo AS reason, campo AS field, chamado AS ticket FROM controle.quarentena ORDER BY linha LIMIT 1000

-- name: latest_steps
SELECT * FROM (
    SELECT DISTINCT ON (passo) passo AS step, dagster AS run, inicio AS started_at, fim AS ended_at, falha AS failure
    FROM controle.execucao ORDER BY passo, id DESC
) AS ultimos ORDER BY started_at

-- name: work_since
SELECT key AS name, sum(value::bigint)::bigint AS total
FROM controle.execucao, jsonb_each(contagens) WHERE id > %(id)s AND jsonb_typeof(value) = 'number' GROUP BY key

-- name: tickets_past
SELECT count(*) FILTER (WHERE etapa >= %(stage)s OR (retido AND etapa = 'auditado')) AS done, count(*) AS total
FROM controle.chamado WHERE fora IS NULL

-- name: lines_read
SELECT coalesce(contagens -> 'lines', '0') AS lines FROM controle.execucao WHERE passo = 'bruto/entrada' ORDER BY id DESC LIMIT 1

-- name: quarantine_by_reason
SELECT motivo, count(*) FROM controle.quarentena GROUP BY motivo ORDER BY motivo

-- name: hours_behind
SELECT round(extract(epoch FROM now() - em_dia_em) / 3600, 2)::float8 AS hours_behind,
       round(extract(epoch FROM now() - coalesce(conferida_em, lida_em)) / 3600, 2)::float8 AS hours_since_reconciled,
       round(extract(epoch FROM now() - coalesce(marca_dagua, lida_em)) / 3600, 2)::float8 AS hours_since_newest_change
FROM controle.base
