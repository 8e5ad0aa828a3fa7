-- name: stage_canary
INSERT INTO bruto.entrada VALUES (%(id)s, %(ticket)s, %(messages)s)

-- name: canary_texts
-- All that `bruto` and `limpo` hold of the canary, and how many of its texts were kept.
SELECT (SELECT c::text || (SELECT string_agg(texto, ' ') FROM bruto.mensagem WHERE chamado = c.id)
        FROM bruto.chamado c WHERE id = %(id)s) AS bruto,
       (SELECT string_agg(texto, ' ') FROM limpo.texto WHERE chamado = %(id)s) AS limpo,
       (SELECT count(*) FROM limpo.mantido WHERE chamado = %(id)s) AS kept

-- name: kept_texts
SELECT chamado, campo, ordem, texto FROM limpo.mantido WHERE chamado = ANY (%(ids)s)

-- name: take_suspicions
-- Deletes these tickets' suspicions, and gives when each was first found and when a person released it.
DELETE FROM controle.suspeita WHERE chamado = ANY (%(ids)s) RETURNING chamado, detector, resumo, desde, liberada_em

-- name: now
SELECT clock_timestamp()

-- name: set_held
-- Holds each of these tickets that is reported or has a suspicion with no release, and frees the rest.
UPDATE controle.chamado c
SET retido = EXISTS (SELECT FROM controle.achado a WHERE a.chamado = c.id)
WHERE id = ANY (%(ids)s)
RETURNING id, retido

-- name: held
-- The held tickets among these, or all of them.
SELECT id FROM controle.chamado WHERE retido AND (%(ids)s::bigint[] IS NULL OR id = ANY (%(ids)s::bigint[])) ORDER BY id

-- name: held_open
SELECT id FROM controle.aberto WHERE retido IS NOT NULL ORDER BY id

-- name: barred_ranges
SELECT faixa FROM controle.auditoria a JOIN controle.faixa f ON f.nome = a.faixa WHERE barrada ORDER BY f.ids

-- name: suspicions
-- The suspicions that still hold a ticket.
SELECT chamado AS ticket, campo AS field, ordem AS order, detector, forma AS shape
FROM controle.suspeita WHERE liberada_em IS NULL ORDER BY 1, 2, 3, 4 LIMIT %(limit)s

-- name: keys
SELECT id, chave FROM limpo.chamado WHERE id = ANY (%(ids)s)
UNION ALL
SELECT chamado, texto FROM limpo.texto  -- An open ticket's.
WHERE chamado = ANY (%(ids)s) AND campo = 'chave' AND NOT EXISTS (SELECT FROM limpo.chamado c WHERE c.id = texto.chamado)

-- name: one_text
-- One text as it was kept, after trimming.
SELECT texto FROM limpo.mantido WHERE chamado = %(ticket)s AND campo = %(field)s AND ordem = %(order)s

-- name: one_masked
-- One text as it was masked, before trimming.
SELECT texto FROM limpo.texto WHERE chamado = %(ticket)s AND campo = %(field)s AND ordem = %(order)s

-- name: sample
-- A seeded draw of titles, descriptions and messages, discarded ones too, each before and after trimming.
WITH sorteio AS (
    SELECT chamado, campo, ordem, hashtextextended(concat_ws(' ', chamado, campo, ordem), %(seed)s) AS sorte
    FROM limpo.textos, jsonb_to_recordset(textos) AS t (campo text, ordem integer, texto text)
    WHERE campo IN ('titulo', 'descricao', 'descricao_original', 'mensagem') AND texto <> ''
      AND chamado IN (SELECT id FROM limpo.chamado)
    ORDER BY sorte LIMIT %(size)s
)
SELECT s.chamado AS ticket, s.campo AS field, s.ordem AS order, t.texto AS masked, m.papel AS role,
       coalesce(m.motivos, t.motivos) AS reasons,
       coalesce((SELECT texto FROM limpo.mantido k
                 WHERE k.chamado = s.chamado AND k.campo = s.campo AND k.ordem = s.ordem), '') AS cleaned
FROM sorteio s
JOIN limpo.texto t USING (chamado, campo, ordem)
LEFT JOIN limpo.mensagem m ON s.campo = 'mensagem' AND m.chamado = s.chamado AND m.ordem = s.ordem
ORDER BY s.sorte

-- name: reviews
-- What people have marked under the current rules version.
SELECT chamado, campo, ordem, erros FROM controle.revisao WHERE regras = (SELECT max(versao) FROM controle.regras)

-- name: save_review
INSERT INTO controle.revisao (chamado, campo, ordem, regras, erros)
SELECT %(ticket)s, %(field)s, %(order)s, max(versao), %(errors)s FROM controle.regras
ON CONFLICT (regras, chamado, campo, ordem) DO UPDATE SET erros = excluded.erros, feita_em = now()

-- name: of_range
-- The audit's counts for one range.
SELECT auditados AS audited, retidos AS held, barrada::int AS barred FROM controle.auditoria WHERE faixa = %(range)s

-- name: unaudited
-- How many tickets of a range still wait for the audit.
SELECT count(*) FROM controle.chamado c JOIN controle.faixa f ON c.id BETWEEN f.menor AND f.maior WHERE f.nome = %(range)s AND c.etapa = 'limpo'
