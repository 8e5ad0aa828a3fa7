-- name: delete_tickets
DELETE FROM bruto.chamado WHERE id = ANY (%(ids)s)

-- name: promote_tickets
-- Copies staged tickets into their table.
INSERT INTO bruto.chamado
SELECT linha.* FROM bruto.entrada e, jsonb_populate_record(NULL::bruto.chamado, e.chamado) AS linha
WHERE e.id = ANY (%(ids)s)

-- name: promote_messages
-- Does the same for their messages, and ends their staging.
WITH promovido AS (DELETE FROM bruto.entrada WHERE id = ANY (%(ids)s) RETURNING id, mensagens)
INSERT INTO bruto.mensagens (chamado, textos) SELECT id, mensagens FROM promovido

-- name: totals
-- The range's tickets and messages.
WITH faixa AS (SELECT menor, maior FROM controle.faixa WHERE nome = %(range)s)
SELECT (SELECT count(*) FROM bruto.chamado, faixa WHERE id BETWEEN menor AND maior) AS rows,
       (SELECT coalesce(sum(total), 0) FROM bruto.mensagens, faixa WHERE chamado BETWEEN menor AND maior) AS messages

-- name: fields
-- One row for each field that holds text, or that extraction held back.
SELECT id AS chamado, campo, 0 AS ordem, coalesce(linha ->> campo, '') AS texto,
       coalesce(extracao -> campo ->> 0, 'kept') AS acao, coalesce(extracao -> campo -> 1, '[]') AS motivos
FROM (SELECT id, extracao, to_jsonb(c) AS linha FROM {table} c WHERE id = ANY (%(ids)s) OFFSET 0) AS chamados,
     unnest(%(fields)s::text[]) WITH ORDINALITY AS campos (campo, lugar)
WHERE linha ->> campo <> '' OR extracao ? campo
ORDER BY id, lugar

-- name: messages
SELECT chamado, 'mensagem' AS campo, ordem, texto, acao, motivos, criada_em, papel, solucao, interna, solicitante
FROM bruto.mensagem WHERE chamado = ANY (%(ids)s) ORDER BY chamado, ordem

-- name: rewrite_messages
UPDATE bruto.mensagens SET textos = controle.emendar(textos, %(texts)s) WHERE chamado = %(ticket)s

-- name: rewrite_field
-- Replaces one field's text, and records what was done to it.
UPDATE {table} SET {column} = %(texto)s, extracao = extracao || %(verdict)s WHERE id = %(chamado)s

-- name: stamp_rules
-- Marks closed tickets as having met today's secret rules, and gives those that already had. Open ones keep no mark.
WITH marcado AS (UPDATE bruto.chamado SET regras = %(rules)s WHERE id = ANY (%(ids)s) AND regras <> %(rules)s)
SELECT id FROM bruto.chamado WHERE id = ANY (%(ids)s) AND regras = %(rules)s

-- name: expired
-- Those of the tickets whose raw text is gone.
SELECT unnest(%(ids)s::bigint[]) EXCEPT SELECT id FROM {table}
