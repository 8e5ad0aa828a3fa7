-- name: be_impatient
SET lock_timeout = '1s';
SET statement_timeout = '3s'

-- name: await_the_schema
-- Every load takes this lock for an instant. Only an upgrade or a restore keeps it past the timeout.
SELECT pg_advisory_xact_lock_shared(%(lock)s, hashtext(''))

-- name: figures
SELECT nome, rotulos, valor FROM servico.medida ORDER BY 1, 2

-- name: connections_allowed
-- The tightest of the server's limit and this database's own.
SELECT least(current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
             nullif(datconnlimit, -1))
FROM pg_database WHERE datname = current_database()

-- name: beat
INSERT INTO controle.pulso (visto_em) VALUES (now()) ON CONFLICT (unica) DO UPDATE SET visto_em = now()

-- name: daemon_seen
SELECT visto_em FROM controle.pulso

-- name: failed_runs
-- Each partition whose last finished run failed.
SELECT passo, faixa, falha FROM (
    SELECT DISTINCT ON (passo, faixa) passo, faixa, falha FROM controle.execucao
    WHERE fim IS NOT NULL ORDER BY passo, faixa, id DESC
) AS ultimas WHERE falha IS NOT NULL

-- name: red_before
-- The partitions on which a check was last seen to fail, unless a range has lost all its tickets since.
SELECT nullif(faixa, ''), motivo FROM controle.verificacao v, unnest(faixas) AS faixa
WHERE v.nome = %(name)s AND (faixa = '' OR EXISTS (
    SELECT FROM controle.faixa f JOIN controle.chamado c ON c.id BETWEEN f.menor AND f.maior WHERE f.nome = faixa AND c.fora IS NULL))

-- name: record
INSERT INTO controle.verificacao AS v (nome, tipo, gravidade, faixas, motivo)
VALUES (%(name)s, %(kind)s, %(level)s, %(ranges)s::text[], %(reason)s)
ON CONFLICT (nome) DO UPDATE
SET (tipo, gravidade, faixas, motivo, vista_em) = (excluded.tipo, excluded.gravidade, excluded.faixas, excluded.motivo, now()),
    desde = CASE WHEN (v.faixas = '{}') = (excluded.faixas = '{}') THEN v.desde ELSE now() END

-- name: forget_others
-- Drops what a release no longer checks, which would otherwise stay red for ever.
DELETE FROM controle.verificacao WHERE nome <> ALL (%(names)s)

-- name: untold
-- Marks as told each check that has changed colour since its last event, and gives the facts for the new one.
UPDATE controle.verificacao SET avisada = NOT avisada WHERE avisada <> (faixas <> '{}')
RETURNING nome AS check, tipo AS kind, gravidade AS level, motivo AS reason, cardinality(faixas) AS partitions,
          desde AS since

-- name: is_superseded
-- Whether the receiver has already had later news of the same check.
SELECT EXISTS (SELECT FROM servico.entrega WHERE tipo = ANY (%(kinds)s) AND split_part(assunto, ' ', 1) = %(name)s
                                             AND criada_em > %(queued_at)s AND entregue_em IS NOT NULL)

-- name: failing
SELECT nome AS check, tipo AS kind, gravidade AS level, motivo AS reason, cardinality(faixas) AS partitions,
       desde AS since, vista_em AS checked_at
FROM controle.verificacao WHERE faixas <> '{}' ORDER BY nome
