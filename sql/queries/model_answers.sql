-- name: cached
SELECT valor FROM servico.resposta WHERE resumo = %(digest)s

-- name: hold_withdrawals
-- Whatever changes, withdraws or erases a ticket deletes from this table, so this waits for each one under way.
LOCK servico.resposta IN SHARE ROW EXCLUSIVE MODE

-- name: keep
INSERT INTO servico.resposta (resumo, chamados, valor) VALUES (%(digest)s, %(tickets)s::bigint[], %(value)s)

-- name: cases
SELECT c.chamado, c.cliente, c.chave, c.titulo, c.conversa, c.solucao, c.falas <> '[]' AS respondido, f.sensivel
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, lugar) JOIN pronto.caso c USING (chamado)
JOIN pronto.fio f USING (chamado)
ORDER BY lugar

-- name: complaint
-- A ticket that has closed since gives its description, without the messages that came after.
SELECT titulo, descricao FROM pronto.aberto WHERE chamado = %(id)s
UNION ALL
SELECT titulo, left(conversa, greatest(0, length(conversa) - (
    SELECT coalesce(sum((fala ->> 0)::integer + 1), 0)::integer FROM jsonb_array_elements(falas) AS fala)))
FROM pronto.caso WHERE chamado = %(id)s

-- name: question
SELECT * FROM servico.pergunta WHERE id = %(id)s AND cliente IS NULL

-- name: retired
SELECT chamado FROM servico.aposentado WHERE chamado = ANY (%(ids)s::bigint[])

-- name: known_keys
SELECT upper(chave) AS chave FROM pronto.caso WHERE upper(chave) = ANY (%(keys)s)

-- name: latest_questions
SELECT * FROM (
    SELECT DISTINCT ON (titulo, texto) id, feita_em, sugeridos FROM servico.pergunta
    WHERE cliente IS NULL AND (titulo <> '' OR texto <> '') ORDER BY titulo, texto, feita_em DESC
) AS distintas ORDER BY feita_em DESC LIMIT %(limit)s

-- name: latest_verdicts
-- Staff only, and the last one where the same suggestion for the same problem was rated again.
SELECT * FROM (
    SELECT DISTINCT ON (aberto, titulo, texto, chamado)
           p.id, chamado, ajudou, dada_em, dense_rank() OVER (ORDER BY aberto, titulo, texto) AS problema
    FROM servico.opiniao o JOIN servico.pergunta p ON p.id = o.pergunta
    WHERE cliente IS NULL AND (aberto IS NOT NULL OR titulo <> '' OR texto <> '')
    ORDER BY aberto, titulo, texto, chamado, dada_em DESC
) AS distintas ORDER BY dada_em DESC LIMIT %(limit)s

-- name: not_cleared
-- The leak audit knows contacts that the gate does not, so its word on a ticket comes first.
SELECT id FROM controle.chamado WHERE id = ANY (%(ids)s::bigint[]) AND (retido OR fora IS NOT NULL OR etapa < 'auditado')
