-- name: key
SELECT impressao FROM controle.chave

-- name: key_of_the_list
SELECT impressao FROM servico.chave

-- name: save_key
INSERT INTO controle.chave VALUES (%(fingerprint)s) ON CONFLICT DO NOTHING

-- name: entries
SELECT * FROM servico.supressao ORDER BY recibo, tipo, resumo

-- name: receipts
SELECT * FROM controle.apagamento ORDER BY pedido_em

-- name: save_receipt
INSERT INTO controle.apagamento VALUES (%(receipt)s, %(asked_at)s, %(kinds)s, %(counts)s)
ON CONFLICT (recibo) DO NOTHING

-- name: redone
UPDATE controle.apagamento SET refazer = false WHERE recibo = ANY (%(receipts)s)

-- name: abandon
-- The receipts stay, as the record of what was asked.
DELETE FROM servico.supressao;
DELETE FROM controle.identificador;
DELETE FROM controle.chave
