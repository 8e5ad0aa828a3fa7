-- name: keep_typed
SELECT servico.guardar_titular(%(id)s, %(typed)s, %(seal)s, %(preview)s)

-- name: typed
SELECT dados FROM acesso.titular WHERE pedido = %(id)s

-- name: preview
-- A preview that has run, with the request that has confirmed it.
SELECT tipo AS kind, selo AS seal, resultado AS result, (SELECT id FROM servico.pedido WHERE previa = p.id) AS confirmed_by
FROM servico.pedido p WHERE id = %(id)s AND selo IS NOT NULL AND resultado IS NOT NULL

-- name: keep_people
INSERT INTO servico.candidato VALUES (%(id)s, %(people)s) ON CONFLICT (pedido) DO UPDATE SET pessoas = excluded.pessoas

-- name: drop_people
-- It locks their previews too, so that the server's expiry skips those and does not wait for the erasure.
DELETE FROM servico.candidato
WHERE pedido IN (SELECT id FROM servico.pedido WHERE id IN (SELECT pedido FROM servico.candidato) FOR UPDATE)

-- name: results
SELECT id, resultado FROM servico.pedido WHERE resultado IS NOT NULL

-- name: rewrite_result
UPDATE servico.pedido SET resultado = %(result)s WHERE id = %(id)s

-- name: record_command
-- What a command has done, as one more request.
INSERT INTO servico.pedido (tipo, por, concluido_em, resultado) VALUES (%(kind)s, %(by)s, clock_timestamp(), %(result)s)

-- name: receipt
SELECT recibo AS receipt, pedido_em AS at, tipos AS kinds, contagens AS counts FROM servico.recibo WHERE recibo = %(receipt)s

-- name: history
-- The requests, newest first, and the receipts that no stored request has.
SELECT id, CASE tipo WHEN 'access' THEN tipo ELSE 'erasure' END AS kind, por AS by, feito_em AS asked_at,
       CASE WHEN concluido_em IS NULL THEN 'waiting' WHEN falha IS NULL THEN 'done' ELSE 'failed' END AS state,
       falha AS failure,
       (SELECT jsonb_object_agg(key, value) FROM jsonb_each(resultado)
        WHERE key IN ('receipt', 'at', 'kinds', 'counts')) AS summary
FROM servico.pedido WHERE tipo IN ('access', 'erasure', 'erase_ticket')
UNION ALL
SELECT NULL, 'erasure', NULL, pedido_em, 'done', NULL,
       jsonb_build_object('receipt', recibo, 'at', pedido_em, 'kinds', tipos, 'counts', contagens)
FROM servico.recibo r
WHERE NOT EXISTS (SELECT FROM servico.pedido WHERE tipo IN ('erasure', 'erase_ticket') AND resultado ->> 'receipt' = r.recibo)
ORDER BY asked_at DESC, id LIMIT %(limit)s OFFSET %(offset)s

-- name: tickets
-- What decides how much of each ticket goes in a copy.
SELECT c.id, coalesce(b.cliente, f.cliente, p.cliente) AS customer, coalesce(a.aberto_em, c.aberto_em) AS opened_at,
       coalesce(b.autores, '{}') AS authors, b.id IS NULL AS is_expired,
       c.retido OR a.retido IS NOT NULL AS is_held,
       c.sensivel <> '{}' OR coalesce(a.sensivel <> '{}', false) AS is_sensitive
FROM controle.chamado c
LEFT JOIN bruto.todos b USING (id) LEFT JOIN limpo.ficha f USING (id) LEFT JOIN controle.aberto a USING (id)
LEFT JOIN pronto.aberto p ON p.chamado = c.id
WHERE c.id = ANY (%(ids)s) AND (c.fora IS NULL OR a.id IS NOT NULL) ORDER BY opened_at, c.id

-- name: corrections
-- Each text that a lead has written as the solution of these tickets.
SELECT chamado, texto, min(feita_em) AS feita_em, bool_or(retida IS NOT NULL) AS retida FROM servico.correcao
WHERE chamado = ANY (%(ids)s) AND tipo = 'written' GROUP BY 1, 2 ORDER BY 3

-- name: customers_words
-- What customers wrote in these conversations, and in the new cases that came of them.
SELECT nome AS conversation, '' AS new_case, c.cliente AS customer, recebido_em AS at, texto AS text
FROM servico.turno t JOIN servico.conversa c ON c.id = t.conversa WHERE nome = ANY (%(names)s) AND texto <> ''
UNION ALL
SELECT conversa, id::text, cliente, confirmado_em, value
FROM servico.caso_novo, jsonb_each_text(campos) WHERE conversa = ANY (%(names)s) AND value <> ''
ORDER BY at
