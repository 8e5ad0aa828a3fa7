-- name: drop_other_rules
DELETE FROM bruto.regra WHERE resumo <> ALL (%(hashes)s::bigint[])

-- name: add_rules
-- A rule that was in force keeps its id, and the version that brought it.
INSERT INTO bruto.regra (resumo, desde)
SELECT novo, %(rules)s FROM unnest(%(hashes)s::bigint[]) AS novo WHERE novo NOT IN (SELECT resumo FROM bruto.regra)

-- name: rule_ids
SELECT resumo, id FROM bruto.regra

-- name: rules_since
SELECT resumo FROM bruto.regra WHERE desde > %(earlier)s

-- name: ask
-- Sends through the steps each range that holds a masked ticket. One that awaits a review keeps its earlier version.
UPDATE controle.faixa SET a_rever = coalesce(a_rever, %(earlier)s), etapa = 'extraido'
WHERE EXISTS (SELECT FROM controle.chamado c WHERE c.id BETWEEN menor AND maior AND c.etapa >= 'mascarado' AND expirado_em IS NULL)

-- name: call_off
UPDATE controle.faixa SET a_rever = NULL, etapa = NULL

-- name: expired
SELECT id FROM controle.chamado WHERE expirado_em IS NOT NULL

-- name: masked_under
SELECT a_rever FROM controle.faixa WHERE nome = %(range)s

-- name: tickets
-- The range's masked tickets, and whether each is held, or a rule that has gone may have matched in it.
SELECT id, retido OR NOT coalesce(tocado_por <@ ARRAY(SELECT id FROM bruto.regra), false) AS in_doubt
FROM controle.a_rever JOIN controle.chamado USING (id) LEFT JOIN limpo.textos ON chamado = id WHERE faixa = %(range)s

-- name: texts
-- Each ticket's texts, as written and as masked.
SELECT id, jsonb_build_array(titulo, descricao, descricao_original, coalesce(assunto, ''), coalesce(chave, ''),
                             coalesce(natureza, ''), coalesce(modulo, ''), coalesce(versao, ''))
           || jsonb_path_query_array(m.textos, '$.texto') || jsonb_path_query_array(t.textos, '$.texto') AS texts
FROM bruto.chamado JOIN limpo.textos t ON t.chamado = id,
     LATERAL (SELECT coalesce((SELECT textos FROM bruto.mensagens WHERE chamado = id), '[]') AS textos) AS m
WHERE id = ANY (%(ids)s)

-- name: carry
-- Notes that the tickets' cleaning holds under the new version, and which run found so.
WITH faixa AS (UPDATE controle.faixa SET a_rever = NULL WHERE nome = %(range)s)
UPDATE controle.chamado
SET execucoes = execucoes || jsonb_build_object('mascarado', %(execution)s),
    regras = CASE WHEN etapa >= 'limpo' THEN %(rules)s ELSE regras END
WHERE id = ANY (%(ids)s)
