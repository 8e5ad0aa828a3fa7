-- name: contacts
SELECT id, telefone_pleno, usuario FROM servico.whatsapp_contato

-- name: mappings
SELECT endereco AS address, cliente AS customer, desde AS since FROM servico.whatsapp_remetente

-- name: conversations
SELECT nome FROM servico.whatsapp_conversa WHERE contato = ANY (%(contacts)s) ORDER BY 1

-- name: contacts_of_customers
SELECT contato FROM servico.whatsapp_cliente WHERE cliente = ANY (%(customers)s)

-- name: drop_conversations
-- With their turns, their new cases and the events that wait to announce those.
WITH casos AS (DELETE FROM servico.caso_novo WHERE conversa = ANY (%(names)s) RETURNING id::text),
     eventos AS (DELETE FROM servico.entrega WHERE assunto IN (TABLE casos) AND proxima_em IS NOT NULL)
DELETE FROM servico.conversa WHERE nome = ANY (%(names)s)

-- name: drop_replies
DELETE FROM servico.whatsapp_saida WHERE id = ANY (%(replies)s)

-- name: drop_contacts
DELETE FROM servico.whatsapp_contato WHERE id = ANY (%(contacts)s)

-- name: drop_mappings
DELETE FROM servico.whatsapp_remetente WHERE endereco = ANY (%(addresses)s) OR cliente = ANY (%(customers)s)

-- name: replies
-- Each queued reply, and whether its conversation was offered one of these tickets.
SELECT id, resposta, EXISTS (
    SELECT FROM servico.whatsapp_conversa v JOIN servico.conversa c USING (nome) JOIN servico.turno t ON t.conversa = c.id,
                unnest(%(tickets)s::bigint[]) AS chamado
    WHERE v.contato = s.contato AND t.resposta @> to_jsonb(chamado)
) FROM servico.whatsapp_saida s WHERE situacao = 'waiting'

-- name: silence_the_backup
-- What waited in a backup has probably been answered since, and its conversations have gone on.
DELETE FROM servico.whatsapp_saida;
DELETE FROM servico.whatsapp_entrada;
DELETE FROM servico.whatsapp_devida;
UPDATE servico.whatsapp_conversa SET atual = false

-- name: carry_forward
-- Takes from the replaced base all but its queued replies, which its sender may have had in hand.
-- Contacts are numbered anew, since two copies of a base may have given one number to different people.
LOCK antes_servico.whatsapp_contato, antes_servico.whatsapp_remetente, antes_servico.whatsapp_conversa,
     antes_servico.whatsapp_visto, antes_servico.whatsapp_entrada, antes_servico.whatsapp_devida IN SHARE MODE;
DELETE FROM servico.whatsapp_remetente;
INSERT INTO servico.whatsapp_remetente TABLE antes_servico.whatsapp_remetente;
INSERT INTO servico.whatsapp_visto TABLE antes_servico.whatsapp_visto ON CONFLICT DO NOTHING;
INSERT INTO servico.whatsapp_contato (telefone, usuario, numero, escreveu_em)
SELECT telefone, usuario, numero, escreveu_em FROM antes_servico.whatsapp_contato ON CONFLICT DO NOTHING;
CREATE TEMPORARY TABLE par ON COMMIT DROP AS
SELECT a.id AS antigo, coalesce(t.id, u.id) AS novo
FROM antes_servico.whatsapp_contato a LEFT JOIN servico.whatsapp_contato t ON t.telefone = a.telefone
LEFT JOIN servico.whatsapp_contato u ON u.usuario = a.usuario;
UPDATE servico.whatsapp_contato c SET (numero, escreveu_em, respondido_em) = (a.numero, a.escreveu_em, a.respondido_em)
FROM par JOIN antes_servico.whatsapp_contato a ON a.id = antigo WHERE c.id = novo AND a.escreveu_em >= c.escreveu_em;
INSERT INTO servico.whatsapp_conversa
SELECT nome, novo, cliente, atual AND count(*) FILTER (WHERE atual) OVER (PARTITION BY novo) = 1
FROM antes_servico.whatsapp_conversa JOIN par ON antigo = contato
ON CONFLICT (nome) DO UPDATE SET contato = excluded.contato, atual = excluded.atual;
INSERT INTO servico.whatsapp_devida TABLE antes_servico.whatsapp_devida;
INSERT INTO servico.whatsapp_entrada (contato, resumo, escrita_em, recebida_em, selada, comecada)
SELECT novo, resumo, escrita_em, recebida_em, selada, comecada
FROM antes_servico.whatsapp_entrada JOIN par ON antigo = contato ORDER BY id
