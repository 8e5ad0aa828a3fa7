-- name: drop_the_demo
-- Invented data makes way for the first real history.
DELETE FROM pronto.fio;
DELETE FROM pronto.modelo;
UPDATE controle.vetorizador SET modelo = NULL;
DELETE FROM limpo.chamado;
DELETE FROM limpo.texto;
DELETE FROM limpo.padrao;
DELETE FROM limpo.vetor_guardado;
DELETE FROM bruto.chamado;
DELETE FROM bruto.entrada;
DELETE FROM controle.chamado;
DELETE FROM controle.limpeza;
DELETE FROM controle.suspeita;
DELETE FROM controle.revisao;
DELETE FROM controle.apuracao;
DELETE FROM controle.avaliacao;
DELETE FROM controle.base

-- name: known_digests
SELECT resumo FROM controle.chamado WHERE fora IS NULL

-- name: begin_pass
CREATE TEMPORARY TABLE lido (id bigint PRIMARY KEY, fora text, resumo bytea, tamanho integer, chamado jsonb, mensagens jsonb)
    ON COMMIT DROP;
DELETE FROM controle.quarentena;
DELETE FROM bruto.entrada_pessoa

-- name: settle_doubts
UPDATE lido SET fora = 'duplicate_id', chamado = NULL, mensagens = NULL WHERE id = ANY (%(ids)s) AND fora IS NULL

-- name: count_missing
SELECT count(*) AS known, count(*) FILTER (WHERE lido.id IS NULL) AS missing
FROM controle.chamado c LEFT JOIN lido USING (id)
WHERE c.fora IS NULL

-- name: add_the_absent
-- A ticket whose line can no longer be read goes too: that line may be the one that makes it confidential.
INSERT INTO lido (id, fora)
SELECT id, CASE WHEN id IN (SELECT chamado FROM controle.quarentena) THEN 'quarantined' ELSE 'absent' END
FROM controle.chamado c
WHERE NOT EXISTS (SELECT FROM lido WHERE lido.id = c.id);
ANALYZE lido (id, fora)

-- name: left_scope
SELECT id FROM lido JOIN controle.chamado c USING (id) WHERE lido.fora IS NOT NULL AND c.fora IS NULL

-- name: lost_text_or_customer
-- A ticket that only gained text is served as it was until its new version is ready.
SELECT lido.id
FROM lido JOIN pronto.fio f ON f.chamado = lido.id LEFT JOIN bruto.chamado b USING (id)
WHERE lido.chamado IS NOT NULL
  AND (f.cliente IS DISTINCT FROM lido.chamado ->> 'cliente'
       OR b.id IS NULL
       OR EXISTS (SELECT unnest(b.partes) EXCEPT SELECT jsonb_array_elements_text(lido.chamado -> 'partes')::bigint))

-- name: stage_changed
INSERT INTO bruto.entrada (id, chamado, mensagens)
SELECT id, chamado, mensagens FROM lido WHERE chamado IS NOT NULL
ON CONFLICT (id) DO UPDATE SET chamado = excluded.chamado, mensagens = excluded.mensagens

-- name: record_tickets
INSERT INTO controle.chamado AS c (id, etapa, resumo, tamanho, entrou_em)
SELECT id, 'lido', resumo, tamanho, now() FROM lido WHERE chamado IS NOT NULL
ON CONFLICT (id) DO UPDATE
SET fora = NULL, etapa = 'lido', resumo = excluded.resumo, tamanho = excluded.tamanho,
    entrou_em = coalesce(c.entrou_em, now());

INSERT INTO controle.chamado AS c (id, fora)
SELECT id, fora FROM lido WHERE fora IS NOT NULL
ON CONFLICT (id) DO UPDATE
SET fora = excluded.fora, etapa = NULL, resumo = NULL, tamanho = NULL, retido = false, entrou_em = NULL
WHERE c.fora IS DISTINCT FROM excluded.fora;
ANALYZE controle.chamado

-- name: count_pass
SELECT coalesce('excluded_' || fora, 'in_scope') AS kind, count(*) AS tickets
FROM lido WHERE resumo IS NOT NULL GROUP BY fora
UNION ALL
SELECT 'quarantined', count(*) FROM controle.quarentena

-- name: save_base
INSERT INTO controle.base (idioma, fonte, lida_em, marca_dagua, pessoas_lidas)
VALUES (%(language)s, %(location)s, now(), %(watermark)s, %(people)s)
ON CONFLICT (unica) DO UPDATE
SET fonte = excluded.fonte, lida_em = now(), marca_dagua = excluded.marca_dagua, pessoas_lidas = excluded.pessoas_lidas
