-- name: readers
-- Each table and view with each role that can read it.
-- Whatever gives the right counts: a grant on one column, a grant to PUBLIC, a group, being a superuser.
-- A grant does not count when neither the role nor any of its members may connect to this database.
SELECT n.nspname || '.' || c.relname AS relation, r.rolname AS role, r.oid = c.relowner AS is_owner
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, pg_roles r
WHERE n.nspname = ANY (%(schemas)s) AND c.relkind IN ('r', 'p', 'v', 'm')
  AND NOT starts_with(r.rolname, 'pg_')
  AND (has_database_privilege(r.oid, current_database(), 'CONNECT') OR r.oid IN (
      SELECT grupo.roleid FROM pg_auth_members grupo JOIN pg_roles m ON pg_has_role(m.oid, grupo.member, 'MEMBER')
      WHERE NOT m.rolsuper AND has_database_privilege(m.oid, current_database(), 'CONNECT')))
  AND has_schema_privilege(r.oid, n.oid, 'USAGE') AND has_any_column_privilege(r.oid, c.oid, 'SELECT')
ORDER BY relation, is_owner DESC, role

-- name: flow
-- How many tickets each layer holds.
SELECT count(*) AS seen,
       count(*) FILTER (WHERE fora IS NULL AND expirado_em IS NULL) AS bruto,
       count(*) FILTER (WHERE etapa >= 'limpo' OR servido) AS limpo,
       count(*) FILTER (WHERE servido) AS pronto,
       count(*) FILTER (WHERE etapa < 'vetorizado' AND NOT retido) AS waiting
FROM controle.chamado

-- name: open_tickets
SELECT count(*) AS tickets, count(*) FILTER (WHERE servido) AS served, count(retido) AS held,
       count(*) FILTER (WHERE sensivel <> '{}') AS sensitive
FROM controle.aberto

-- name: models
SELECT especificacao AS embedder, destino AS destination, ativo AS active,
       (SELECT count(*) FROM pronto.vetor WHERE modelo = nome) AS chunks
FROM pronto.modelo ORDER BY ativo DESC, especificacao

-- name: oldest_conversation
SELECT least((SELECT min(recebido_em) FROM servico.turno), (SELECT min(confirmado_em) FROM servico.caso_novo))
    AS oldest_conversation

-- name: retention
-- How much has expired, and the oldest of what has not.
SELECT count(expirado_em) + (SELECT count(*) FROM controle.aberto WHERE id IN (SELECT chamado FROM controle.identificador)) AS expired,
       count(expirado_em) FILTER (WHERE resumo IS NULL) AS stale,
       min(extraido_em) FILTER (WHERE expirado_em IS NULL) AS oldest_in_bruto,
       (SELECT min(inicio) FROM controle.execucao) AS oldest_log
FROM controle.chamado WHERE fora IS NULL

-- name: rules
-- Each rules version, and how many tickets it cleaned last.
SELECT versao AS version, numero AS built_in, left(operador, 12) AS operator_digest, criada_em AS issued_at,
       coalesce(tickets, 0) AS tickets
FROM controle.regras
LEFT JOIN (SELECT regras AS versao, count(*) AS tickets FROM controle.chamado WHERE fora IS NULL GROUP BY regras) AS uso
    USING (versao)
ORDER BY versao DESC

-- name: suspicions
-- The tickets held and released, by detector.
SELECT detector, count(DISTINCT chamado) FILTER (WHERE liberada_em IS NULL) AS held,
       count(DISTINCT chamado) FILTER (WHERE liberada_em IS NOT NULL) AS released
FROM controle.suspeita GROUP BY detector ORDER BY detector

-- name: sensitive
SELECT count(*) AS tickets, count(*) FILTER (WHERE servido) AS searchable
FROM controle.chamado WHERE fora IS NULL AND sensivel <> '{}'

-- name: sensitive_by_category
SELECT category, count(*) AS tickets, count(*) FILTER (WHERE servido) AS searchable
FROM controle.chamado, unnest(sensivel) AS category WHERE fora IS NULL GROUP BY category ORDER BY category

-- name: sensitive_sent
-- How many sensitive tickets have had text sent out.
-- Today's policy says nothing of what left under an earlier one, or before a ticket was flagged.
SELECT count(*) AS sent FROM servico.sensivel s
WHERE EXISTS (SELECT FROM servico.transferencia t WHERE t.chamado = s.chamado AND bloqueio IS NULL)

-- name: transfers
SELECT destino AS destination, finalidade AS purpose, count(*) FILTER (WHERE bloqueio IS NULL) AS sent,
       count(DISTINCT chamado) FILTER (WHERE bloqueio IS NULL) AS tickets,
       coalesce(sum(tamanho) FILTER (WHERE bloqueio IS NULL), 0) AS characters, count(bloqueio) AS blocked,
       min(feita_em) AS first_at, max(feita_em) AS last_at
FROM servico.transferencia GROUP BY 1, 2 ORDER BY 1, 2

-- name: erasures
SELECT recibo AS receipt, pedido_em AS asked_at, tipos AS kinds, contagens AS counts
FROM controle.apagamento ORDER BY pedido_em DESC, recibo
