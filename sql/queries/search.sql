-- name: base_version
-- The version moves with the language, the directory and the erasure list.
SELECT demonstracao, versao FROM servico.base

-- name: customers_people
-- The people whom each customer may know of. The rows without a customer are the whole directory.
SELECT cliente, nome, papel FROM servico.nome WHERE cliente IS NOT NULL ORDER BY nome, papel

-- name: scope
-- Whether the login is staff's, and its customers unless it sees the whole base.
SELECT pronto.login_interno() AS is_staff, CASE WHEN NOT pronto.login_da_equipe() THEN pronto.clientes_do_login() END AS customers

-- name: unfamiliar
-- Each of these words, with its stem, that is neither common nor in one of the caller's tickets.
SELECT * FROM pronto.palavras_estranhas(%(each)s::text[])

-- name: templates
-- The fingerprints of the passages that the base treats as boilerplate.
SELECT impressao FROM servico.padrao

-- name: repeatable_read
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY

-- name: begin_search
-- A search's statements look rows up by key, and planning one under the policies takes longer than running it.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL plan_cache_mode = force_generic_plan

-- name: models
-- The named embedding models, or else the active ones, with the history model last.
SELECT nome, especificacao, destino, dimensoes, ativo, ordenador FROM pronto.modelo
WHERE coalesce(nome = ANY (%(models)s::text[]), ativo) ORDER BY starts_with(especificacao, 'history')

-- name: export_snapshot
SELECT pg_export_snapshot()

-- name: use_snapshot
-- Makes this transaction see what the one that exported the snapshot sees.
SET TRANSACTION SNAPSHOT {}

-- name: terms
-- The question's stems, with those of its title or opening marked.
SELECT pronto.termos(%(title)s, %(opening)s, %(rest)s)::text AS terms

-- name: stems_of_words
SELECT stem, word
FROM unnest(%(each)s::text[]) WITH ORDINALITY AS palavras (word, lugar),
     unnest(tsvector_to_array(pronto.termos('', '', word))) AS stem
ORDER BY lugar

-- name: by_ts_rank
-- The best tickets by PostgreSQL's own ranking of words, with their scores.
SELECT * FROM pronto.buscar_palavra(%(words)s, %(depth)s, %(filters)s)

-- name: word_candidates
-- The ids of the best tickets by the heaviest stems, and of the best recent ones, in no order.
SELECT * FROM pronto.buscar_bm25(ts_delete(%(terms)s, %(unfamiliar)s::text[]), %(depth)s, %(filters)s, %(recent)s, %(since)s)

-- name: stems
SELECT * FROM pronto.pesos_entre(%(terms)s, %(ids)s::bigint[])

-- name: stems_found
-- Marking these stems and keeping the marked ones finds them in each ticket.
SELECT chamado, tamanho, length(tsv) AS radicais,
       ts_filter(setweight(tsv, 'C', %(stems)s::text[]), '{c}')::text AS achados, ts_filter(tsv, '{a}')::text AS do_titulo
FROM pronto.fio WHERE chamado = ANY (%(ids)s::bigint[]) ORDER BY chamado

-- name: by_vectors
-- The closest tickets, with the cosine of their closest chunk.
SELECT * FROM pronto.buscar_vetor(%(model)s, %(vector)s, %(depth)s, %(filters)s, %(exact)s)

-- name: facts
-- What the ranker knows of each candidate, besides its stems. Only links made before the question count.
SELECT f.chamado, f.titulo, f.inicio, f.fechado_em, f.modulo, f.confirmado, citado.citacoes, citado.citacoes_recentes,
       citado.vizinhos || ARRAY(SELECT alvo FROM pronto.ligacao l
                                WHERE l.chamado = f.chamado AND citada_em < %(asked_at)s) AS vizinhos,
       v.cosseno, h.cosseno AS cosseno_do_historico, f.solucao_util
FROM (SELECT chamado, left(titulo, 200) AS titulo, left(texto, %(lead)s) AS inicio, fechado_em, modulo, confirmado, solucao_util
      FROM pronto.fio WHERE chamado = ANY (%(ids)s::bigint[]) OFFSET 0) AS f
LEFT JOIN pronto.cossenos(%(meaning_model)s, %(meaning_vector)s::halfvec, %(ids)s::bigint[]) AS v USING (chamado)
LEFT JOIN pronto.cossenos(%(history_model)s, %(history_vector)s::halfvec, %(ids)s::bigint[]) AS h USING (chamado),
LATERAL (SELECT count(*) AS citacoes, array_agg(l.chamado) AS vizinhos,
                sum(exp(greatest(-50, extract(epoch FROM citada_em - %(asked_at)s)::float8 / (90 * 86400)))) AS citacoes_recentes
         FROM pronto.ligacao l WHERE l.alvo = f.chamado AND citada_em < %(asked_at)s) AS citado
ORDER BY f.chamado

-- name: cases
-- What is shown of these tickets, in the order asked, and the text by which near-duplicates fold.
SELECT c.chamado, c.chave, c.titulo, c.solucao, c.cliente, f.fechado_em, f.nivel, f.solucao_util, c.revisao,
       left(f.titulo, 200) || ' ' || left(pronto.queixa(c.conversa, c.falas), %(compared)s) AS problema,
       CASE WHEN c.revisao <> 'held' AND (c.original ->> 'util')::boolean THEN c.original ->> 'solucao' END AS substituida
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, lugar)
JOIN pronto.caso c USING (chamado)
JOIN pronto.fio f USING (chamado)
ORDER BY lugar

-- name: threads
-- Each ticket's thread, with the place and the hash of its chunk that is closest to the question.
SELECT c.chamado, c.titulo, pronto.citavel(c.conversa, c.falas, c.revisao), perto.ordem, perto.resumo
FROM pronto.caso c
LEFT JOIN LATERAL (
    SELECT ordem, resumo FROM pronto.vetor v
    WHERE v.chamado = c.chamado AND v.modelo = %(model)s
    ORDER BY v.vetor <#> %(vector)s::halfvec, ordem LIMIT 1
) AS perto ON true
WHERE c.chamado = ANY (%(ids)s::bigint[])

-- name: stored_answer
-- The answer that was prepared for an open ticket, in the caller's scope.
SELECT resposta, calculada_em FROM pronto.sugestao WHERE chamado = %(id)s AND da_equipe = pronto.login_da_equipe()

-- name: articles
-- The articles closest to the question, and those that were written from these cases.
SELECT * FROM pronto.buscar_artigos(%(terms)s, %(meaning_model)s, %(meaning_vector)s::halfvec, %(ids)s::bigint[])
