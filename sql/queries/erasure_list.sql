-- name: key
-- The fingerprint of the key that made the base's hashes.
SELECT impressao FROM controle.chave

-- name: key_for_the_service
-- The same fingerprint, through the view that the service may read.
SELECT impressao FROM servico.chave

-- name: save_key
INSERT INTO controle.chave VALUES (%(fingerprint)s) ON CONFLICT DO NOTHING

-- name: entries
SELECT resumo, tipo, recibo FROM servico.supressao

-- name: erasures
-- Each request that has hashes, with the fields of a line of the home's file.
SELECT a.recibo AS receipt, pedido_em AS asked_at, tipos AS kinds, (SELECT impressao FROM controle.chave) AS key,
       jsonb_object_agg(tipo, resumos) AS hashes
FROM controle.apagamento a
JOIN (SELECT recibo, tipo, array_agg(resumo ORDER BY resumo) AS resumos FROM servico.supressao GROUP BY 1, 2) AS s USING (recibo)
GROUP BY a.recibo ORDER BY pedido_em

-- name: receipts
-- Each receipt, and whether an earlier release applied it by a narrower rule.
SELECT recibo, refazer FROM controle.apagamento

-- name: save_receipt
INSERT INTO controle.apagamento VALUES (%(receipt)s, %(asked_at)s, %(kinds)s, %(counts)s)
ON CONFLICT (recibo) DO NOTHING

-- name: redone
-- Notes that these erasures have been applied again by today's rule.
UPDATE controle.apagamento SET refazer = false WHERE recibo = ANY (%(receipts)s)

-- name: abandon
-- Drops every hash of a lost key. The receipts stay, as the record of what was asked.
DELETE FROM servico.supressao;
DELETE FROM controle.identificador;
DELETE FROM controle.chave
