-- name: drop_changed
-- Inside the pass over the source: whatever closed, changed or left goes at once, with its stored answers.
WITH fora AS (
    DELETE FROM controle.aberto a USING lido
    WHERE lido.id = a.id AND (lido.resumo_aberto IS NULL OR lido.aberto IS NOT NULL) RETURNING a.id
), resumos AS (
    DELETE FROM controle.identificador WHERE chamado IN (SELECT id FROM fora)
), suspeitas AS (
    -- A ticket that only changed or closed is audited again, which keeps the release of a text that is the same.
    DELETE FROM controle.suspeita s USING fora JOIN lido USING (id)
    WHERE s.chamado = fora.id AND lido.aberto IS NULL AND lido.chamado IS NULL
), ficha AS (
    DELETE FROM limpo.ficha WHERE id IN (SELECT id FROM fora)
)
DELETE FROM limpo.textos WHERE chamado IN (SELECT id FROM fora)

-- name: extract_changed
-- Inside the pass over the source: stores the open tickets that are new or changed.
INSERT INTO controle.aberto (id, resumo, aberto_em) SELECT id, resumo_aberto, aberto_em FROM lido WHERE aberto IS NOT NULL;
INSERT INTO bruto.aberto
SELECT linha.* FROM lido, jsonb_populate_record(NULL::bruto.aberto, aberto) AS linha WHERE aberto IS NOT NULL;
INSERT INTO limpo.ficha SELECT id, aberto_em, aberto_em, aberto ->> 'cliente', '[]' FROM lido WHERE aberto IS NOT NULL

-- name: due
-- The open tickets not yet cleaned under these rules, newest first.
SELECT id FROM controle.aberto WHERE regras IS DISTINCT FROM %(rules)s ORDER BY aberto_em DESC, id DESC

-- name: withdraw
-- Stops serving open tickets, and makes them due for cleaning.
WITH pronto AS (DELETE FROM pronto.aberto WHERE chamado = ANY (%(ids)s))
UPDATE controle.aberto SET servido = false, regras = NULL, sugerido_em = NULL WHERE id = ANY (%(ids)s)

-- name: publish
INSERT INTO pronto.aberto
SELECT id, cliente, %(chave)s, aberto_em, %(natureza)s, %(assunto)s, %(modulo)s, %(versao)s, %(titulo)s, %(descricao)s,
       %(sensitive)s
FROM limpo.ficha WHERE id = %(id)s

-- name: record
-- Records the outcome of cleaning one.
UPDATE controle.aberto
SET (regras, execucao, retido, sensivel, servido) = (%(rules)s, %(execution)s, %(held)s, %(sensitive)s, %(served)s)
WHERE id = %(id)s

-- name: totals
SELECT count(*) FILTER (WHERE servido) AS rows, count(retido) AS open_held FROM controle.aberto

-- name: to_suggest
-- The newest open tickets, and whether each one's answer is due. An older one is searched when someone asks for it.
SELECT id, sugerido_em IS NULL AS due FROM controle.aberto WHERE servido ORDER BY aberto_em DESC, id DESC LIMIT 200

-- name: suggest_again
-- Makes due the stored answers that are at least this old.
UPDATE controle.aberto SET sugerido_em = NULL WHERE sugerido_em <= now() - %(age)s

-- name: refresh_due
-- Makes due the answers that an index run left alone while they were recent and, for a new webhook, those never pushed.
UPDATE controle.aberto SET sugerido_em = NULL
WHERE sugerido_em < least(now() - interval '1 hour',
                          (SELECT coalesce(max(fim), '-infinity') FROM controle.execucao WHERE passo = 'vetor/indice'))
   OR (%(pushing)s AND enviado IS NULL AND sugerido_em IS NOT NULL)

-- name: drop_other_answers
DELETE FROM pronto.sugestao WHERE chamado <> ALL (%(ids)s::bigint[])

-- name: one
-- One served open ticket.
SELECT * FROM pronto.aberto WHERE chamado = %(id)s

-- name: newest
SELECT * FROM pronto.aberto WHERE %(client)s::text IS NULL OR cliente = %(client)s
ORDER BY aberto_em DESC, chamado DESC LIMIT %(limit)s OFFSET %(offset)s

-- name: clients
-- Every customer that has an open ticket.
SELECT cliente FROM pronto.aberto WHERE cliente IS NOT NULL GROUP BY cliente ORDER BY pronto.rotulo(cliente), cliente

-- name: save_answer
-- Stores an answer, unless one of its cases has been retired meanwhile.
INSERT INTO pronto.sugestao (chamado, cliente, da_equipe, casos, resposta)
SELECT %(id)s, %(client)s, %(staff)s, %(cases)s::bigint[], %(answer)s
WHERE NOT EXISTS (SELECT FROM servico.aposentado WHERE chamado = ANY (%(cases)s::bigint[]))
ON CONFLICT (chamado, da_equipe) DO UPDATE
SET (calculada_em, casos, resposta) = (now(), excluded.casos, excluded.resposta)

-- name: hold_retirements
-- Keeps a case from being retired while an answer is stored.
LOCK servico.aposentado IN SHARE MODE

-- name: mark_suggested
-- Says whether the webhook has yet to hear of these cases.
UPDATE controle.aberto a SET sugerido_em = now(), enviado = coalesce(%(pushed)s, a.enviado)
FROM controle.aberto antes WHERE a.id = %(id)s AND antes.id = a.id
RETURNING antes.enviado IS DISTINCT FROM a.enviado AS is_news

-- name: answers
-- The number of stored answers.
SELECT count(*) AS rows FROM pronto.sugestao
