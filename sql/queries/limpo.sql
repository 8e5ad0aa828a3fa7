-- name: delete_texts
DELETE FROM limpo.textos WHERE chamado = ANY (%(ids)s)

-- name: save_facts
-- Copies the dates, customer and links that cleaning needs, so that it works after `bruto` has expired.
INSERT INTO limpo.ficha SELECT id, aberto_em, fechado_em, cliente, ligacoes FROM bruto.chamado WHERE id = ANY (%(ids)s)
ON CONFLICT (id) DO UPDATE
SET (aberto_em, fechado_em, cliente, ligacoes) = (excluded.aberto_em, excluded.fechado_em, excluded.cliente, excluded.ligacoes)

-- name: text_totals
-- The range's masked texts, without those of open tickets.
SELECT coalesce(sum(total), 0) AS rows, coalesce(sum(retidos), 0) AS texts_held
FROM limpo.textos JOIN controle.faixa f ON chamado BETWEEN f.menor AND f.maior
WHERE f.nome = %(range)s AND chamado NOT IN (SELECT id FROM controle.aberto)

-- name: masked_tickets
SELECT count(*) AS tickets FROM controle.chamado WHERE etapa >= 'mascarado'

-- name: repeated
-- The messages that at least so many tickets hold, each with its counts and a sample.
-- The sample is the earliest such message, so that the same history always gives the same catalogue.
SELECT r.impressao, r.chamados, r.solucoes,
       (SELECT texto FROM limpo.texto t
        WHERE t.chamado = r.primeiro AND t.impressao = r.impressao ORDER BY ordem LIMIT 1) AS amostra
FROM (
    SELECT impressao, count(DISTINCT chamado) AS chamados, count(*) FILTER (WHERE solucao) AS solucoes,
           min(chamado) AS primeiro
    FROM limpo.textos, jsonb_to_recordset(textos) AS t (impressao bigint, solucao boolean) WHERE impressao IS NOT NULL
    GROUP BY impressao HAVING count(DISTINCT chamado) >= %(least)s
) AS r

-- name: delete_templates
DELETE FROM limpo.padrao

-- name: share_templates
-- Gives the service the fingerprints of noise, with which it cleans a message.
DELETE FROM servico.padrao;
INSERT INTO servico.padrao SELECT impressao FROM limpo.padrao WHERE ruido

-- name: noise_templates
SELECT impressao FROM limpo.padrao WHERE ruido

-- name: judge_again
-- Sends back to cleaning the tickets that hold a template which has become noise, or has ceased to be.
UPDATE controle.chamado SET etapa = 'mascarado'
WHERE etapa > 'mascarado'
  AND cardinality(%(fingerprints)s::bigint[]) > 0
  AND id IN (SELECT chamado FROM limpo.textos, jsonb_to_recordset(textos) AS t (impressao bigint)
             WHERE impressao = ANY (%(fingerprints)s::bigint[]))

-- name: ticket_facts
-- What `save_facts` kept.
SELECT id, cliente, aberto_em, fechado_em, ligacoes FROM limpo.ficha WHERE id = ANY (%(ids)s) ORDER BY id

-- name: masked_texts
SELECT chamado, campo, ordem, texto, acao, motivos, criada_em, papel, solucao, interna, solicitante
FROM limpo.texto WHERE chamado = ANY (%(ids)s) ORDER BY chamado, ordem

-- name: delete_tickets
DELETE FROM limpo.chamado WHERE id = ANY (%(ids)s)

-- name: latest_history
-- The last recorded outcome of each text of the tickets.
SELECT DISTINCT ON (chamado, campo, ordem) chamado, campo, ordem, acao, motivos, resumo
FROM controle.limpeza WHERE chamado = ANY (%(ids)s)
ORDER BY chamado, campo, ordem, execucao DESC

-- name: totals
-- The range's cleaned tickets, and its messages by action.
WITH faixa AS (SELECT menor, maior FROM controle.faixa WHERE nome = %(range)s)
SELECT *
FROM (SELECT count(*) AS rows, count(solucao) AS with_solution FROM limpo.chamado, faixa WHERE id BETWEEN menor AND maior) AS chamados,
     (SELECT coalesce(sum(mantidas), 0) AS messages_kept,
             coalesce(sum(total - mantidas - retidas), 0) AS messages_discarded,
             coalesce(sum(retidas), 0) AS messages_held
      FROM limpo.mensagens, faixa WHERE chamado BETWEEN menor AND maior) AS mensagens

-- name: cleaned_sample
-- A seeded draw of cleaned tickets, each with the number that it was drawn from.
SELECT id, count(*) OVER () AS among FROM controle.chamado WHERE etapa >= 'limpo' AND expirado_em IS NULL
ORDER BY hashint8extended(id, %(seed)s) LIMIT %(size)s
