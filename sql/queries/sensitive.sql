-- name: flag
WITH achado AS (
    SELECT id, string_to_array(categorias, ' ') AS categorias
    FROM unnest(%(ids)s::bigint[], %(categories)s::text[]) AS t (id, categorias)
), portao AS (
    INSERT INTO servico.sensivel SELECT id FROM achado WHERE categorias <> '{}'
)
UPDATE controle.chamado c SET sensivel = categorias FROM achado WHERE c.id = achado.id AND sensivel <> categorias

-- name: excluded
SELECT id FROM controle.chamado, controle.base
WHERE sensiveis = 'exclude' AND sensivel <> '{}' AND (%(ids)s::bigint[] IS NULL OR id = ANY (%(ids)s::bigint[]))

-- name: set_policy
WITH base AS (UPDATE controle.base SET sensiveis = %(policy)s, indice_pendente = true),
     retirados AS (DELETE FROM pronto.aberto WHERE chamado IN (SELECT id FROM controle.aberto WHERE sensivel <> '{}')),
     abertos AS (UPDATE controle.aberto SET regras = NULL, servido = false WHERE sensivel <> '{}')
UPDATE controle.chamado SET etapa = 'auditado' WHERE sensivel <> '{}' AND etapa > 'auditado'

-- name: for_the_gate
SELECT coalesce((SELECT sensiveis FROM servico.base), 'local') = 'send' AS may_leave,
       ARRAY(SELECT chamado FROM (TABLE servico.sensivel UNION ALL TABLE servico.aberto_sensivel) AS todos
             WHERE chamado = ANY (%(ids)s::bigint[])) AS flagged
