-- name: is_due
-- Whether this open ticket may get a note: it came after the switch, within the last day, and has had none.
SELECT EXISTS (
    SELECT FROM pronto.aberto a, servico.escrita e
    WHERE a.chamado = %(id)s AND e.tipo = 'notes' AND e.parada IS NULL
      AND a.aberto_em >= greatest(e.desde, now() - interval '1 day')
      AND NOT EXISTS (SELECT FROM servico.nota n WHERE n.chamado = a.chamado
                                           AND (n.situacao <> 'skipped' OR n.motivo = 'note_dropped'))
) AS is_due

-- name: one
SELECT chamado, destino, referencia, mensagem, situacao, postada_em FROM servico.nota WHERE chamado = %(id)s

-- name: quotable
-- What a note would quote of these cases. It is locked, so that a withdrawal finds the note's row or comes first.
SELECT chamado, chave, k.titulo, solucao, f.aberto_em
FROM pronto.fio f JOIN pronto.caso k USING (chamado)
WHERE chamado = ANY (%(ids)s) AND NOT sensivel AND solucao <> ''
  AND chamado NOT IN (SELECT chamado FROM servico.aposentado)
  AND chamado NOT IN (SELECT chamado FROM servico.relato)
FOR SHARE OF f, k

-- name: begin
-- Records a note that is about to be posted, or why there is none. An attempt that is made again keeps its reference.
INSERT INTO servico.nota (chamado, cliente, destino, situacao, motivo, casos)
VALUES (%(id)s, %(client)s, %(destination)s, %(state)s, %(reason)s, %(cases)s)
ON CONFLICT (chamado) DO UPDATE
SET (cliente, destino, situacao, motivo, casos, mudada_em)
  = (excluded.cliente, excluded.destino, excluded.situacao, excluded.motivo, excluded.casos, now())
RETURNING referencia

-- name: never_posted
UPDATE servico.nota SET situacao = 'skipped', motivo = %(reason)s, casos = '{}' WHERE chamado = %(id)s

-- name: posted
-- The note counts as one question, so that a verdict on it reaches the lead's panel and the ranker like any other.
WITH pergunta AS (
    INSERT INTO servico.pergunta (aberto, titulo, texto, sugeridos, confianca)
    SELECT chamado, '', '', casos,
           coalesce((SELECT resposta ->> 'confidence' FROM pronto.sugestao s WHERE s.chamado = n.chamado AND da_equipe),
                    'uncalibrated')
    FROM servico.nota n WHERE chamado = %(id)s RETURNING id
)
UPDATE servico.nota
SET situacao = CASE situacao WHEN 'posting' THEN 'posted' ELSE situacao END, postada_em = now(), mudada_em = now(),
    mensagem = %(message)s, pergunta = (SELECT id FROM pergunta)
WHERE chamado = %(id)s

-- name: found
UPDATE servico.nota SET mensagem = %(message)s WHERE chamado = %(id)s

-- name: remove
SELECT controle.retirar_notas(ARRAY[%(id)s::bigint], %(reason)s)

-- name: ended
-- A note is `removed`, or `left` where it or a copy of it may still stand, out of the account's reach.
UPDATE servico.nota SET situacao = %(state)s, mudada_em = now() WHERE chamado = %(id)s

-- name: remove_quoting
-- An erased case may have left search long ago, or have been unknown to a restored base.
SELECT controle.retirar_notas(array_agg(chamado), 'case_erased') FROM servico.nota WHERE casos && %(ids)s::bigint[]

-- name: remove_public
SELECT controle.retirar_notas(array_agg(chamado), 'made_public') FROM servico.nota WHERE referencia = ANY (%(references)s)

-- name: remove_moved
-- A note was cleared for those who could read its ticket's project, and another customer's has other readers.
SELECT controle.retirar_notas(array_agg(n.chamado), 'ticket_moved')
FROM servico.nota n JOIN lido ON lido.id = n.chamado, coalesce(lido.chamado, lido.aberto) AS lida
WHERE (lida IS NOT NULL OR lido.fora = 'no_customer') AND lida ->> 'cliente' IS DISTINCT FROM n.cliente
   OR lido.fora = 'left_out'

-- name: remove_left
-- A pass has met their tickets, so they may be within reach again.
SELECT controle.retirar_notas(array_agg(n.chamado), motivo)
FROM servico.nota n JOIN lido ON lido.id = n.chamado WHERE situacao = 'left' AND lido.resumo IS NOT NULL GROUP BY motivo

-- name: readdress
-- A helpdesk keeps its notes when its address changes.
UPDATE servico.nota SET destino = %(destination)s WHERE destino <> %(destination)s

-- name: unused
-- The cases of recent notes that have no verdict yet, with the keys by which they and their tickets are cited.
SELECT n.chamado, upper(coalesce(a.chave, fechado.chave)), caso, upper(k.chave)
FROM servico.nota n CROSS JOIN unnest(casos) AS caso
LEFT JOIN pronto.aberto a ON a.chamado = n.chamado LEFT JOIN pronto.caso fechado ON fechado.chamado = n.chamado
LEFT JOIN pronto.caso k ON k.chamado = caso
WHERE postada_em > now() - interval '90 days'
  AND NOT EXISTS (SELECT FROM servico.opiniao o WHERE o.pergunta = n.pergunta AND o.chamado = caso)

-- name: count_use
INSERT INTO servico.opiniao (pergunta, chamado, ajudou)
SELECT pergunta, caso, true FROM unnest(%(tickets)s::bigint[], %(cases)s::bigint[]) AS uso (chamado, caso)
JOIN servico.nota USING (chamado) WHERE pergunta IS NOT NULL
ON CONFLICT DO NOTHING

-- name: use
-- How many notes were posted since then, and how many of them were used.
SELECT count(*) AS posted, count(*) FILTER (WHERE usada) AS used FROM servico.uso_da_nota WHERE postada_em >= %(since)s

-- name: by_state
SELECT situacao AS state, motivo AS reason, count(*) AS notes,
       (array_agg(chamado ORDER BY mudada_em DESC))[:5] AS latest_tickets
FROM servico.nota GROUP BY 1, 2 ORDER BY 1, 2

-- name: about
-- The notes that quote these cases, or stand on these tickets. `failure` is why one has not been removed.
SELECT chamado AS ticket, destino AS destination, casos AS cases, situacao AS state, motivo AS reason,
       postada_em AS posted_at, mudada_em AS changed_at,
       (SELECT max(falha) FROM servico.entrega WHERE tipo = 'note.remove' AND assunto = n.chamado::text
                                                 AND proxima_em IS NOT NULL) AS failure
FROM servico.nota n WHERE casos && %(cases)s::bigint[] OR chamado = ANY (%(tickets)s::bigint[]) ORDER BY chamado

-- name: trouble
-- The removals that have failed, or that nothing has tried for a while.
SELECT count(*) AS unremoved, coalesce(max(falha), 'not_tried') AS failure
FROM servico.entrega
WHERE tipo = 'note.remove' AND proxima_em IS NOT NULL AND (falha IS NOT NULL OR criada_em < now() - interval '10 minutes')
