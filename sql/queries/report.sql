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
       count(*) FILTER (WHERE (etapa < 'vetorizado' OR id IN (SELECT id FROM controle.a_rever)) AND NOT retido) AS waiting
FROM controle.chamado

-- name: export_snapshot
SELECT pg_export_snapshot()

-- name: one_moment
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY

-- name: join_snapshot
SET TRANSACTION SNAPSHOT {snapshot}

-- name: retired
SELECT chamado FROM servico.aposentado

-- name: states
-- Every ticket that a read has met, under the one reason that would have to go first.
WITH barradas AS MATERIALIZED (
    SELECT f.ids FROM controle.auditoria a JOIN controle.faixa f ON f.nome = a.faixa WHERE barrada
)
SELECT CASE WHEN a.id IS NOT NULL THEN 'open'
            WHEN fora IS NOT NULL THEN fora
            WHEN id IN (SELECT chamado FROM controle.achado WHERE relato IS NOT NULL) THEN 'reported'
            WHEN c.retido THEN 'held'
            WHEN c.servido AND id = ANY (%(retired)s::bigint[]) THEN 'retired'
            WHEN c.servido THEN 'searchable'
            WHEN c.sensivel <> '{}' AND sensiveis = 'exclude' THEN 'sensitive'
            WHEN etapa = 'auditado' AND id <@ ANY (SELECT ids FROM barradas) THEN 'range_barred'
            WHEN expirado_em IS NOT NULL AND c.resumo IS NULL THEN 'stale'
            ELSE 'waiting' END AS state,
       count(*) AS tickets
FROM controle.chamado c LEFT JOIN controle.aberto a USING (id), controle.base GROUP BY 1 ORDER BY 1

-- name: open_states
SELECT CASE WHEN id IN (SELECT chamado FROM controle.achado WHERE relato IS NOT NULL) THEN 'reported'
            WHEN servido THEN 'shown'
            WHEN retido IS NOT NULL THEN 'held'
            WHEN sensivel <> '{}' AND sensiveis = 'exclude' THEN 'sensitive'
            WHEN regras IS NULL THEN 'waiting'
            ELSE 'no_text' END AS state,
       count(*) AS tickets
FROM controle.aberto, controle.base GROUP BY 1 ORDER BY 1

-- name: held
-- The closed tickets that are held, whether the key itself is under suspicion, and whether someone reported them.
SELECT id, EXISTS (SELECT FROM controle.suspeita WHERE chamado = id AND campo = 'chave') AS has_suspect_key,
       relatado AS is_reported
FROM controle.chamado, LATERAL (SELECT id IN (SELECT chamado FROM controle.achado WHERE relato IS NOT NULL)) AS r (relatado)
WHERE fora IS NULL AND (retido OR relatado) ORDER BY id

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
    AS oldest_conversation,
    (SELECT min(feito_em) FROM servico.registro) AS oldest_activity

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
SELECT count(*) AS tickets, count(*) FILTER (WHERE servido AND id <> ALL (%(retired)s::bigint[])) AS searchable
FROM controle.chamado WHERE fora IS NULL AND sensivel <> '{}'

-- name: sensitive_by_category
SELECT category, count(*) AS tickets, count(*) FILTER (WHERE servido AND id <> ALL (%(retired)s::bigint[])) AS searchable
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

-- name: store
INSERT INTO servico.relatorio (gerado_em, corpo) VALUES (%(at)s, %(body)s)
ON CONFLICT (unico) DO UPDATE SET gerado_em = excluded.gerado_em, corpo = excluded.corpo

-- name: stored
SELECT gerado_em, corpo FROM servico.relatorio

-- name: discard
DELETE FROM servico.relatorio

-- name: waiting
SELECT id FROM servico.pedido WHERE tipo = 'report' AND concluido_em IS NULL ORDER BY feito_em LIMIT 1
