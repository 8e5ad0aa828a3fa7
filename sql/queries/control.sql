-- name: base
SELECT * FROM controle.base

-- name: latest_rules
SELECT * FROM controle.regras ORDER BY versao DESC LIMIT 1

-- name: issue_rules
INSERT INTO controle.regras (versao, numero, operador, segredos)
SELECT coalesce(max(versao), 0) + 1, %(number)s, %(operator)s, %(secrets)s::bigint[] FROM controle.regras
RETURNING versao

-- name: read_everything_again
UPDATE controle.chamado SET resumo = NULL;
UPDATE controle.aberto SET resumo = NULL;
UPDATE controle.base SET conferida_em = NULL

-- name: mask_again
-- An expired ticket loses its digest instead, so that the next read of the source, a whole one, extracts it.
WITH mudado AS (
    UPDATE controle.chamado
    SET etapa = CASE WHEN expirado_em IS NULL THEN 'extraido' ELSE etapa END,
        resumo = CASE WHEN expirado_em IS NULL THEN resumo END
    WHERE etapa > 'extraido' AND (%(ids)s::bigint[] IS NULL OR id = ANY (%(ids)s::bigint[]))
    RETURNING expirado_em
), abertos AS (
    UPDATE controle.aberto SET regras = NULL WHERE id = ANY (%(ids)s::bigint[])
), releitura AS (
    UPDATE controle.base SET conferida_em = NULL WHERE EXISTS (SELECT FROM mudado WHERE expirado_em IS NOT NULL)
)
SELECT count(*) AS tickets FROM mudado

-- name: rewind_all
UPDATE controle.chamado SET etapa = %(stage)s WHERE etapa > %(stage)s

-- name: id_range
SELECT * FROM controle.faixa WHERE nome = %(range)s

-- name: id_ranges
SELECT nome, ids, (SELECT count(*) FROM controle.chamado WHERE id <@ ids AND fora IS NULL) AS chamados
FROM controle.faixa ORDER BY ids

-- name: ids_in_range
SELECT id FROM controle.chamado WHERE id <@ %(ids)s::int8range AND fora IS NULL ORDER BY id

-- name: save_range
INSERT INTO controle.faixa (nome, ids) VALUES (%(name)s, int8range(%(start)s, %(end)s))
ON CONFLICT (nome) DO UPDATE SET ids = excluded.ids

-- name: start
INSERT INTO controle.execucao (dagster, passo, faixa, regras) VALUES (%(run)s, %(step)s, %(range)s, %(rules)s)
RETURNING id

-- name: finish
UPDATE controle.execucao SET fim = clock_timestamp(), falha = %(failure)s, contagens = %(counts)s WHERE id = %(id)s

-- name: report_progress
UPDATE controle.execucao SET contagens = %(counts)s WHERE id = %(id)s

-- name: waiting
-- A held ticket goes as far as the audit and waits there.
SELECT c.id, c.tamanho
FROM controle.chamado c JOIN controle.faixa f ON c.id <@ f.ids
WHERE f.nome = %(range)s AND c.etapa = %(stage)s AND NOT (c.retido AND c.etapa = 'auditado')
ORDER BY c.id

-- name: advance
UPDATE controle.chamado
SET etapa = stage,
    execucoes = execucoes || jsonb_build_object(stage, %(execution)s),
    extraido_em = CASE stage WHEN 'extraido' THEN now() ELSE extraido_em END,
    limpo_em = CASE stage WHEN 'limpo' THEN now() ELSE limpo_em END,
    regras = CASE stage WHEN 'limpo' THEN %(rules)s ELSE regras END,
    indexado_em = CASE stage WHEN 'vetorizado' THEN now() ELSE indexado_em END
FROM (SELECT %(stage)s::controle.etapa AS stage) AS reached
WHERE id = ANY (%(ids)s)

-- name: stale_ranges
SELECT c.etapa::text, f.nome AS faixa
FROM controle.chamado c JOIN controle.faixa f ON c.id <@ f.ids
WHERE c.etapa < 'vetorizado'
  AND NOT (c.etapa = 'auditado' AND (c.retido OR f.nome IN (SELECT faixa FROM controle.auditoria WHERE barrada)))
GROUP BY c.etapa, f.nome
ORDER BY f.ids

-- name: last_done
-- `moved`: the tickets that came or went since then are a tenth of those that the step saw.
SELECT regras, greatest(novos, abs(agora - chamados)) >= greatest(1, 0.1 * chamados) AS moved
FROM controle.apuracao,
     LATERAL (SELECT count(*) AS agora, count(*) FILTER (WHERE entrou_em > feita_em) AS novos FROM controle.chamado
              WHERE CASE WHEN %(served)s THEN servido ELSE etapa >= 'mascarado' END) AS desde
WHERE passo = %(step)s

-- name: mark_done
INSERT INTO controle.apuracao (passo, regras, chamados) VALUES (%(step)s, %(rules)s, %(tickets)s)
ON CONFLICT (passo) DO UPDATE SET regras = excluded.regras, chamados = excluded.chamados, feita_em = now()

-- name: mark_kept
UPDATE controle.apuracao SET regras = %(rules)s WHERE passo = %(step)s

-- name: forget_done
DELETE FROM controle.apuracao WHERE passo = ANY (%(steps)s)

-- name: index_is_stale
UPDATE controle.base SET indice_pendente = true WHERE NOT indice_pendente

-- name: index_is_current
UPDATE controle.base SET indice_pendente = false

-- name: published
SELECT count(*) AS tickets, EXISTS (SELECT FROM controle.vetorizador WHERE modelo IS NULL) AS lacks_model
FROM controle.chamado WHERE servido

-- name: last_success
SELECT coalesce(max(id), 0) AS id FROM controle.execucao WHERE fim IS NOT NULL AND falha IS NULL

-- name: latest_run
SELECT *, fim IS NOT NULL AND falha IS NULL AS succeeded
FROM controle.execucao WHERE passo = coalesce(%(step)s, passo) ORDER BY id DESC LIMIT 1

-- name: seen_unchanged
UPDATE controle.base SET vista_em = now()

-- name: caught_up
UPDATE controle.base SET em_dia_em = vista_em WHERE em_dia_em < vista_em AND lida_em = %(read_at)s
