-- name: find
-- The id of a customer's conversation, by the name that its caller chose.
SELECT id FROM servico.conversa WHERE nome = %(name)s AND cliente = %(client)s

-- name: begin
-- Makes a conversation, unless any customer already has one of that name.
-- So another customer's id is refused, and does not quietly get a second conversation.
INSERT INTO servico.conversa (nome, cliente, estado) VALUES (%(name)s, %(client)s, %(state)s) ON CONFLICT DO NOTHING

-- name: state
SELECT estado FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s

-- name: lock_state
SELECT estado FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s FOR NO KEY UPDATE

-- name: save_state
UPDATE servico.conversa SET estado = %(state)s, mexida_em = now() WHERE id = %(conversation)s AND cliente = %(client)s

-- name: turns
-- A conversation's turns, newest first. A null key, status or limit leaves that condition out.
SELECT chave AS key, resumo AS digest, now() - recebido_em AS age, texto AS text, rota AS route, motivo AS reason,
       coalesce(via, '') AS via, situacao AS status, resposta AS reply, opcoes AS options,
       defeitos AS faults, proxima_em <= now() AS is_due, falha AS failure
FROM servico.turno
WHERE conversa = %(conversation)s AND cliente = %(client)s
  AND (%(key)s::bytea IS NULL OR chave = %(key)s) AND (%(status)s::text IS NULL OR situacao = %(status)s)
ORDER BY ordem DESC LIMIT %(most)s

-- name: texts_before
-- What the customer last wrote in its own words, newest first. For a key that is sent again, it is before the stored turn.
SELECT texto FROM servico.turno
WHERE conversa = %(conversation)s AND cliente = %(client)s AND texto <> ''
  AND split_part(motivo, ':', 1) NOT IN ('offered_choice', 'edge_token', 'command')
  AND ordem < ALL (SELECT ordem FROM servico.turno WHERE conversa = %(conversation)s AND chave = %(key)s)
ORDER BY ordem DESC LIMIT %(most)s

-- name: forms
-- The fields of a conversation's new cases.
SELECT n.id, campos FROM servico.conversa c JOIN servico.caso_novo n ON (n.conversa, n.cliente) = (c.nome, c.cliente)
WHERE c.id = %(conversation)s AND c.cliente = %(client)s

-- name: rewrite_turn
UPDATE servico.turno SET texto = %(text)s, resposta = %(reply)s, resumo = %(digest)s
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: queued
-- A conversation's replies that have yet to leave by WhatsApp.
SELECT s.id, resposta FROM servico.conversa c JOIN servico.whatsapp_conversa USING (nome, cliente)
JOIN servico.whatsapp_saida s USING (contato)
WHERE c.id = %(conversation)s AND cliente = %(client)s AND situacao = 'waiting'

-- name: rewrite_queued
UPDATE servico.whatsapp_saida SET resposta = %(reply)s WHERE id = %(id)s AND situacao = 'waiting'

-- name: rewrite_case
UPDATE servico.caso_novo SET campos = %(fields)s WHERE id = %(id)s AND cliente = %(client)s

-- name: add_turn
INSERT INTO servico.turno (conversa, cliente, chave, resumo, texto, referencia, rota, motivo, via, situacao, resposta,
                           opcoes, desfecho)
VALUES (%(conversation)s, %(client)s, %(key)s, %(digest)s, %(text)s, %(reference)s, %(route)s, %(reason)s, %(via)s,
        %(status)s, %(reply)s, %(options)s, %(outcome)s)

-- name: finish
-- Stores the reply to a pending turn, and adds a note to its reason.
UPDATE servico.turno
SET situacao = %(status)s, resposta = %(reply)s, opcoes = %(options)s, motivo = concat_ws('; ', motivo, nullif(%(note)s, ''))
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: cancel_pending
UPDATE servico.turno SET situacao = 'cancelled', resposta = %(reply)s, motivo = motivo || '; cancelled by an opt-out'
WHERE conversa = %(conversation)s AND cliente = %(client)s AND situacao = 'model_pending'

-- name: note_attempt
-- Counts an attempt to read a turn, and sets the time of the next one.
UPDATE servico.turno SET tentativas = tentativas + 1, proxima_em = now() + %(wait)s
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: note_failure
-- The wait starts anew, or a model that hangs would keep the conversation's other turns out for good.
UPDATE servico.turno SET falha = %(failure)s, defeitos = defeitos + %(faults)s, proxima_em = now() + %(wait)s
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: due
-- The conversations whose first pending turn has been due for that long. Their other turns wait behind it.
SELECT conversa, cliente FROM (
    SELECT DISTINCT ON (conversa) conversa, cliente, proxima_em FROM servico.turno
    WHERE situacao = 'model_pending' ORDER BY conversa, ordem
) AS primeiros WHERE %(all)s OR proxima_em <= now() - %(late)s::interval ORDER BY proxima_em

-- name: add_case
-- Stores the new case that a customer confirmed.
INSERT INTO servico.caso_novo (id, cliente, conversa, referencia, campos, propostos, a_avisar, pede_pessoa)
SELECT %(id)s, cliente, nome, %(reference)s, %(fields)s, %(proposed)s::text[], %(as_ticket)s, %(person)s
FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s

