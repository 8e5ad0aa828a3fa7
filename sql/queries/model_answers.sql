-- name: cached
-- What was kept of a chat model's answer to the request with this digest.
SELECT valor FROM servico.resposta WHERE resumo = %(digest)s

-- name: hold_withdrawals
-- Whatever changes, withdraws or erases a ticket deletes from this table, so this waits for each one under way.
LOCK servico.resposta IN SHARE ROW EXCLUSIVE MODE

-- name: keep
-- Stores an answer with the tickets that it rests on, so that it leaves with any of them.
INSERT INTO servico.resposta (resumo, chamados, valor) VALUES (%(digest)s, %(tickets)s::bigint[], %(value)s)

-- name: cases
-- Those of these tickets that are still served, in the order asked.
SELECT c.chamado, c.cliente, c.chave, c.titulo, pronto.citavel(c.conversa, c.falas, c.revisao) AS conversa, c.solucao,
       coalesce(c.revisao <> 'held', c.falas <> '[]') AS respondido, f.sensivel
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, lugar) JOIN pronto.caso c USING (chamado)
JOIN pronto.fio f USING (chamado)
ORDER BY lugar

-- name: complaint
-- An open ticket's title and description. One that has closed since gives them without the messages that came after.
SELECT titulo, descricao FROM pronto.aberto WHERE chamado = %(id)s
UNION ALL
SELECT titulo, left(conversa, greatest(0, length(conversa) - (
    SELECT coalesce(sum((fala ->> 0)::integer + 1), 0)::integer FROM jsonb_array_elements(falas) AS fala)))
FROM pronto.caso WHERE chamado = %(id)s

-- name: question
-- A question that staff asked. Those of customers are never given.
SELECT aberto, titulo, texto, sugeridos FROM servico.pergunta WHERE id = %(id)s AND cliente IS NULL

-- name: retired
-- Those of these tickets that staff have retired.
SELECT chamado FROM servico.aposentado WHERE chamado = ANY (%(ids)s::bigint[])

-- name: known_keys
-- Those of these codes that are the key of a served ticket.
SELECT upper(chave) AS chave FROM pronto.caso WHERE upper(chave) = ANY (%(keys)s)

-- name: latest_questions
-- The latest distinct questions that staff typed, with the tickets that were suggested.
SELECT id, sugeridos FROM (
    SELECT DISTINCT ON (titulo, texto) id, feita_em, sugeridos FROM servico.pergunta
    WHERE cliente IS NULL AND NOT sem_problema AND (titulo <> '' OR texto <> '') ORDER BY titulo, texto, feita_em DESC
) AS distintas ORDER BY feita_em DESC LIMIT %(limit)s

-- name: latest_verdicts
-- Staff's latest verdicts on suggestions. Where one suggestion for one problem was rated again, only the last counts.
SELECT id, problema, chamado, ajudou FROM (
    SELECT DISTINCT ON (aberto, titulo, texto, chamado)
           p.id, chamado, ajudou, dada_em, dense_rank() OVER (ORDER BY aberto, titulo, texto) AS problema
    FROM servico.opiniao o JOIN servico.pergunta p ON p.id = o.pergunta
    WHERE cliente IS NULL AND chamado = ANY (sugeridos) AND (aberto IS NOT NULL OR titulo <> '' OR texto <> '')
    ORDER BY aberto, titulo, texto, chamado, dada_em DESC
) AS distintas ORDER BY dada_em DESC LIMIT %(limit)s

-- name: not_cleared
-- Those of these tickets that the leak audit has not passed.
-- The leak audit knows contacts that the gate does not, so its word on a ticket comes first.
SELECT id FROM controle.chamado
WHERE id = ANY (%(ids)s::bigint[])
  AND (retido OR fora IS NOT NULL OR etapa < 'auditado' OR id IN (SELECT id FROM controle.a_rever))
