-- name: remember
-- Stores a question with the tickets that were shown for it, unless this key has already asked about this open ticket.
INSERT INTO servico.pergunta (cliente, aberto, titulo, texto, sugeridos, menos_parecidos, confianca, sem_problema, por,
                              filtrada, artigos)
VALUES (%(client)s, %(open)s, %(title)s, %(text)s, %(shown)s::bigint[], %(weaker)s::bigint[], %(confidence)s,
        %(needs_detail)s, %(by)s, %(filtered)s, %(articles)s::uuid[])
ON CONFLICT (aberto, por, (cliente IS NULL), coalesce(hash_array(clientes), 0)) WHERE aberto IS NOT NULL
DO UPDATE SET cliente = excluded.cliente
RETURNING id

-- name: is_own
-- Whether this key typed that question.
SELECT EXISTS (SELECT FROM servico.pergunta
               WHERE id = %(question)s AND por = %(by)s AND cliente IS NOT DISTINCT FROM %(client)s AND aberto IS NULL)

-- name: shown_again
-- Adds a later answer to its question. The cases of earlier answers stay, after the new ones, since they may have verdicts.
UPDATE servico.pergunta
SET sugeridos = %(shown)s::bigint[] || ARRAY(SELECT n FROM unnest(sugeridos) AS n WHERE n <> ALL (%(shown)s::bigint[])),
    menos_parecidos = ARRAY(SELECT n FROM unnest(%(weaker)s::bigint[] || menos_parecidos) WITH ORDINALITY AS t (n, lugar)
                            WHERE n <> ALL (%(shown)s::bigint[] || sugeridos) GROUP BY n ORDER BY min(lugar)),
    confianca = CASE WHEN %(shown)s::bigint[] = '{}' THEN confianca ELSE %(confidence)s END,
    sem_problema = sem_problema AND %(needs_detail)s, artigos = %(articles)s::uuid[]
WHERE id = %(question)s

-- name: verdicts
-- A question's verdicts on these tickets.
SELECT chamado, ajudou FROM servico.opiniao WHERE pergunta = %(question)s AND chamado = ANY (%(shown)s::bigint[] || %(weaker)s::bigint[])

-- name: give_verdict
-- Changes no row unless the caller's own scope asked the question and was shown the ticket.
INSERT INTO servico.opiniao (pergunta, chamado, ajudou)
SELECT id, %(ticket)s, %(helped)s FROM servico.pergunta
WHERE id = %(question)s AND cliente IS NOT DISTINCT FROM %(client)s
  AND %(ticket)s::bigint = ANY (sugeridos || menos_parecidos)
ON CONFLICT (pergunta, chamado) DO UPDATE SET ajudou = excluded.ajudou, dada_em = now()

-- name: since_last_fit
-- How many verdicts staff have given since the step last fitted the ranker.
SELECT count(*) AS verdicts FROM servico.opiniao o JOIN servico.pergunta p ON p.id = o.pergunta
WHERE p.cliente IS NULL AND dada_em > (SELECT feita_em FROM controle.apuracao WHERE passo = %(step)s)

-- name: judged
-- The latest questions that staff gave verdicts on; one customer must not steer the others' ranking.
-- An open ticket's text is read where it now stands. The weaker cases compete only if one of them helped.
SELECT p.feita_em, p.aberto,
       p.sugeridos || CASE WHEN v.ajudaram && p.menos_parecidos THEN p.menos_parecidos END AS sugeridos,
       v.ajudaram, v.nao_ajudaram,
       left(coalesce(a.titulo, c.titulo, p.titulo), 1000) AS titulo,
       left(coalesce(a.descricao, nullif(c.descricao_original, ''), c.descricao, p.texto), 4000) AS texto
FROM servico.pergunta p
JOIN (SELECT pergunta, coalesce(array_agg(chamado) FILTER (WHERE ajudou), '{}') AS ajudaram,
             coalesce(array_agg(chamado) FILTER (WHERE NOT ajudou), '{}') AS nao_ajudaram
      FROM servico.opiniao GROUP BY 1) AS v ON v.pergunta = p.id
LEFT JOIN pronto.aberto a ON a.chamado = p.aberto
LEFT JOIN limpo.chamado c ON c.id = p.aberto AND c.id IN (SELECT chamado FROM pronto.fio)
WHERE p.cliente IS NULL AND (p.titulo <> '' OR p.texto <> '' OR a.chamado IS NOT NULL OR c.id IS NOT NULL)
ORDER BY p.feita_em DESC LIMIT %(latest)s

-- name: by_week
-- For each week, how many questions were asked, found nothing, were judged and were helped by a suggestion, and
-- how many by a weaker case. A message with no problem in it is no question.
SELECT date_trunc('week', feita_em AT TIME ZONE %(zone)s)::date AS week, count(*) AS questions,
       count(*) FILTER (WHERE sugeridos = '{}') AS nothing_similar, count(v.ajudou) AS judged,
       count(*) FILTER (WHERE v.ajudou) AS helped, count(*) FILTER (WHERE v.menos_parecido) AS weaker_helped
FROM servico.pergunta p,
     LATERAL (SELECT bool_or(ajudou) FILTER (WHERE chamado = ANY (sugeridos)) AS ajudou,
                     bool_or(ajudou) FILTER (WHERE chamado = ANY (menos_parecidos)) AS menos_parecido
              FROM servico.opiniao WHERE pergunta = p.id) AS v
WHERE feita_em >= %(since)s AND NOT sem_problema GROUP BY 1 ORDER BY 1

-- name: by_case
-- The verdicts on the most helpful cases, and on those that most often did not help.
-- A weaker case was not expected to help, so its failing to is no reason to retire it.
SELECT chamado, ajudou, nao_ajudou FROM (
    SELECT *, row_number() OVER (ORDER BY ajudou DESC, chamado) AS util,
           row_number() OVER (ORDER BY nao_ajudou - ajudou DESC, chamado) AS inutil
    FROM (SELECT chamado, count(*) FILTER (WHERE ajudou) AS ajudou, count(*) FILTER (WHERE NOT ajudou) AS nao_ajudou
          FROM servico.opiniao o JOIN servico.pergunta p ON p.id = o.pergunta
          WHERE dada_em >= %(since)s AND (ajudou OR chamado = ANY (sugeridos)) GROUP BY 1) AS contagem
) AS casos WHERE least(util, inutil) <= %(limit)s

-- name: retired
-- The retired cases, with who retired each and when.
SELECT chamado, por, desde FROM servico.aposentado ORDER BY desde DESC
