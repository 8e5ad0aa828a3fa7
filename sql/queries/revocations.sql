-- name: revoked_keys
SELECT encode(resumo, 'hex') FROM servico.credencial WHERE revogada_em IS NOT NULL

-- name: choices
-- What the operator chose for the source. The demo's choices are not worth restoring.
SELECT fonte AS location, opcoes AS options, excluidos AS left_out, sensiveis AS policy
FROM controle.base WHERE fonte <> 'demo:'

-- name: changed_in_this_pass
-- The stored tickets, closed or open, that this pass over the source changes or drops.
SELECT id FROM lido JOIN controle.chamado c USING (id)
WHERE c.fora IS NULL AND (lido.fora IS NOT NULL OR lido.chamado IS NOT NULL)
UNION
SELECT id FROM lido JOIN controle.aberto USING (id) WHERE lido.resumo_aberto IS NULL OR lido.aberto IS NOT NULL
ORDER BY id
