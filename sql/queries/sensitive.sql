-- name: flag
-- Records each ticket's sensitive categories, and tells the gate of those that have any.
WITH achado AS (
    SELECT id, string_to_array(categorias, ' ') AS categorias
    FROM unnest(%(ids)s::bigint[], %(categories)s::text[]) AS t (id, categorias)
), portao AS (
    INSERT INTO servico.sensivel SELECT id FROM achado WHERE categorias <> '{}'
)
UPDATE controle.chamado c SET sensivel = categorias FROM achado WHERE c.id = achado.id AND sensivel <> categorias

-- name: keep_from_customers
-- Only publishing clears the flag, since the earlier text is served until then. A stored answer that does not
-- quote the ticket may still count its citations, so all of its customer's go.
WITH fio AS (
    UPDATE pronto.fio SET sensivel = true WHERE chamado = ANY (%(ids)s::bigint[]) AND NOT sensivel RETURNING cliente
), fora AS (
    DELETE FROM pronto.sugestao WHERE NOT da_equipe AND cliente IN (SELECT cliente FROM fio) RETURNING chamado
)
UPDATE controle.aberto SET sugerido_em = NULL WHERE id IN (SELECT chamado FROM fora)

-- name: flags
-- Differs whenever the set of flagged tickets does.
SELECT bit_xor(hashint8extended(chamado, 1)) AS digest FROM servico.sensivel

-- name: excluded
-- The sensitive tickets that the policy keeps out of `pronto`, among the given ones or all.
SELECT id FROM controle.chamado, controle.base
WHERE sensiveis = 'exclude' AND sensivel <> '{}' AND (%(ids)s::bigint[] IS NULL OR id = ANY (%(ids)s::bigint[]))

-- name: set_policy
-- Stores the policy, and has every sensitive ticket published again under it.
WITH base AS (UPDATE controle.base SET sensiveis = %(policy)s, indice_pendente = true),
     retirados AS (DELETE FROM pronto.aberto WHERE chamado IN (SELECT id FROM controle.aberto WHERE sensivel <> '{}')),
     abertos AS (UPDATE controle.aberto SET regras = NULL, servido = false WHERE sensivel <> '{}')
UPDATE controle.chamado SET etapa = 'auditado' WHERE sensivel <> '{}' AND etapa > 'auditado'

-- name: for_the_gate
-- Whether the policy lets sensitive text leave, and which of the tickets are sensitive.
SELECT coalesce((SELECT sensiveis FROM servico.base), 'local') = 'send' AS may_leave,
       ARRAY(SELECT chamado FROM (TABLE servico.sensivel UNION ALL TABLE servico.aberto_sensivel) AS todos
             WHERE chamado = ANY (%(ids)s::bigint[])) AS flagged

-- name: gate_asks_model
-- Under `send` the gate stops nothing for being sensitive, so it has no use for a second opinion.
SELECT EXISTS (SELECT FROM servico.base WHERE pre_treinado AND sensiveis <> 'send')

-- name: model_has_failed
-- Whether the last fetch of the pretrained model failed. A base that does not want the model has no row.
SELECT falha IS NOT NULL FROM controle.vetorizador WHERE especificacao = 'pretrained'

-- name: owe_second_opinion
-- Notes that the tickets so far were read without the pretrained model, as if its fetch had failed long ago.
UPDATE controle.vetorizador SET falhou_em = '-infinity'
WHERE especificacao = 'pretrained' AND EXISTS (SELECT FROM controle.base)

-- name: second_opinion_is_owed
SELECT EXISTS (SELECT FROM controle.vetorizador WHERE especificacao = 'pretrained' AND falhou_em IS NOT NULL)

-- name: unflagged
SELECT id FROM limpo.chamado WHERE id NOT IN (SELECT chamado FROM servico.sensivel) ORDER BY id

-- name: kept_texts
-- Each ticket's texts, as cleaning left them.
SELECT id, ARRAY[titulo, descricao, descricao_original]
           || ARRAY(SELECT texto FROM limpo.mensagem WHERE chamado = c.id ORDER BY ordem) AS texts
FROM limpo.chamado c WHERE id = ANY (%(ids)s::bigint[])

-- name: clean_open_again
UPDATE controle.aberto SET regras = NULL WHERE sensivel = '{}'
