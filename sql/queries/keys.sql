-- name: add
INSERT INTO servico.credencial (resumo, nome, cliente, lider) VALUES (%(digest)s, %(name)s, %(client)s, %(lead)s)

-- name: revoke
UPDATE servico.credencial SET revogada_em = now() WHERE lower(nome) = lower(%(name)s) AND revogada_em IS NULL

-- name: listing
SELECT nome AS name, cliente AS client, lider AS lead, criada_em AS created_at, revogada_em AS revoked_at
FROM servico.credencial ORDER BY criada_em

-- name: caller
SELECT nome, cliente, lider FROM servico.credencial WHERE resumo = %(digest)s AND revogada_em IS NULL

-- name: has_tickets
SELECT chamado FROM pronto.fio WHERE cliente = %(client)s LIMIT 1