-- name: raise_alert
-- A conversation has one unattended alert, which an emergency makes worse. `is_news` is false for a mere repeat.
INSERT INTO servico.alerta AS a (conversa, cliente, tipo) VALUES (%(conversation)s, %(client)s, %(kind)s)
ON CONFLICT (conversa) WHERE atendido_em IS NULL DO UPDATE
SET pedido_em = now(), pedidos = a.pedidos + 1, tipo = CASE WHEN excluded.tipo = 'emergency' THEN 'emergency' ELSE a.tipo END
RETURNING id,
          pedidos = 1 OR tipo <> (SELECT tipo FROM servico.alerta antes WHERE antes.id = a.id) AS is_news,
          (SELECT count(*) + 1 FROM servico.alerta
           WHERE (cliente, tipo) = (a.cliente, a.tipo) AND atendido_em IS NULL AND aberto_em > now() - interval '1 hour') AS recent

-- name: opens_tickets
-- Whether a case that is confirmed now becomes a ticket. The demo's never does.
SELECT EXISTS (SELECT FROM servico.escrita WHERE tipo = 'tickets' AND parada IS NULL)
       AND NOT EXISTS (SELECT FROM servico.base WHERE demonstracao)

-- name: cases
-- A conversation's new cases, oldest first, with how far the ticket of each has come.
SELECT n.id, numero AS number, is_opening, a_avisar AND NOT is_opening AS is_untold
FROM servico.conversa c JOIN servico.caso_novo n ON (n.conversa, n.cliente) = (c.nome, c.cliente),
     LATERAL (SELECT numero IS NULL AND EXISTS (
         SELECT FROM servico.entrega WHERE tipo = %(kind)s AND assunto = n.id::text AND proxima_em IS NOT NULL
     )) AS abertura (is_opening)
WHERE c.id = %(conversation)s AND c.cliente = %(client)s ORDER BY confirmado_em

-- name: take_news
-- Marks as told the cases that have got their number, or will get none.
WITH avisados AS (
    UPDATE servico.caso_novo n SET a_avisar = false FROM servico.conversa c
    WHERE c.id = %(conversation)s AND c.cliente = %(client)s AND (n.conversa, n.cliente) = (c.nome, c.cliente) AND a_avisar
      AND (numero IS NOT NULL OR NOT EXISTS (
          SELECT FROM servico.entrega WHERE tipo = %(kind)s AND assunto = n.id::text AND proxima_em IS NOT NULL))
    RETURNING n.id, numero, confirmado_em
)
SELECT id, numero FROM avisados ORDER BY confirmado_em

-- name: add_verdict
-- Stores a customer's verdicts beside the agents', without the question's text.
WITH pergunta AS (
    INSERT INTO servico.pergunta (id, cliente, titulo, texto, sugeridos, confianca)
    VALUES (%(id)s, %(client)s, '', '', %(shown)s::bigint[], %(confidence)s) RETURNING id
)
INSERT INTO servico.opiniao (pergunta, chamado, ajudou)
SELECT id, chamado, ajudou FROM pergunta, unnest(%(tickets)s::bigint[], %(helped)s::boolean[]) AS v (chamado, ajudou)

-- name: withdraw_verdict
-- Takes back the verdicts of a guess that the customer has undone.
DELETE FROM servico.opiniao WHERE pergunta = (SELECT id FROM servico.pergunta WHERE id = %(id)s AND cliente = %(client)s)

-- name: set_token
-- A token never outlives the key that made it.
UPDATE servico.conversa
SET token = %(digest)s, token_de = %(key)s, mexida_em = now(),
    token_ate = least(now() + %(life)s, (SELECT expira_em FROM servico.credencial WHERE resumo = %(key)s))
WHERE id = %(conversation)s AND cliente = %(client)s RETURNING token_ate

-- name: token_holder
-- The conversation that a page token opens, while the token and the key that made it are in force.
SELECT nome, cliente, coalesce((SELECT nome FROM servico.credencial WHERE resumo = c.token_de), 'chat') AS made_by
FROM servico.conversa c
WHERE token = %(digest)s AND token_ate > now()
  AND (token_de IS NULL OR EXISTS (SELECT FROM servico.credencial WHERE resumo = c.token_de AND revogada_em IS NULL
                                    AND (expira_em IS NULL OR expira_em > now())))

-- name: has_suggestions
-- Whether a customer is offered its own solved cases.
SELECT EXISTS (SELECT FROM servico.autoatendimento WHERE cliente = %(client)s)

-- name: still_offered
-- Those of the tickets that are not retired, or none if the customer's suggestions are off.
SELECT chamado FROM unnest(%(ids)s::bigint[]) AS pedido (chamado)
WHERE EXISTS (SELECT FROM servico.autoatendimento WHERE cliente = %(client)s)
  AND NOT EXISTS (SELECT FROM servico.aposentado a WHERE a.chamado = pedido.chamado)

-- name: known_values
-- The commonest modules and natures among the reader's cases. No graph can know a desk's, and others' would leak.
SELECT name, value FROM (
    SELECT name, value, row_number() OVER (PARTITION BY name ORDER BY count(*) DESC, value) AS lugar
    FROM pronto.fio, LATERAL (VALUES ('module', modulo), ('nature', natureza)) AS campos (name, value)
    WHERE length(value) <= 60 GROUP BY name, value
) AS valores WHERE lugar <= %(most)s ORDER BY name, lugar

-- name: labels
-- The module and nature of each ticket, with its place in the list.
SELECT name, value, place
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, place) JOIN pronto.fio USING (chamado),
     LATERAL (VALUES ('module', modulo), ('nature', natureza)) AS campos (name, value)
WHERE value IS NOT NULL ORDER BY place

-- name: solutions
-- The title and solution of those tickets that are served and have a solution.
SELECT chamado, titulo, solucao FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[]) AND solucao IS NOT NULL
