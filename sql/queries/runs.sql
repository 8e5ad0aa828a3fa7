-- name: name_session
-- The session is idle for as long as the run lasts, so no server's timeout may end it.
SELECT set_config('application_name', %(run)s, false), set_config('idle_session_timeout', '0', false)

-- name: session_names
SELECT application_name FROM pg_stat_activity WHERE datname = current_database()

-- name: done_by_a_twin
-- What this task counted in another run, if that succeeded after this run's launch and no input has run since.
SELECT contagens FROM (
    SELECT * FROM controle.execucao
    WHERE (passo = %(step)s OR passo = ANY (%(inputs)s)) AND coalesce(faixa = %(id_range)s, true)
    ORDER BY id DESC LIMIT 1
) AS ultima
WHERE passo = %(step)s AND regras IS NOT DISTINCT FROM %(rules)s AND falha IS NULL AND fim > %(launched_at)s

-- name: verdicts
-- For each range, how a check last ended under these rules, unless its step has succeeded again since.
SELECT faixa, falha, contagens FROM (
    SELECT DISTINCT ON (faixa) * FROM controle.execucao
    WHERE (passo = %(check)s OR passo = %(step)s AND falha IS NULL)
      AND fim IS NOT NULL AND regras IS NOT DISTINCT FROM %(rules)s
    ORDER BY faixa, id DESC
) AS ultimas
WHERE passo = %(check)s

-- name: audits_now
-- The leak audit's present counts, for each range that it bars or has read to the end.
SELECT a.faixa, jsonb_build_object('audited', auditados, 'held', retidos, 'barred', barrada::int)
FROM controle.auditoria a JOIN controle.faixa f ON f.nome = a.faixa
WHERE barrada OR auditados > 0 AND coalesce(f.etapa >= 'auditado', true)
                 AND NOT EXISTS (SELECT FROM controle.chamado c WHERE id BETWEEN f.menor AND f.maior AND c.etapa < 'auditado')

-- name: forget_runless_evaluation
-- Dagster's unique index admits only one evaluation without a run for each partition of a check.
DELETE FROM dagster.asset_check_executions
WHERE asset_key = %(asset)s AND check_name = %(check)s AND partition = %(partition)s AND run_id = ''
