-- name: add
INSERT INTO servico.credencial (resumo, nome, cliente, lider, encarregado, expira_em)
VALUES (%(digest)s, %(name)s, %(client)s, %(lead)s, %(officer)s, %(until)s)

-- name: free_name
-- An expired key gives its name up, as a revoked one does.
UPDATE servico.credencial SET revogada_em = now()
WHERE lower(nome) = lower(%(name)s) AND revogada_em IS NULL AND expira_em <= now()

-- name: revoke
UPDATE servico.credencial SET revogada_em = now() WHERE lower(nome) = lower(%(name)s) AND revogada_em IS NULL
RETURNING nome

-- name: listing
-- Every key, revoked ones too.
SELECT nome AS name, cliente AS client, lider AS lead, encarregado AS officer, criada_em AS created_at,
       revogada_em AS revoked_at, expira_em AS expires_at, (expira_em <= now()) IS TRUE AS expired
FROM servico.credencial ORDER BY criada_em

-- name: caller
-- Who holds the key with that hash, unless it is revoked or has expired.
SELECT nome AS name, cliente AS client, lider AS is_lead, encarregado AS is_officer, NULL::text[] AS customers
FROM servico.credencial WHERE resumo = %(digest)s AND revogada_em IS NULL
  AND (expira_em IS NULL OR expira_em > now())

-- name: has_expired
SELECT EXISTS (SELECT FROM servico.credencial WHERE resumo = %(digest)s AND expira_em <= least(now(), revogada_em))

-- name: has_tickets
SELECT EXISTS (SELECT FROM pronto.fio WHERE cliente = %(client)s)
