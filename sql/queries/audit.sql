-- name: stage_canary
INSERT INTO bruto.entrada VALUES (%(id)s, %(ticket)s, %(messages)s)

-- name: canary_texts
SELECT (SELECT c::text || (SELECT string_agg(texto, ' ') FROM bruto.mensagem WHERE chamado = c.id)
        FROM bruto.chamado c WHERE id = %(id)s) AS bruto,
       (SELECT string_agg(texto, ' ') FROM limpo.texto WHERE chamado = %(id)s) AS limpo,
       (SELECT count(*) FROM limpo.mantido WHERE chamado = %(id)s) AS kept

-- name: kept_texts
SELECT * FROM limpo.mantido WHERE chamado = ANY (%(ids)s)

-- name: released
SELECT chamado, detector, resumo, liberada_em FROM controle.suspeita
WHERE chamado = ANY (%(ids)s) AND liberada_em IS NOT NULL

-- name: delete_suspicions
DELETE FROM controle.suspeita WHERE chamado = ANY (%(ids)s)

-- name: set_held
UPDATE controle.chamado c
SET retido = EXISTS (SELECT FROM controle.suspeita s WHERE s.chamado = c.id AND s.liberada_em IS NULL)
WHERE id = ANY (%(ids)s)
RETURNING id, retido

-- name: held
SELECT id FROM controle.chamado WHERE retido AND (%(ids)s::bigint[] IS NULL OR id = ANY (%(ids)s::bigint[])) ORDER BY id

-- name: release
UPDATE controle.suspeita SET liberada_em = now() WHERE chamado = ANY (%(ids)s) AND liberada_em IS NULL

-- name: barred_ranges
SELECT a.* FROM controle.auditoria a JOIN controle.faixa f ON f.nome = a.faixa WHERE barrada ORDER BY f.ids

-- name: suspicions
SELECT chamado, campo, ordem, detector, forma FROM controle.suspeita WHERE liberada_em IS NULL ORDER BY 1, 2, 3, 4

-- name: keys
SELECT id, chave FROM limpo.chamado WHERE id = ANY (%(ids)s)

-- name: one_text
SELECT texto FROM limpo.mantido WHERE chamado = %(ticket)s AND campo = %(field)s AND ordem = %(order)s

-- name: one_masked
SELECT texto FROM limpo.texto WHERE chamado = %(ticket)s AND campo = %(field)s AND ordem = %(order)s

-- name: sample
-- A seeded draw of titles, descriptions and messages, discarded ones too, each before and after trimming.
WITH sorteio AS (
    SELECT chamado, campo, ordem, hashtextextended(concat_ws(' ', chamado, campo, ordem), %(seed)s) AS sorte
    FROM limpo.texto
    WHERE campo IN ('titulo', 'descricao', 'descricao_original', 'mensagem') AND texto <> ''
      AND chamado IN (SELECT id FROM limpo.chamado)
    ORDER BY sorte LIMIT %(size)s
)
SELECT s.chamado, s.campo, s.ordem, t.texto AS masked, m.papel, coalesce(m.motivos, t.motivos) AS motivos,
       coalesce((SELECT texto FROM limpo.mantido k
                 WHERE k.chamado = s.chamado AND k.campo = s.campo AND k.ordem = s.ordem), '') AS cleaned
FROM sorteio s
JOIN limpo.texto t USING (chamado, campo, ordem)
LEFT JOIN limpo.mensagem m ON s.campo = 'mensagem' AND m.chamado = s.chamado AND m.ordem = s.ordem
ORDER BY s.sorte

-- name: reviews
SELECT chamado, campo, ordem, erros FROM controle.revisao WHERE regras = (SELECT max(versao) FROM controle.regras)

-- name: save_review
INSERT INTO controle.revisao (chamado, campo, ordem, regras, erros)
SELECT %(ticket)s, %(field)s, %(order)s, max(versao), %(errors)s FROM controle.regras
ON CONFLICT (regras, chamado, campo, ordem) DO UPDATE SET erros = excluded.erros, feita_em = now()
