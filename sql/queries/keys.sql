-- name: add
INSERT INTO servico.credencial (resumo, nome, cliente, lider, encarregado)
VALUES (%(digest)s, %(name)s, %(client)s, %(lead)s, %(officer)s)

-- name: revoke
UPDATE servico.credencial SET revogada_em = now() WHERE lower(nome) = lower(%(name)s) AND revogada_em IS NULL
RETURNING nome

-- name: listing
-- Every key, revoked ones too.
SELECT nome AS name, cliente AS client, lider AS lead, encarregado AS officer, criada_em AS created_at,
       revogada_em AS revoked_at
FROM servico.credencial ORDER BY criada_em

-- name: caller
-- Who holds the key with that hash, unless it is revoked.
SELECT nome AS name, cliente AS client, lider AS is_lead, encarregado AS is_officer FROM servico.credencial
WHERE resumo = %(digest)s AND revogada_em IS NULL

-- name: has_tickets
SELECT EXISTS (SELECT FROM pronto.fio WHERE cliente = %(client)s)
