-- name: read_only
SET TRANSACTION READ ONLY

-- name: time_limit
-- Cancels any later statement of this transaction that takes longer.
SELECT set_config('statement_timeout', %(milliseconds)s::text, true)

-- name: reports
-- Open and closed tickets alike, each with its complaint.
SELECT f.chamado AS id, f.aberto_em AS opened_at, f.cliente AS customer, f.modulo AS module, f.versao AS version,
       left(f.titulo, 300) AS title, false AS is_open,
       coalesce((SELECT left(pronto.queixa(conversa, falas), %(characters)s) FROM pronto.caso k WHERE k.chamado = f.chamado),
                '') AS text,
       ARRAY(SELECT alvo FROM pronto.ligacao l WHERE l.chamado = f.chamado AND tipo = 'duplicate') AS duplicates,
       (SELECT chave FROM pronto.caso k WHERE k.chamado = f.chamado) AS key
FROM pronto.fio f
WHERE (%(ids)s::bigint[] IS NULL OR f.chamado = ANY (%(ids)s::bigint[]))
  AND f.aberto_em > coalesce(%(after)s::timestamptz, '-infinity') AND f.aberto_em <= coalesce(%(until)s::timestamptz, 'infinity')
  AND (%(customer)s::text IS NULL OR f.cliente = %(customer)s)
  AND (%(module)s::text IS NULL OR lower(f.modulo) = lower(%(module)s))
  AND (%(version)s::text IS NULL OR lower(f.versao) = lower(%(version)s))
  AND (%(term)s::text IS NULL OR f.tsv @@ (SELECT pronto.consulta(%(term)s)))
UNION ALL
SELECT chamado, aberto_em, cliente, modulo, versao, left(titulo, 300), true, left(descricao, %(characters)s), '{}', chave
FROM pronto.aberto a
WHERE (%(ids)s::bigint[] IS NULL OR chamado = ANY (%(ids)s::bigint[]))
  AND aberto_em > coalesce(%(after)s::timestamptz, '-infinity') AND aberto_em <= coalesce(%(until)s::timestamptz, 'infinity')
  AND (%(customer)s::text IS NULL OR cliente = %(customer)s)
  AND (%(module)s::text IS NULL OR lower(modulo) = lower(%(module)s))
  AND (%(version)s::text IS NULL OR lower(versao) = lower(%(version)s))
  AND NOT EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = a.chamado)
ORDER BY opened_at, id

-- name: reporters
SELECT chamado, relator FROM pronto.relatores(%(ids)s::bigint[])

-- name: newest
-- The opening times of the 500 newest tickets, open or closed.
SELECT aberto_em FROM (SELECT aberto_em FROM pronto.fio UNION ALL SELECT aberto_em FROM pronto.aberto) AS todos
WHERE aberto_em < '9000-01-01' ORDER BY aberto_em DESC LIMIT 500

-- name: daily_totals
-- How many tickets were opened on each day.
SELECT (aberto_em AT TIME ZONE %(zone)s)::date AS day, count(*) AS tickets
FROM (SELECT aberto_em FROM pronto.fio UNION ALL SELECT aberto_em FROM pronto.aberto) AS todos
WHERE aberto_em > %(after)s AND aberto_em <= %(until)s GROUP BY 1

-- name: links
-- The tickets that these tickets cite, other than as duplicates.
SELECT chamado, alvo FROM pronto.ligacao WHERE chamado = ANY (%(ids)s::bigint[]) AND tipo <> 'duplicate' ORDER BY 1, 2

-- name: by_key
-- The ids of the open or closed tickets that have this key, in any letter case.
SELECT chamado FROM pronto.caso WHERE upper(chave) = upper(%(key)s)
UNION SELECT chamado FROM pronto.aberto WHERE upper(chave) = upper(%(key)s)
