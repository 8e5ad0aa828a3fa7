-- name: find
SELECT id FROM servico.conversa WHERE nome = %(name)s AND cliente = %(client)s

-- name: begin
INSERT INTO servico.conversa (nome, cliente, estado) VALUES (%(name)s, %(client)s, %(state)s) ON CONFLICT DO NOTHING

-- name: state
SELECT estado FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s

-- name: lock_state
SELECT estado FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s FOR NO KEY UPDATE

-- name: save_state
UPDATE servico.conversa SET estado = %(state)s, mexida_em = now() WHERE id = %(conversation)s AND cliente = %(client)s

-- name: turn
SELECT * FROM servico.turno WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: text_before
-- For a replay, the one before the stored turn.
SELECT CASE WHEN rota = 'model' THEN texto ELSE '' END AS texto FROM servico.turno
WHERE conversa = %(conversation)s AND cliente = %(client)s
  AND ordem < ALL (SELECT ordem FROM servico.turno WHERE conversa = %(conversation)s AND chave = %(key)s)
ORDER BY ordem DESC LIMIT 1

-- name: pending
SELECT *, now() - recebido_em AS idade FROM servico.turno
WHERE conversa = %(conversation)s AND cliente = %(client)s AND situacao = 'model_pending' ORDER BY ordem

-- name: latest
SELECT * FROM servico.turno WHERE conversa = %(conversation)s AND cliente = %(client)s ORDER BY ordem DESC LIMIT %(most)s

-- name: add_turn
INSERT INTO servico.turno (conversa, cliente, chave, resumo, texto, referencia, rota, motivo, via, situacao, resposta,
                           opcoes, desfecho)
VALUES (%(conversation)s, %(client)s, %(key)s, %(digest)s, %(text)s, %(reference)s, %(route)s, %(reason)s, %(via)s,
        %(status)s, %(reply)s, %(options)s, %(outcome)s)
RETURNING *

-- name: finish
UPDATE servico.turno
SET situacao = %(status)s, resposta = %(reply)s, opcoes = %(options)s, motivo = concat_ws('; ', motivo, nullif(%(note)s, ''))
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: cancel_pending
UPDATE servico.turno SET situacao = 'cancelled', resposta = %(reply)s, motivo = motivo || '; cancelled by an opt-out'
WHERE conversa = %(conversation)s AND cliente = %(client)s AND situacao = 'model_pending'

-- name: note_attempt
UPDATE servico.turno SET tentativas = tentativas + 1, proxima_em = now() + %(wait)s
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: note_failure
UPDATE servico.turno SET falha = %(failure)s, defeitos = defeitos + %(faults)s
WHERE conversa = %(conversation)s AND cliente = %(client)s AND chave = %(key)s

-- name: due
-- Only a conversation's first pending turn counts: the others wait behind it.
SELECT conversa, cliente FROM (
    SELECT DISTINCT ON (conversa) conversa, cliente, proxima_em FROM servico.turno
    WHERE situacao = 'model_pending' ORDER BY conversa, ordem
) AS primeiros WHERE %(all)s OR proxima_em <= now() ORDER BY proxima_em

-- name: add_case
INSERT INTO servico.caso_novo (id, cliente, conversa, referencia, campos, propostos)
SELECT %(id)s, cliente, nome, %(reference)s, %(fields)s, %(proposed)s::text[]
FROM servico.conversa WHERE id = %(conversation)s AND cliente = %(client)s

-- name: add_verdict
-- Beside the agents' verdicts, without the text.
WITH pergunta AS (
    INSERT INTO servico.pergunta (cliente, titulo, texto, sugeridos, confianca)
    VALUES (%(client)s, '', '', %(shown)s::bigint[], %(confidence)s) RETURNING id
)
INSERT INTO servico.opiniao (pergunta, chamado, ajudou)
SELECT id, chamado, ajudou FROM pergunta, unnest(%(tickets)s::bigint[], %(helped)s::boolean[]) AS v (chamado, ajudou)

-- name: set_token
UPDATE servico.conversa SET token = %(digest)s, token_ate = now() + %(life)s, token_de = %(key)s, mexida_em = now()
WHERE id = %(conversation)s AND cliente = %(client)s RETURNING token_ate

-- name: token_holder
SELECT nome, cliente FROM servico.conversa c
WHERE token = %(digest)s AND token_ate > now()
  AND (token_de IS NULL OR EXISTS (SELECT FROM servico.credencial WHERE resumo = c.token_de AND revogada_em IS NULL))

-- name: has_suggestions
SELECT cliente FROM servico.autoatendimento WHERE cliente = %(client)s

-- name: still_offered
SELECT chamado FROM unnest(%(ids)s::bigint[]) AS pedido (chamado)
WHERE EXISTS (SELECT FROM servico.autoatendimento WHERE cliente = %(client)s)
  AND NOT EXISTS (SELECT FROM servico.aposentado a WHERE a.chamado = pedido.chamado)

-- name: known_values
SELECT name, value FROM (
    SELECT name, value, row_number() OVER (PARTITION BY name ORDER BY count(*) DESC, value) AS lugar
    FROM pronto.fio, LATERAL (VALUES ('module', modulo), ('nature', natureza)) AS campos (name, value)
    WHERE length(value) <= 60 GROUP BY name, value
) AS valores WHERE lugar <= %(most)s ORDER BY name, lugar

-- name: labels
SELECT name, value, place
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY AS pedido (chamado, place) JOIN pronto.fio USING (chamado),
     LATERAL (VALUES ('module', modulo), ('nature', natureza)) AS campos (name, value)
WHERE value IS NOT NULL ORDER BY place

-- name: solutions
SELECT chamado, titulo, solucao FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[]) AND solucao IS NOT NULL
