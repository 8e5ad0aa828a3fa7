-- name: role_exists
SELECT true AS found FROM pg_roles WHERE rolname = %(name)s

-- name: forget_other_names
-- A copy of a base under another name must not keep trusting the original's logins.
DELETE FROM acesso.login WHERE papel = %(role)s AND cliente IS NULL AND nome <> %(name)s

-- name: keep_login
-- An existing password stays, so that every home that uses this database keeps working.
INSERT INTO acesso.login (nome, papel, cliente, senha) VALUES (%(name)s, %(role)s, %(client)s, %(password)s)
ON CONFLICT (nome) DO UPDATE SET papel = excluded.papel
RETURNING senha

-- name: passwords_of_roles
SELECT papel, senha FROM acesso.login WHERE cliente IS NULL

-- name: login_of_client
SELECT nome FROM acesso.login WHERE cliente = %(client)s

-- name: login_for_the_service
-- A customer's login, through the view that the service may read.
SELECT nome, senha FROM servico.login_do_cliente WHERE cliente = %(client)s

-- name: customer_logins
SELECT nome, cliente FROM acesso.login WHERE cliente IS NOT NULL

-- name: rename_login
UPDATE acesso.login SET nome = %(new)s, senha = %(password)s WHERE nome = %(old)s

-- name: unknown_customer_logins
-- The server's customer roles that this base does not list, such as those made after a restored backup.
SELECT rolname AS name FROM pg_roles
WHERE starts_with(rolname, %(prefix)s) AND rolcanlogin AND rolname NOT IN (SELECT nome FROM acesso.login)
