-- name: mapped
-- The customer of each of these senders that has one.
SELECT endereco, cliente FROM servico.whatsapp_remetente WHERE endereco = ANY (%(addresses)s)

-- name: map
INSERT INTO servico.whatsapp_remetente (endereco, cliente) SELECT * FROM unnest(%(addresses)s::text[], %(clients)s::text[])
ON CONFLICT (endereco) DO UPDATE SET cliente = excluded.cliente, desde = now()

-- name: unmap
DELETE FROM servico.whatsapp_remetente WHERE endereco = ANY (%(addresses)s) OR cliente = %(client)s RETURNING cliente

-- name: moved
-- The contacts whose present conversation is not their customer's.
SELECT contato FROM servico.whatsapp_conversa v JOIN servico.whatsapp_cliente m USING (contato)
WHERE atual AND v.cliente <> coalesce(m.cliente, %(unknown)s)

-- name: listing
-- The mapped senders, and those who wrote and are not.
SELECT * FROM (
    SELECT endereco AS sender, cliente AS client, greatest(t.escreveu_em, u.escreveu_em) AS wrote_at
    FROM servico.whatsapp_remetente
    LEFT JOIN (SELECT telefone_pleno AS endereco, max(escreveu_em) AS escreveu_em FROM servico.whatsapp_contato GROUP BY 1) AS t
        USING (endereco)
    LEFT JOIN servico.whatsapp_contato u ON usuario = endereco
    UNION ALL
    SELECT coalesce(telefone_pleno, usuario), NULL, escreveu_em
    FROM servico.whatsapp_contato JOIN servico.whatsapp_cliente ON contato = id WHERE cliente IS NULL
) AS todos
WHERE (%(client)s::text IS NULL OR client = %(client)s) AND (client IS NULL OR NOT %(unknown)s)
ORDER BY client, wrote_at DESC NULLS LAST, sender

-- name: figures
SELECT (SELECT count(*) FROM servico.whatsapp_remetente) AS senders_mapped,
       (SELECT count(*) FROM servico.whatsapp_cliente WHERE cliente IS NULL) AS senders_unknown,
       (SELECT count(*) FROM servico.whatsapp_visto WHERE visto_em > now() - interval '1 day') AS messages_in_a_day,
       count(*) AS messages_waiting,
       coalesce(extract(epoch FROM now() - min(recebida_em)), 0)::bigint AS oldest_message_seconds
FROM servico.whatsapp_entrada

-- name: addresses
-- The phone or the user id behind each of these conversations that came by WhatsApp.
SELECT conversa, endereco FROM servico.whatsapp_da_conversa WHERE conversa = ANY (%(names)s)
