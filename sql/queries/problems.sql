-- name: newest
-- When the newest served case was opened. One that is dated in the future must not move the periods.
SELECT coalesce(max(aberto_em) FILTER (WHERE aberto_em <= now()), now()) FROM pronto.fio

-- name: desk
-- How many cases the whole desk had in each of the two periods, and how many wait to be grouped.
SELECT count(*) FILTER (WHERE aberto_em > %(recent)s AND aberto_em <= %(until)s) AS recent,
       count(*) FILTER (WHERE aberto_em > %(earlier)s AND aberto_em <= %(recent)s) AS earlier,
       count(*) FILTER (WHERE problema IS NULL) AS waiting
FROM pronto.fio LEFT JOIN pronto.problema USING (chamado) WHERE chamado <> ALL (%(retired)s::bigint[])

-- name: recurring
-- The problems that enough cases report.
SELECT problema AS number, count(*) AS size, count(DISTINCT fio.cliente) AS customers,
       count(*) FILTER (WHERE aberto_em > %(recent)s AND aberto_em <= %(until)s) AS recent,
       count(*) FILTER (WHERE aberto_em > %(earlier)s AND aberto_em <= %(recent)s) AS earlier
FROM pronto.problema JOIN pronto.fio USING (chamado) WHERE chamado <> ALL (%(retired)s::bigint[])
GROUP BY problema HAVING count(*) >= %(fewest)s ORDER BY size DESC, min(chamado)

-- name: members
-- The cases of these problems, newest first.
SELECT problema, chamado, c.chave, left(c.titulo, 300) AS titulo, f.aberto_em, f.nivel, tipico,
       f.solucao_util AND c.solucao IS NOT NULL AS resolve, f.sensivel
FROM pronto.problema JOIN pronto.fio f USING (chamado) JOIN pronto.caso c USING (chamado)
WHERE problema = ANY (%(problems)s::integer[]) AND chamado <> ALL (%(retired)s::bigint[])
ORDER BY f.aberto_em DESC, chamado DESC

-- name: texts
-- The start of each case's complaint, and its solution.
SELECT chamado, left(pronto.queixa(conversa, falas), 300), solucao FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[])

-- name: unanswered
-- Questions for which no case or article was shown, nothing judged helped, or confidence was low and nobody said otherwise.
-- An open ticket is one question, and so is what one key repeats. A search that came back empty under a filter is none.
-- A weaker case that helped shows that the base has an answer; one that did not says nothing of the suggestions.
WITH vez AS (
    SELECT feita_em, aberto, por, artigos <> '{}' OR sugeridos <> '{}' AND confianca <> 'low' AS respondida, v.*,
           left(concat_ws(E'\n', nullif(titulo, ''), nullif(texto, '')), %(characters)s) AS texto
    FROM servico.pergunta p,
         LATERAL (SELECT bool_or(ajudou) AS ajudou FROM servico.opiniao
                  WHERE pergunta = p.id AND (ajudou OR chamado = ANY (sugeridos))) AS o,
         LATERAL (SELECT o.ajudou, CASE WHEN NOT o.ajudou THEN sugeridos END AS recusados) AS v
    WHERE feita_em >= %(since)s AND NOT sem_problema AND (aberto IS NOT NULL OR titulo <> '' OR texto <> '')
      AND NOT (filtrada AND sugeridos = '{}')
)
SELECT max(feita_em) AS asked_at, aberto AS ticket, CASE WHEN aberto IS NULL THEN por END AS asker, min(texto) AS text,
       coalesce(array_agg(DISTINCT recusado) FILTER (WHERE recusado IS NOT NULL), '{}') AS refused
FROM vez LEFT JOIN unnest(recusados) AS recusado ON true
GROUP BY aberto, 3, btrim(regexp_replace(lower(texto), '[[:space:][:punct:]]+', ' ', 'g'))
HAVING NOT coalesce(bool_or(ajudou), bool_and(respondida))
ORDER BY 1 DESC LIMIT %(limit)s

-- name: open_tickets
-- The key, title and description of those tickets that are still open.
SELECT chamado, chave, left(concat_ws(E'\n', nullif(titulo, ''), nullif(descricao, '')), %(characters)s)
FROM pronto.aberto WHERE chamado = ANY (%(ids)s::bigint[])

-- name: article
-- The newest article that staff can find and that was written from one of these cases.
SELECT id FROM servico.ficha_do_artigo
WHERE chamado = ANY (%(ids)s::bigint[]) AND tem_origem AND retido IS NULL ORDER BY alterado_em DESC LIMIT 1
