-- name: due
-- The first reply of each contact, if its time has come. A notice that is held stands in nobody's way.
SELECT s.id, s.contato AS contact, c.telefone AS phone, c.usuario AS user_id, c.numero AS number,
       c.escreveu_em AS wrote_at, s.resposta AS text, s.opcoes AS options, s.partes AS parts_sent,
       s.sem_resposta AS unanswered, s.tentativas AS attempts,
       s.janela IS NULL OR s.situacao = 'held' AS is_new,
       CASE WHEN s.situacao = 'waiting' AND s.posta_em <= now() - %(window)s AND c.escreveu_em > s.posta_em THEN 'expired'
            WHEN c.escreveu_em <= now() - %(window)s OR EXISTS (
                SELECT FROM servico.whatsapp_saida o
                WHERE (o.contato, o.janela, o.falha) = (c.id, c.escreveu_em, 'window_closed')
            ) THEN 'window_closed'
       END AS obstacle
FROM servico.whatsapp_saida s JOIN servico.whatsapp_contato c ON c.id = s.contato
WHERE s.proxima_em <= now() AND s.contato <> ALL (%(busy)s::bigint[]) AND s.id IN (
    SELECT min(s.id) FROM servico.whatsapp_saida s JOIN servico.whatsapp_contato c ON c.id = s.contato
    WHERE situacao = 'waiting' OR situacao = 'held' AND c.escreveu_em > s.janela GROUP BY s.contato
)
ORDER BY s.id LIMIT %(most)s

-- name: cleared
-- Keeps the reply as the gate let it out, so that every attempt splits it into the same messages.
UPDATE servico.whatsapp_saida
SET resposta = %(text)s, opcoes = %(options)s, aviso = coalesce(aviso, %(notice)s), janela = %(wrote_at)s,
    posta_em = CASE situacao WHEN 'held' THEN now() ELSE posta_em END, situacao = 'waiting', falha = NULL
WHERE id = %(id)s AND situacao IN ('waiting', 'held')

-- name: calling
-- Counted before the call, so that a crash leaves the same doubt as a call with no answer.
UPDATE servico.whatsapp_saida SET sem_resposta = sem_resposta + 1, janela = %(wrote_at)s
WHERE id = %(id)s AND situacao = 'waiting'

-- name: part_sent
-- A reply with nothing to say has no hash. Gives the reason if Meta has already reported that the message failed.
UPDATE servico.whatsapp_saida
SET partes = partes + 1, resumos = array_remove(resumos || %(hash)s::bigint, NULL), sem_resposta = 0, tentativas = 0,
    falha = NULL, situacao = CASE WHEN %(is_last)s THEN 'sent' ELSE situacao END,
    resposta = CASE WHEN %(is_last)s THEN '' ELSE resposta END,
    opcoes = CASE WHEN %(is_last)s THEN '[]' ELSE opcoes END
WHERE id = %(id)s AND situacao = 'waiting' RETURNING recusas ->> %(hash)s::bigint::text

-- name: put_off
UPDATE servico.whatsapp_saida
SET tentativas = tentativas + 1, proxima_em = now() + %(wait)s, falha = %(reason)s,
    sem_resposta = greatest(sem_resposta - %(answered)s::int, 0)
WHERE id = %(id)s AND situacao IN ('waiting', 'held')

-- name: give_up
-- Ends a reply, and holds its notice until the contact writes later than `janela`. One that expired has been waiting
-- since before the contact's last message, so its notice leaves at once.
UPDATE servico.whatsapp_saida
SET situacao = CASE WHEN coalesce(aviso, %(notice)s) IS NULL THEN 'dropped' ELSE 'held' END,
    resposta = coalesce(aviso, %(notice)s, ''), aviso = coalesce(aviso, %(notice)s), opcoes = '[]',
    falha = %(reason)s, janela = CASE %(reason)s WHEN 'expired' THEN posta_em ELSE coalesce(%(wrote_at)s, janela) END,
    partes = 0, resumos = '{}', sem_resposta = 0, tentativas = 0, proxima_em = now()
WHERE id = %(id)s AND (situacao IN ('waiting', 'sent') OR situacao = 'held' AND janela < %(wrote_at)s)

-- name: failed_early
-- A status may overtake the answer that gives its message's id, so every call under way is told of it.
UPDATE servico.whatsapp_saida SET recusas = recusas || jsonb_build_object(%(hash)s::bigint, %(reason)s::text)
WHERE id IN (SELECT id FROM servico.whatsapp_saida WHERE situacao = 'waiting' AND sem_resposta > 0 ORDER BY id FOR UPDATE)

-- name: reply_of
SELECT id FROM servico.whatsapp_saida WHERE resumos @> ARRAY[%(hash)s::bigint]

-- name: delivered
UPDATE servico.whatsapp_saida
SET resumos = array_remove(resumos, %(hash)s::bigint),
    aviso = CASE WHEN situacao <> 'sent' OR cardinality(resumos) > 1 THEN aviso END
WHERE resumos @> ARRAY[%(hash)s::bigint]

-- name: try_all_now
UPDATE servico.whatsapp_saida SET proxima_em = now() WHERE situacao = 'waiting' AND proxima_em > now()

-- name: forget_old
-- Meta repeats a status for up to seven days.
DELETE FROM servico.whatsapp_saida
WHERE situacao IN ('sent', 'dropped') AND posta_em < now() - interval '8 days'
   OR situacao = 'held' AND posta_em < now() - interval '90 days'

-- name: summary
SELECT situacao AS state, falha AS reason, count(*) AS replies, min(posta_em) AS oldest
FROM servico.whatsapp_saida GROUP BY 1, 2 ORDER BY 1 DESC, 2
