-- name: unserved
-- The tickets in scope that search cannot return, which may be neither question nor answer.
SELECT id FROM controle.chamado WHERE fora IS NULL AND (etapa < 'publicado' OR NOT servido)

-- name: retired
SELECT chamado FROM servico.aposentado

-- name: pairs
-- The latest questions of the answer key, each with the served tickets that it cites.
SELECT p.chamado, p.aberto_em, servidas AS respostas, left(q.titulo, 1000) AS titulo,
       left(q.descricao_original, %(characters)s) AS original, left(q.descricao, %(characters)s) AS oficial
FROM limpo.pergunta p
JOIN limpo.chamado q ON q.id = p.chamado,
LATERAL (SELECT ARRAY(SELECT r FROM unnest(p.respostas) AS r WHERE r <> ALL (%(unserved)s::bigint[])) AS servidas) AS s
WHERE p.chamado <> ALL (%(unserved)s::bigint[]) AND servidas <> '{}'
  AND p.aberto_em > coalesce(%(after)s::timestamptz, '-infinity')
ORDER BY p.aberto_em DESC, p.chamado DESC
LIMIT %(latest)s

-- name: keys
-- Every ticket key, so that a citation by key can be taken out of a question.
SELECT upper(chave) AS key FROM limpo.chamado WHERE chave IS NOT NULL

-- name: citation_ages
-- Days from the closing of the cited ticket to the opening of the one that cites it.
SELECT count(*) AS citations, max(p.aberto_em) AS latest,
       percentile_disc(ARRAY[0.5, 0.9, 0.95, 0.99])
           WITHIN GROUP (ORDER BY ceil(extract(epoch FROM p.aberto_em - a.fechado_em) / 86400)::integer) AS days
FROM limpo.pergunta p JOIN limpo.chamado a ON a.id = ANY (p.respostas)

-- name: stored_models
SELECT nome, especificacao, destino, dimensoes, ativo, ordenador FROM pronto.modelo ORDER BY NOT ativo, especificacao, nome

-- name: last_ranks
-- Where the right ticket came for each question, and whether what was shown was right, in the last check that passed.
SELECT pergunta, posicao, acertou FROM controle.avaliacao

-- name: forget_ranks
DELETE FROM controle.avaliacao

-- name: recent_pass
-- The last measurement, if it passed and nothing has been fitted since. It serves the sensor for an hour, and a
-- load for a day, or until 2 tickets in 100 have changed: the check's few questions could not tell less.
-- A check that follows no change was asked for, and is run.
SELECT contagens
FROM (SELECT * FROM controle.execucao
      WHERE passo = %(step)s AND contagens ? 'regressed' AND NOT contagens ? 'reused' ORDER BY id DESC LIMIT 1) AS ultima
WHERE contagens -> 'regressed' = '0' AND inicio > (SELECT max(feita_em) FROM controle.apuracao)
  AND CASE WHEN %(by_sensor)s THEN inicio > now() - interval '1 hour'
           WHEN %(has_file)s OR contagens ->> 'key' = 'file' OR inicio < now() - interval '1 day' THEN false
           ELSE (SELECT count(*) FILTER (WHERE indexado_em > ultima.inicio) < 0.02 * count(*)
                        AND max(indexado_em) > (SELECT max(fim) FROM controle.execucao WHERE passo = %(step)s)
                 FROM controle.chamado WHERE servido) END

-- name: shown_since_last_fit
-- The last measurement of what is shown, if nothing has been fitted since.
SELECT contagens -> 'shown' AS shown FROM controle.execucao
WHERE passo = %(step)s AND contagens ? 'shown' AND inicio > (SELECT max(feita_em) FROM controle.apuracao)
ORDER BY id DESC LIMIT 1

-- name: served
SELECT chamados FROM pronto.acervo

-- name: complaints
-- Ordering by a hash draws the same sample from the same history. What the gate kept from an API is left out.
SELECT chamado, aberto_em, left(c.titulo, 1000) AS titulo, left(pronto.queixa(conversa, falas), %(characters)s) AS queixa
FROM (SELECT chamado, aberto_em FROM pronto.fio ORDER BY md5(chamado::text) LIMIT %(count)s) AS amostra
JOIN pronto.caso c USING (chamado)
WHERE NOT EXISTS (SELECT FROM pronto.modelo m
                  WHERE destino IS NOT NULL AND NOT EXISTS (
                      SELECT FROM pronto.vetor v WHERE v.chamado = c.chamado AND v.modelo = m.nome AND ordem = 0))
ORDER BY chamado

-- name: latest_solutions
-- The solutions of the tickets that were closed last.
SELECT chamado, f.aberto_em, f.fechado_em, left(c.solucao, %(characters)s) AS solucao
FROM pronto.fio f JOIN pronto.caso c USING (chamado)
WHERE c.solucao <> ''
ORDER BY f.fechado_em DESC, chamado DESC
LIMIT %(latest)s

-- name: as_they_arrived
-- These tickets' complaints in the customer's own words, oldest first.
SELECT id, aberto_em, left(titulo, 1000) AS titulo,
       left(coalesce(nullif(descricao_original, ''), descricao), %(characters)s) AS queixa
FROM limpo.chamado WHERE id = ANY (%(ids)s::bigint[]) ORDER BY aberto_em, id

-- name: ids_of_keys
SELECT upper(chave) AS key, id FROM limpo.chamado WHERE upper(chave) = ANY (%(keys)s::text[])

-- name: known_tickets
-- Those of these tickets that a load has read, and whether each is in scope.
SELECT id, fora IS NULL AS in_scope FROM controle.chamado WHERE id = ANY (%(ids)s::bigint[])
