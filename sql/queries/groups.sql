-- name: add
INSERT INTO servico.grupo (nome, papel, clientes) VALUES (%(group)s, %(role)s, %(customers)s)

-- name: lock
-- Two commands for one group come one after the other. Sign-ins go on.
LOCK servico.grupo IN SHARE ROW EXCLUSIVE MODE

-- name: remove
DELETE FROM servico.grupo WHERE nome = %(group)s

-- name: among
-- The mappings of these groups, or of all.
SELECT nome AS name, papel AS role, clientes AS customers, criado_em AS created_at FROM servico.grupo
WHERE %(groups)s::text[] IS NULL OR nome = ANY (%(groups)s::text[]) ORDER BY nome

-- name: carry_forward
-- After a restore, the groups are as the replaced base had them.
LOCK antes_servico.grupo IN SHARE MODE;
DELETE FROM servico.grupo;
INSERT INTO servico.grupo TABLE antes_servico.grupo
