-- name: withdraw_reported
SELECT servico.situar_retidos(), servico.reter_relatados(%(lock)s)

-- name: named
-- The held tickets that have this key, in any letter case.
SELECT chamado FROM servico.chave_retida WHERE upper(chave) = upper(%(key)s)

-- name: is_known
SELECT EXISTS (SELECT FROM servico.na_base WHERE chamado = %(id)s) OR EXISTS (SELECT FROM servico.relato WHERE chamado = %(id)s)

-- name: report
-- The same report again adds nothing, unless the officer has asked for a release since it was made.
INSERT INTO servico.relato (chamado, por, tipo, campo, ordem)
SELECT * FROM (SELECT %(id)s::bigint, %(by)s::text, %(kind)s::text, %(field)s::text,
                      servico.ordem_da_fala(%(id)s, %(message)s)) AS novo (chamado, por, tipo, campo, ordem)
WHERE NOT EXISTS (
    SELECT FROM servico.relato r
    WHERE r.chamado = novo.chamado
      AND (r.por, r.tipo, r.campo, r.ordem) IS NOT DISTINCT FROM (novo.por, novo.tipo, novo.campo, novo.ordem)
      AND r.desde > ALL (SELECT feito_em FROM servico.pedido p WHERE p.chamado = r.chamado AND p.tipo = 'release'))

-- name: reported
-- The reported tickets among these, or all of them.
SELECT DISTINCT chamado FROM controle.achado
WHERE relato IS NOT NULL AND (%(ids)s::bigint[] IS NULL OR chamado = ANY (%(ids)s::bigint[])) ORDER BY chamado

-- name: suspect
-- The closed and open tickets that the audit suspects.
SELECT DISTINCT chamado FROM controle.achado WHERE relato IS NULL ORDER BY chamado

-- name: reports
-- One ticket's reports, for its lineage.
SELECT por AS by, desde AS at, tipo AS kind, campo AS field, ordem AS order FROM servico.relato WHERE chamado = %(id)s
ORDER BY desde

-- name: totals
SELECT count(DISTINCT chamado) AS total, count(DISTINCT chamado) FILTER (WHERE detector IS NULL) AS reported
FROM servico.achado

-- name: page
-- Reported tickets first, and then those that have waited longest.
SELECT chamado AS ticket, k.chave AS key, coalesce(b.situacao, 'absent') AS state, desde AS held_since,
       b.situacao IS NOT DISTINCT FROM 'closed' AND chamado <@ ANY (ARRAY(TABLE servico.faixa_barrada)) AS range_barred
FROM (SELECT chamado, min(desde) AS desde, bool_or(detector IS NULL) AS relatado FROM servico.achado GROUP BY chamado
      ORDER BY 3 DESC, 2, 1 LIMIT %(limit)s OFFSET %(offset)s) AS fila
LEFT JOIN servico.chave_retida k USING (chamado) LEFT JOIN servico.na_base b USING (chamado)
ORDER BY relatado DESC, desde, chamado

-- name: findings
SELECT * FROM servico.achado WHERE chamado = ANY (%(ids)s::bigint[])
ORDER BY detector IS NOT NULL, CASE WHEN detector IS NULL THEN desde END, ordem, campo DESC, detector

-- name: last_decisions
-- Each ticket's latest decision, if it still waits or has failed.
SELECT chamado, id FROM (
    SELECT DISTINCT ON (chamado) * FROM servico.pedido
    WHERE chamado = ANY (%(ids)s::bigint[]) AND tipo IN ('release', 'erase_ticket') ORDER BY chamado, feito_em DESC
) AS ultimos WHERE concluido_em IS NULL OR falha IS NOT NULL

-- name: release
-- Lifts what held these tickets at a given moment, or now. The officer reads a ticket in the helpdesk, which has
-- nothing of what a lead wrote from it. So that may still hold the reported data, and waits for a lead.
WITH relatos AS (
    DELETE FROM servico.relato WHERE chamado = ANY (%(ids)s) AND %(reports)s AND desde <= coalesce(%(until)s, now())
    RETURNING chamado, campo
), correcoes AS (
    UPDATE servico.correcao SET retida = 'reported'
    WHERE tipo = 'written' AND chamado IN (SELECT chamado FROM relatos WHERE coalesce(campo, 'solucao') = 'solucao')
), artigos AS (
    UPDATE servico.artigo SET retido = 'reported' WHERE chamado IN (SELECT chamado FROM relatos)
)
UPDATE controle.suspeita SET liberada_em = now()
WHERE chamado = ANY (%(ids)s) AND liberada_em IS NULL AND desde <= coalesce(%(until)s, now())

-- name: free_open
-- Sends back to cleaning those of these open tickets that nothing holds any more.
UPDATE controle.aberto SET retido = NULL, regras = NULL WHERE id = ANY (%(ids)s) AND id NOT IN (SELECT chamado FROM controle.achado)

-- name: still_held
SELECT EXISTS (SELECT FROM controle.achado WHERE chamado = %(id)s)

-- name: erase
-- An erased ticket needs no decision. The key of one that showed the person is taken again when it has been cleaned.
WITH relatos AS (DELETE FROM servico.relato WHERE chamado = ANY (%(removed)s::bigint[])),
     mensagens AS (DELETE FROM controle.mensagem_retida WHERE chamado = ANY (%(removed)s::bigint[]))
DELETE FROM servico.chave_retida WHERE chamado = ANY (%(removed)s::bigint[] || %(exposed)s::bigint[])
