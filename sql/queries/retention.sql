-- name: due
-- The tickets, closed or open, that are masked and have been in `bruto` for too long.
SELECT id FROM controle.chamado WHERE expirado_em IS NULL AND etapa >= 'mascarado' AND extraido_em <= %(before)s
  AND id NOT IN (SELECT id FROM controle.a_rever)
UNION ALL
SELECT id FROM controle.aberto JOIN bruto.aberto USING (id) WHERE regras IS NOT NULL AND extraido_em <= %(before)s
ORDER BY id

-- name: masked_texts
SELECT chamado, campo, ordem, texto FROM limpo.texto WHERE chamado = ANY (%(ids)s)

-- name: expire
WITH bruto AS (DELETE FROM bruto.chamado WHERE id = ANY (%(ids)s)),
     aberto AS (DELETE FROM bruto.aberto WHERE id = ANY (%(ids)s)),
     linha AS (DELETE FROM controle.linha WHERE chamado = ANY (%(ids)s))
UPDATE controle.chamado SET expirado_em = now() WHERE id = ANY (%(ids)s) AND fora IS NULL

-- name: old_cleanings
-- The present cleaning of each text of a ticket in the base is its lineage, and stays.
MERGE INTO controle.limpezas l
USING (
    SELECT chamado, execucao, (
        SELECT jsonb_agg(t) FROM jsonb_array_elements(textos) AS t
        WHERE c.id IS NOT NULL AND concat(t ->> 'campo', t ->> 'ordem') NOT IN (
            SELECT campo || ordem FROM controle.limpeza nova WHERE nova.chamado = velha.chamado AND nova.execucao > velha.execucao)
    ) AS atuais
    FROM controle.limpezas velha LEFT JOIN controle.chamado c ON c.id = velha.chamado AND c.fora IS NULL
    WHERE NOT EXISTS (SELECT FROM controle.execucao e WHERE e.id = velha.execucao AND e.inicio > %(before)s)
      AND (c.id IS NULL OR execucao < (SELECT max(execucao) FROM controle.limpezas WHERE chamado = velha.chamado))
) AS antiga ON (l.chamado, l.execucao) = (antiga.chamado, antiga.execucao)
WHEN MATCHED AND atuais IS NULL THEN DELETE
WHEN MATCHED AND atuais <> textos THEN UPDATE SET textos = atuais

-- name: old_questions
-- The verdicts stay, as counts.
UPDATE servico.pergunta SET titulo = '', texto = '', por = NULL
WHERE feita_em <= %(before)s AND (titulo <> '' OR texto <> '' OR por IS NOT NULL)

-- name: old_model_answers
DELETE FROM servico.resposta WHERE feita_em <= %(before)s

-- name: old_investigations
-- Only a lead ends a known incident, so its trail stays until then.
DELETE FROM servico.investigacao WHERE aberta_em <= %(before)s AND incidente IS DISTINCT FROM 'open'

-- name: old_corrections
-- The version in force stays, and each other one for that long after it was replaced.
DELETE FROM servico.correcao c
WHERE EXISTS (SELECT FROM servico.correcao WHERE chamado = c.chamado AND versao > c.versao AND feita_em <= %(before)s)

-- name: old_deliveries
-- Those that were settled or given up. A new case's event is what keeps it waiting, so that one stays.
DELETE FROM servico.entrega
WHERE (proxima_em IS NULL OR proxima_em = 'infinity' AND tipo <> 'case.confirmed') AND criada_em <= %(before)s

-- name: old_runs
-- The last run of each step stays, and so do the last backup that restored and those that a ticket's lineage names.
DELETE FROM controle.execucao e
WHERE inicio <= %(before)s
  AND id NOT IN (SELECT max(id) FROM controle.execucao GROUP BY passo
                 UNION SELECT max(id) FROM controle.execucao WHERE passo = 'copia/base/restores' GROUP BY falha IS NULL
                 UNION SELECT execucao FROM controle.limpezas
                 UNION SELECT execucao FROM controle.aberto WHERE execucao IS NOT NULL
                 UNION SELECT value::bigint FROM controle.chamado, jsonb_each(execucoes) WHERE fora IS NULL)

-- name: old_conversations
SELECT * FROM servico.expirar_conversas(%(before)s)

-- name: own_term
SELECT dias FROM servico.prazo WHERE em_vigor

-- name: has_own_term
SELECT EXISTS (SELECT FROM servico.prazo)

-- name: suspend_own_term
UPDATE servico.prazo SET em_vigor = NOT %(is_set)s WHERE em_vigor = %(is_set)s

-- name: apply_own_term
SELECT servico.cumprir_prazo()

-- name: has_conversations
SELECT EXISTS (SELECT FROM servico.conversa) OR EXISTS (SELECT FROM servico.caso_novo) AS found
