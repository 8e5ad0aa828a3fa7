-- name: wanted
-- The embedders that the operator wants, the chosen ones first, and of those the history model.
SELECT especificacao, modelo, escolhido, guardado FROM controle.vetorizador ORDER BY NOT escolhido, especificacao

-- name: pretrained_is_due
-- Its vectors take a while, so it waits until search has a model. A failed fetch is tried again after a day.
SELECT EXISTS (SELECT FROM controle.vetorizador
               WHERE especificacao = 'pretrained' AND coalesce(falhou_em < now() - interval '1 day', modelo IS NULL))
   AND EXISTS (SELECT FROM controle.apuracao WHERE passo = 'vetor/indice')

-- name: pretrained_is_coming
-- Whether it is wanted and has yet to be tried.
SELECT EXISTS (SELECT FROM controle.vetorizador
               WHERE especificacao = 'pretrained' AND coalesce(falhou_em < now() - interval '1 day', modelo IS NULL))

-- name: lacks_model
-- Whether some other wanted embedder has no model yet.
SELECT EXISTS (SELECT FROM controle.vetorizador WHERE modelo IS NULL AND especificacao <> 'pretrained')

-- name: fetch_failed
UPDATE controle.vetorizador SET falhou_em = now(), falha = %(message)s WHERE especificacao = 'pretrained'

-- name: fetch_failure
SELECT falha FROM controle.vetorizador WHERE falha IS NOT NULL

-- name: fetch_again
-- Makes the fetch due at once, if it failed or this machine lacks the files.
UPDATE controle.vetorizador SET falhou_em = '-infinity'
WHERE especificacao = 'pretrained' AND (falhou_em IS NOT NULL OR (modelo IS NOT NULL AND NOT %(is_fetched)s))

-- name: model_of
-- The model that has been made for an embedder.
SELECT m.nome, m.especificacao, m.destino, m.dimensoes, m.ativo, m.ordenador
FROM pronto.modelo m JOIN controle.vetorizador w ON w.modelo = m.nome WHERE w.especificacao = %(spec)s

-- name: unchoose
UPDATE controle.vetorizador SET escolhido = false

-- name: unkeep
-- Stops keeping an embedder beside the chosen one.
UPDATE controle.vetorizador SET guardado = false WHERE especificacao = %(spec)s

-- name: want
-- Records an embedder as chosen, or as kept beside the chosen one.
INSERT INTO controle.vetorizador AS v (especificacao, escolhido, guardado) VALUES (%(spec)s, %(chosen)s, NOT %(chosen)s)
ON CONFLICT (especificacao) DO UPDATE
SET escolhido = v.escolhido OR excluded.escolhido, guardado = v.guardado OR excluded.guardado

-- name: forget_unwanted
DELETE FROM controle.vetorizador WHERE NOT escolhido AND NOT guardado

-- name: drop_unwanted_models
-- The active model stays until its successor takes over.
DELETE FROM pronto.modelo m WHERE NOT ativo AND NOT EXISTS (SELECT FROM controle.vetorizador WHERE modelo = m.nome)

-- name: add_model
INSERT INTO pronto.modelo (nome, especificacao, destino, dimensoes, forma)
VALUES (%(name)s, %(spec)s, %(destination)s, %(dimensions)s, %(form)s)
ON CONFLICT (nome) DO NOTHING

-- name: delete_weights
DELETE FROM servico.peso WHERE modelo = %(name)s

-- name: assign_model
-- Records which model serves an embedder.
UPDATE controle.vetorizador SET modelo = %(name)s, falhou_em = NULL, falha = NULL WHERE especificacao = %(spec)s

-- name: training_sample
-- Ordering by a hash draws the same sample from the same history. The tickets that teach the ranker stay
-- out, or their cosines would look better than a new question's; in a small history their words count for more.
WITH pergunta AS (
    SELECT chamado FROM limpo.pergunta WHERE (SELECT chamados FROM pronto.acervo) >= 2000
    ORDER BY aberto_em DESC, chamado DESC LIMIT least(1000, (SELECT chamados / 10 FROM pronto.acervo))
)
SELECT left(titulo, 300) AS titulo, left(texto, %(characters)s) AS texto
FROM pronto.fio
WHERE chamado IN (SELECT chamado FROM pronto.fio WHERE chamado NOT IN (SELECT chamado FROM pergunta)
                  ORDER BY md5(chamado::text) LIMIT %(tickets)s)
ORDER BY chamado

-- name: text_to_embed
-- Chunks are cut at a line or a sentence, so they are about nine tenths full.
SELECT coalesce(sum(trechos), 0)::bigint AS chunks, coalesce(sum(corpo + trechos * titulo), 0)::bigint AS characters
FROM (SELECT least(length(titulo), 200) AS titulo,
             CASE WHEN %(whole)s THEN least(length(texto), %(size)s) ELSE length(texto) END AS corpo
      FROM pronto.fio f
      WHERE NOT EXISTS (SELECT FROM pronto.vetor v JOIN controle.vetorizador w USING (modelo)
                        WHERE v.chamado = f.chamado AND w.especificacao = %(spec)s)) AS t,
     LATERAL (SELECT CASE WHEN %(whole)s THEN 1 ELSE 1 + floor(corpo / (0.9 * (%(size)s - titulo))) END AS trechos) AS n

-- name: listing
-- What `kb models` shows.
SELECT coalesce(m.especificacao, w.especificacao) AS embedder, m.nome AS model, m.dimensoes AS dimensions,
       CASE WHEN w.falha IS NOT NULL THEN 'could not be fetched' WHEN m.ativo THEN 'in use'
            WHEN w.escolhido THEN 'being built' ELSE 'kept beside' END AS state,
       (SELECT count(*) FROM pronto.vetor WHERE modelo = m.nome) AS vectors
FROM pronto.modelo m FULL JOIN controle.vetorizador w ON w.modelo = m.nome
ORDER BY m.ativo IS NOT TRUE, 1
