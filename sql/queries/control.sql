-- name: base
SELECT idioma, fonte, opcoes, lida_em, conferida_em, em_dia_em, marca_dagua, sinal, sinal_desde, pessoas_lidas,
       pessoas_gravadas, indice_pendente, sensiveis, excluidos
FROM controle.base

-- name: latest_rules
SELECT versao, numero, operador, segredos FROM controle.regras ORDER BY versao DESC LIMIT 1

-- name: issue_rules
-- Records the next rules version, and gives its number.
INSERT INTO controle.regras (versao, numero, operador, segredos)
SELECT coalesce(max(versao), 0) + 1, %(number)s, %(operator)s, %(secrets)s::bigint[] FROM controle.regras
RETURNING versao

-- name: read_everything_again
-- Forgets every digest, so that the next read of the source is whole and extracts every ticket.
UPDATE controle.chamado SET resumo = NULL;
UPDATE controle.aberto SET resumo = NULL;
UPDATE controle.base SET conferida_em = NULL

-- name: mask_again
-- Sends the given tickets, or all, back to masking, and gives their number.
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
-- Sets every ticket that is past a stage back to it.
UPDATE controle.chamado SET etapa = %(stage)s WHERE etapa > %(stage)s

-- name: range_names
SELECT nome FROM controle.faixa ORDER BY ids

-- name: range_sizes
-- Each range with the number of its tickets in scope.
SELECT nome, ids, (SELECT count(*) FROM controle.chamado WHERE id BETWEEN menor AND maior AND fora IS NULL)
FROM controle.faixa ORDER BY ids

-- name: ids_in_range
SELECT id FROM controle.chamado WHERE id <@ %(ids)s::int8range AND fora IS NULL ORDER BY id

-- name: save_range
-- A range that is cut from another has come as far as that one.
INSERT INTO controle.faixa (nome, ids, a_rever, etapa)
SELECT %(name)s, int8range(%(start)s, %(end)s), a_rever, etapa FROM (SELECT) AS nova LEFT JOIN controle.faixa ON nome = %(of)s
ON CONFLICT (nome) DO UPDATE SET ids = excluded.ids

-- name: start
-- Opens a run's row, and gives its id.
INSERT INTO controle.execucao (dagster, passo, faixa, regras) VALUES (%(run)s, %(step)s, %(id_range)s, %(rules)s)
RETURNING id

-- name: finish
-- Closes a run's row, with its counts or its failure's code.
UPDATE controle.execucao SET fim = clock_timestamp(), falha = %(failure)s, contagens = %(counts)s WHERE id = %(id)s

-- name: report_progress
UPDATE controle.execucao SET contagens = %(counts)s WHERE id = %(id)s

-- name: waiting
-- The ids and sizes of the range's tickets at a stage.
-- A held ticket goes as far as the audit and waits there, and one that awaits a review goes nowhere.
SELECT c.id, c.tamanho
FROM controle.chamado c JOIN controle.faixa f ON c.id BETWEEN f.menor AND f.maior
WHERE f.nome = %(range)s AND c.etapa = %(stage)s AND NOT (c.retido AND c.etapa = 'auditado')
  AND (f.a_rever IS NULL OR c.etapa < 'mascarado')
ORDER BY c.id

-- name: advance
-- Moves tickets to a stage, noting which run did so and when.
UPDATE controle.chamado
SET etapa = stage,
    execucoes = execucoes || jsonb_build_object(stage, %(execution)s),
    extraido_em = CASE stage WHEN 'extraido' THEN now() ELSE extraido_em END,
    limpo_em = CASE stage WHEN 'limpo' THEN now() ELSE limpo_em END,
    regras = CASE stage WHEN 'limpo' THEN %(rules)s ELSE regras END,
    indexado_em = CASE stage WHEN 'vetorizado' THEN now() ELSE indexado_em END
FROM (SELECT %(stage)s::controle.etapa AS stage) AS reached
WHERE id = ANY (%(ids)s)

-- name: advance_range
UPDATE controle.faixa SET etapa = nullif(%(end)s::controle.etapa, 'vetorizado') WHERE nome = %(range)s AND etapa = %(start)s

-- name: vacuum_tickets
VACUUM (SKIP_LOCKED, TRUNCATE false) controle.chamado

