-- name: cases
-- The caller's cases that have these ids or upper-case keys.
SELECT chamado, chave FROM pronto.caso
WHERE chamado = ANY (%(ids)s::bigint[] || ARRAY(SELECT pronto.chamados_de_chave(%(keys)s::text[])))
ORDER BY chamado

-- name: linked
-- For each of these cases, the newest of the caller's cases that it cites, and of those that cite it.
SELECT origem, cita, c.chamado, c.chave
FROM unnest(%(ids)s::bigint[]) AS origem,
     LATERAL ((SELECT true AS cita, alvo AS outro, citada_em FROM pronto.ligacao WHERE chamado = origem
               ORDER BY citada_em DESC, alvo LIMIT %(limit)s)
              UNION ALL
              (SELECT false, chamado, citada_em FROM pronto.ligacao WHERE alvo = origem
               ORDER BY citada_em DESC, chamado LIMIT %(limit)s)) AS l
JOIN pronto.caso c ON c.chamado = l.outro
ORDER BY citada_em DESC, c.chamado
