-- name: with_id
-- The tickets that a read has met under a typed number, or under the id derived from a typed key.
SELECT id FROM controle.chamado WHERE id IN (%(id)s, %(derived)s)

-- name: with_key
SELECT chamado FROM pronto.caso WHERE upper(chave) = upper(%(key)s)
UNION SELECT chamado FROM pronto.aberto WHERE upper(chave) = upper(%(key)s)
ORDER BY chamado LIMIT 10

-- name: key
SELECT chave FROM pronto.caso WHERE chamado = %(id)s AND chave <> ''
UNION ALL SELECT chave FROM pronto.aberto WHERE chamado = %(id)s AND chave <> ''

-- name: ticket
-- A ticket's state. However far it once came, one that is not served must be published again, so `etapa` stops there.
SELECT fora, least(c.etapa, %(ready)s, (SELECT 'extraido'::controle.etapa FROM controle.a_rever WHERE id = c.id))::text AS etapa,
       servido, retido, sensivel, expirado_em,
       expirado_em IS NOT NULL AND resumo IS NULL AS is_stale, anexos, f.nome AS faixa,
       coalesce((SELECT barrada FROM controle.auditoria WHERE faixa = f.nome), false) AS barrada
FROM controle.chamado c LEFT JOIN controle.faixa f ON c.id <@ f.ids
WHERE c.id = %(id)s

-- name: stages
-- Each stage that a ticket has reached, with the run that took it there.
-- Of the reads, only the first is stamped on a ticket; the pass that made it is the one under way at that moment.
-- `superseded`: it was done to an earlier version of the ticket, or under earlier rules.
-- `skipped`: from publishing on, the steps move an excluded sensitive ticket on without writing it.
WITH feita AS (
    SELECT enum_first(etapa) AS etapa, entrou_em AS em, (
        SELECT max(e.id) FROM controle.execucao e
        WHERE passo = %(intake)s AND c.entrou_em BETWEEN inicio AND coalesce(fim, 'infinity')) AS execucao
    FROM controle.chamado c WHERE id = %(id)s AND entrou_em IS NOT NULL
    UNION ALL
    SELECT key::controle.etapa, NULL, value::bigint FROM controle.chamado, jsonb_each_text(execucoes)
    WHERE id = %(id)s AND key <> enum_first(etapa)::text
)
SELECT feita.etapa::text AS stage, coalesce(feita.em, e.fim, e.inicio) AS at, e.regras AS rules_version, e.dagster AS run,
       CASE WHEN c.etapa IS NULL OR feita.etapa > c.etapa THEN 'superseded'
            WHEN feita.etapa > 'extraido' AND EXISTS (SELECT FROM controle.a_rever WHERE id = c.id) THEN 'superseded'
            WHEN feita.etapa > %(ready)s AND NOT c.servido THEN 'skipped' ELSE 'current' END AS state
FROM feita JOIN controle.chamado c ON c.id = %(id)s LEFT JOIN controle.execucao e ON e.id = feita.execucao
ORDER BY feita.etapa

-- name: open_ticket
SELECT a.extraido_em AS extracted_at, a.regras AS rules_version, e.dagster AS run, a.servido AS served,
       a.retido AS held_by, a.sensivel AS sensitive, a.sugerido_em AS suggested_at
FROM controle.aberto a LEFT JOIN controle.execucao e ON e.id = a.execucao WHERE a.id = %(id)s

-- name: quarantine
-- The refused lines of a ticket. In a database, a line's number is its ticket's id.
SELECT linha, motivo, campo FROM controle.quarentena, controle.base
WHERE coalesce(chamado, CASE WHEN strpos(fonte, '://') > 0 THEN linha END) = %(id)s ORDER BY linha LIMIT 100

-- name: nameless_lines
-- How many refused lines had no readable id, and so may be any ticket's.
SELECT count(*) AS lines FROM controle.quarentena, controle.base WHERE chamado IS NULL AND strpos(fonte, '://') = 0

-- name: cleanings
-- Each result that cleaning has given each text, the latest first. The caller groups the codes by routine.
SELECT l.campo AS field, l.ordem AS order, l.acao AS action, l.motivos AS routines, l.regras AS rules_version,
       coalesce(e.fim, e.inicio) AS at, e.dagster AS run
FROM controle.limpeza l LEFT JOIN controle.execucao e ON e.id = l.execucao
WHERE chamado = %(id)s
ORDER BY l.ordem, l.campo <> 'titulo', l.campo, l.execucao DESC

-- name: suspicions
SELECT campo AS field, ordem AS order, detector, forma AS shape, liberada_em AS released_at
FROM controle.suspeita WHERE chamado = %(id)s ORDER BY ordem, campo, detector

-- name: models
-- Each embedding model that holds chunks of the ticket.
SELECT m.nome AS model, m.especificacao AS embedder, m.destino AS destination, m.ativo AS active,
       array_agg(v.ordem ORDER BY v.ordem) AS chunks
FROM pronto.vetor v JOIN pronto.modelo m ON m.nome = v.modelo
WHERE v.chamado = %(id)s GROUP BY m.nome ORDER BY m.ativo DESC, m.nome

-- name: vectors
-- For each stored vector: where its model runs, the hash of its text, and its chunk.
SELECT m.destino, v.resumo, v.ordem FROM pronto.vetor v JOIN pronto.modelo m ON m.nome = v.modelo WHERE v.chamado = %(id)s

-- name: transfers
SELECT destino AS destination, finalidade AS purpose, bloqueio AS blocked_by, count(*) AS texts, sum(tamanho) AS characters,
       array_agg(DISTINCT resumo) AS hashes, min(feita_em) AS first_at, max(feita_em) AS last_at
FROM servico.transferencia WHERE chamado = %(id)s GROUP BY 1, 2, 3 ORDER BY first_at, 1, 2, 3
