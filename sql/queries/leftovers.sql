-- name: text_columns
-- Each table's text columns, the column of its ticket, and whether it holds a message's place.
-- A table that keeps a ticket's texts together is read through its view, which tells their places.
-- `controle` holds no text, and the two tables of stems follow `pronto.fio` by a trigger.
SELECT n.nspname AS schema, c.relname AS name,
       array_agg(a.attname::text ORDER BY a.attnum) FILTER (WHERE eh_texto) AS columns,
       min(a.attname::text) FILTER (
           WHERE a.attname = 'chamado' AND NOT eh_texto OR a.attname = 'id' AND n.nspname IN ('bruto', 'limpo')
       ) AS ticket,
       bool_or(a.attname = 'ordem') AND n.nspname IN ('bruto', 'limpo') AS has_order
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped,
LATERAL (SELECT a.atttypid = ANY ('{text,text[],jsonb}'::regtype[]) AS eh_texto) AS tipo
WHERE (c.relkind = 'r' OR c.oid = ANY ('{bruto.mensagem,limpo.texto,limpo.mensagem}'::regclass[]))
  AND c.oid <> ALL ('{bruto.mensagens,limpo.textos,limpo.mensagens}'::regclass[])
  AND n.nspname = ANY (%(schemas)s) AND n.nspname <> 'controle'
  AND c.oid NOT IN ('pronto.ocorrencia'::regclass, 'pronto.radical'::regclass)
GROUP BY 1, 2 HAVING bool_or(eh_texto) ORDER BY 1, 2

-- name: texts
SELECT {ticket} AS ticket, {order} AS place, {columns} FROM {table}
WHERE %(ids)s::bigint[] IS NULL OR {ticket}::bigint = ANY (%(ids)s::bigint[])
