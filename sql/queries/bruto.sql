-- name: delete_tickets
DELETE FROM bruto.chamado WHERE id = ANY (%(ids)s)

-- name: promote_tickets
INSERT INTO bruto.chamado
SELECT linha.* FROM bruto.entrada e, jsonb_populate_record(NULL::bruto.chamado, e.chamado) AS linha
WHERE e.id = ANY (%(ids)s)

-- name: promote_messages
WITH promovido AS (DELETE FROM bruto.entrada WHERE id = ANY (%(ids)s) RETURNING mensagens)
INSERT INTO bruto.mensagem
SELECT linha.* FROM promovido, jsonb_populate_recordset(NULL::bruto.mensagem, mensagens) AS linha

-- name: totals
WITH faixa AS (SELECT ids FROM controle.faixa WHERE nome = %(range)s)
SELECT (SELECT count(*) FROM bruto.chamado, faixa WHERE id <@ ids) AS rows,
       (SELECT count(*) FROM bruto.mensagem, faixa WHERE chamado <@ ids) AS messages

-- name: tickets
SELECT * FROM bruto.chamado WHERE id = ANY (%(ids)s) ORDER BY id

-- name: messages
SELECT * FROM bruto.mensagem WHERE chamado = ANY (%(ids)s) ORDER BY chamado, ordem

-- name: under_older_rules
SELECT id FROM bruto.chamado WHERE id = ANY (%(ids)s) AND regras <> %(rules)s

-- name: rewrite_message
UPDATE bruto.mensagem SET texto = %(text)s, acao = %(action)s, motivos = %(reasons)s
WHERE chamado = %(ticket)s AND ordem = %(order)s

-- name: rewrite_field
UPDATE bruto.chamado SET {column} = %(text)s, extracao = extracao || %(verdict)s WHERE id = %(ticket)s

-- name: stamp_rules
UPDATE bruto.chamado SET regras = %(rules)s WHERE id = ANY (%(ids)s)