-- name: waiting_ranges
-- Each stage with the ranges that wait at it, or in which a ticket does. What the audit holds or bars does not wait.
SELECT etapa::text, nome AS faixa
FROM (SELECT c.etapa, f.nome, f.ids FROM controle.chamado c JOIN controle.faixa f ON c.id BETWEEN f.menor AND f.maior
      WHERE c.etapa < 'vetorizado' AND NOT (c.etapa = 'auditado' AND c.retido)
      UNION
      SELECT etapa, nome, ids FROM controle.faixa WHERE etapa IS NOT NULL) AS espera
WHERE etapa <> 'auditado' OR NOT (SELECT barrada FROM controle.auditoria WHERE faixa = nome)
ORDER BY ids

-- name: light_ranges
-- The ranges in which only a few tickets, and a small share, wait for a step.
-- One whose last run failed is not among them: only a run of its own shows the partition as failed.
SELECT nome
FROM controle.faixa f,
     LATERAL (SELECT count(*) AS todos, count(*) FILTER (WHERE c.etapa = ANY (%(stages)s::controle.etapa[])) AS esperando
              FROM controle.chamado c WHERE c.id BETWEEN f.menor AND f.maior AND fora IS NULL) AS chamados
WHERE a_rever IS NULL AND esperando <= least(%(few)s, 0.2 * todos)
  AND (SELECT falha FROM controle.execucao WHERE passo = ANY (%(parts)s) AND faixa = nome ORDER BY id DESC LIMIT 1) IS NULL

-- name: last_done
-- `moved`: the tickets that came or went since then are a tenth of those that the step saw.
SELECT regras, greatest(novos, abs(agora - chamados)) >= greatest(1, 0.1 * chamados) AS moved
FROM controle.apuracao,
     LATERAL (SELECT count(*) AS agora, count(*) FILTER (WHERE entrou_em > feita_em) AS novos FROM controle.chamado
              WHERE CASE WHEN %(served)s THEN servido ELSE etapa >= 'mascarado' END) AS desde
WHERE passo = %(step)s

-- name: mark_done
-- Notes the rules version and the size of the history that a history-wide step saw.
INSERT INTO controle.apuracao (passo, regras, chamados) VALUES (%(step)s, %(rules)s, %(tickets)s)
ON CONFLICT (passo) DO UPDATE SET regras = excluded.regras, chamados = excluded.chamados, feita_em = now()

-- name: mark_kept
-- Carries a history-wide step's result over to a new rules version.
UPDATE controle.apuracao SET regras = %(rules)s WHERE passo = %(step)s

-- name: forget_done
-- Makes the named history-wide steps due, or all of them.
DELETE FROM controle.apuracao WHERE %(steps)s::text[] IS NULL OR passo = ANY (%(steps)s::text[])

-- name: index_is_stale
UPDATE controle.base SET indice_pendente = true WHERE NOT indice_pendente

-- name: index_is_current
UPDATE controle.base SET indice_pendente = false

-- name: served_tickets
SELECT count(*) FROM controle.chamado WHERE servido

-- name: last_success
-- The id of the latest run that succeeded, or zero.
SELECT coalesce(max(id), 0) AS id FROM controle.execucao WHERE fim IS NOT NULL AND falha IS NULL

-- name: latest_run
SELECT id, falha, contagens, fim IS NOT NULL AND falha IS NULL AS succeeded
FROM controle.execucao WHERE passo = coalesce(%(step)s, passo) ORDER BY id DESC LIMIT 1

-- name: seen_unchanged
-- Notes that the source was looked at and had not changed.
UPDATE controle.base SET vista_em = now()

-- name: caught_up
-- Notes that search now matches the source as it was last seen, unless it has been read again since.
UPDATE controle.base SET em_dia_em = vista_em WHERE em_dia_em < vista_em AND lida_em = %(read_at)s

-- name: is_behind
-- Whether this partition of a step, or of one of its checks, has yet to succeed since an input last did.
WITH feito AS (
    SELECT id, passo, faixa, regras FROM controle.execucao
    WHERE fim IS NOT NULL AND falha IS NULL AND coalesce(faixa = %(id_range)s, true)
)
SELECT count(DISTINCT passo) < cardinality(%(parts)s::text[]) FROM feito
WHERE passo = ANY (%(parts)s) AND regras IS NOT DISTINCT FROM %(rules)s
  AND id > (SELECT coalesce(max(id), 0) FROM feito WHERE passo = ANY (%(inputs)s::text[]))

-- name: work_since
-- The sum of each count over the runs after the given one.
SELECT key, sum(value::bigint)::bigint
FROM controle.execucao, jsonb_each(contagens) WHERE id > %(id)s AND jsonb_typeof(value) = 'number' GROUP BY key
