-- name: compare_with_base
-- How the pass differs from the base. Two days allow for a corrected time zone.
SELECT count(*) AS known,
       count(*) FILTER (WHERE lido.id IS NULL) AS absent,
       count(*) FILTER (WHERE lido.fora = 'quarantined') AS quarantined,
       count(*) FILTER (WHERE lido.fora IN ('not_closed', 'unknown_status')) AS reopened,
       count(*) FILTER (WHERE abs(extract(epoch FROM lido.aberto_em - c.aberto_em)) > 2 * 86400) AS strangers
FROM controle.chamado c LEFT JOIN lido USING (id)
WHERE c.fora IS NULL

-- name: count_absent
-- The closed and open tickets of the base that the pass did not meet.
SELECT count(*) AS tickets
FROM (SELECT id FROM controle.chamado WHERE fora IS NULL UNION SELECT id FROM controle.aberto) AS base
WHERE NOT EXISTS (SELECT FROM lido WHERE lido.id = base.id)

-- name: forget_if_changed
-- Takes a known ticket out of the pass if it differs from the stored one.
DELETE FROM lido
WHERE id = %(id)s AND (chamado IS NOT NULL OR aberto IS NOT NULL) AND EXISTS (SELECT FROM controle.chamado WHERE id = %(id)s)
