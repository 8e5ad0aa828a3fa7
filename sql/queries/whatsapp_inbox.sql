-- name: first_seen
-- Changes no row for a repeat.
INSERT INTO servico.whatsapp_visto (resumo) VALUES (%(digest)s) ON CONFLICT DO NOTHING

-- name: add_contact
INSERT INTO servico.whatsapp_contato (telefone, usuario, numero, escreveu_em)
VALUES (%(phone)s, %(user)s, %(number)s, least(%(written_at)s, now())) ON CONFLICT DO NOTHING

-- name: contacts
-- The contacts that have this phone or this user id, and whether the other of the two has changed.
SELECT id, coalesce(telefone <> %(phone)s OR usuario <> %(user)s, false) AS has_changed
FROM servico.whatsapp_contato WHERE telefone = %(phone)s OR usuario = %(user)s ORDER BY id FOR NO KEY UPDATE

-- name: end_conversations
-- It waits for a reply that is being queued, so `drop_replies` after it finds them all.
UPDATE servico.whatsapp_conversa SET atual = false WHERE contato = ANY (%(contacts)s) AND atual

-- name: drop_replies
DELETE FROM servico.whatsapp_saida WHERE contato = ANY (%(contacts)s)

-- name: move_to_contact
WITH conversas AS (UPDATE servico.whatsapp_conversa SET contato = %(contact)s WHERE contato = %(twin)s)
UPDATE servico.whatsapp_entrada SET contato = %(contact)s WHERE contato = %(twin)s

-- name: drop_contact
DELETE FROM servico.whatsapp_contato WHERE id = %(twin)s

-- name: count_message
-- Gives how many messages the contact wrote in this one's minute. A backlog that arrives at once is no flood.
UPDATE servico.whatsapp_contato
SET telefone = coalesce(%(phone)s, telefone), usuario = coalesce(%(user)s, usuario),
    numero = CASE WHEN %(written_at)s >= escreveu_em THEN %(number)s ELSE numero END,
    escreveu_em = greatest(escreveu_em, least(%(written_at)s, now())),
    no_minuto = CASE WHEN minuto = date_trunc('minute', %(written_at)s) THEN no_minuto + 1 ELSE 1 END,
    minuto = date_trunc('minute', %(written_at)s)
WHERE id = %(contact)s RETURNING no_minuto

-- name: add_message
INSERT INTO servico.whatsapp_entrada (contato, resumo, escrita_em, selada)
VALUES (%(contact)s, %(digest)s, %(written_at)s, %(sealed)s)

-- name: due
-- The contacts who have a message to be taken, a late reply or a ticket's number to be told. The longest wait is first.
SELECT contato FROM (
    SELECT contato, recebida_em AS desde FROM (
        SELECT DISTINCT ON (contato) * FROM servico.whatsapp_entrada ORDER BY contato, NOT comecada, escrita_em, id
    ) AS primeiras WHERE proxima_em <= now()
    UNION ALL
    SELECT contato, now() FROM servico.whatsapp_devida d JOIN servico.whatsapp_conversa v ON v.nome = d.conversa
    WHERE atual AND NOT EXISTS (SELECT FROM servico.conversa c JOIN servico.turno t ON t.conversa = c.id
                                WHERE c.nome = v.nome AND t.chave = d.chave AND situacao = 'model_pending')
    UNION ALL
    SELECT contato, now()
    FROM servico.caso_novo n JOIN servico.whatsapp_conversa v ON v.nome = n.conversa JOIN servico.conversa c USING (nome)
    WHERE a_avisar AND atual AND NOT c.estado @> '{"stopped": true}'
      AND (numero IS NOT NULL OR NOT EXISTS (
          SELECT FROM servico.entrega WHERE tipo = %(kind)s AND assunto = n.id::text AND proxima_em IS NOT NULL))
) AS devidos GROUP BY contato ORDER BY min(desde), contato

-- name: next_message
-- The contact's earliest message, unless it must wait. One that has been begun is finished first.
SELECT e.id, resumo AS digest, selada AS sealed, e.falhas AS faults,
       coalesce(respondido_em > least(escrita_em, recebida_em) OR ultima.situacao <> 'sent', false) AS waited,
       coalesce(ultima.situacao = 'waiting' OR ultima.situacao = 'sent' AND respondido_em > least(escrita_em, recebida_em), false)
           AS crossed,
       extract(epoch FROM least(escrita_em, recebida_em) - respondido_em)::float AS seconds_after_reply,
       coalesce(ultima.posta_em > now() - interval '1 day', false) AS was_answered_lately
FROM (SELECT * FROM servico.whatsapp_entrada WHERE contato = %(contact)s ORDER BY NOT comecada, escrita_em, id LIMIT 1) AS e
JOIN servico.whatsapp_contato c ON c.id = e.contato
LEFT JOIN LATERAL (SELECT * FROM servico.whatsapp_saida WHERE contato = c.id ORDER BY id DESC LIMIT 1) AS ultima ON true
WHERE e.proxima_em <= now()

-- name: begin_message
UPDATE servico.whatsapp_entrada SET comecada = true WHERE id = %(message)s

-- name: put_off
UPDATE servico.whatsapp_entrada SET proxima_em = now() + %(wait)s, falhas = falhas + %(faults)s
WHERE id = %(message)s

-- name: drop_message
DELETE FROM servico.whatsapp_entrada WHERE id = %(message)s

-- name: conversation
-- The contact's present conversation, if it has one, and the customer that it is mapped to now.
SELECT nome AS name, v.cliente AS client, coalesce(m.cliente, %(unknown)s) AS mapped_to
FROM servico.whatsapp_cliente m LEFT JOIN servico.whatsapp_conversa v ON v.contato = m.contato AND atual
WHERE m.contato = %(contact)s

-- name: add_conversation
INSERT INTO servico.whatsapp_conversa (nome, contato, cliente) VALUES (%(name)s, %(contact)s, %(client)s)

-- name: hold_conversation
-- Gives a row while the conversation is the present one, and keeps it so until the transaction ends.
SELECT true FROM servico.whatsapp_conversa WHERE nome = %(name)s AND atual FOR SHARE

-- name: owe
INSERT INTO servico.whatsapp_devida VALUES (%(name)s, %(key)s)

-- name: take_owed
-- Gives the keys of the owed turns that are no longer pending, in order. The caller's transaction must tell them.
WITH pagas AS (
    DELETE FROM servico.whatsapp_devida d
    WHERE conversa = %(name)s AND NOT EXISTS (SELECT FROM servico.conversa c JOIN servico.turno t ON t.conversa = c.id
                                              WHERE nome = %(name)s AND t.chave = d.chave AND situacao = 'model_pending')
    RETURNING chave
)
SELECT chave FROM pagas JOIN servico.turno t USING (chave) JOIN servico.conversa c ON c.id = t.conversa
WHERE nome = %(name)s AND situacao <> 'cancelled' ORDER BY ordem

-- name: queue_reply
INSERT INTO servico.whatsapp_saida (contato, resposta, opcoes) VALUES (%(contact)s, %(reply)s, %(options)s)
