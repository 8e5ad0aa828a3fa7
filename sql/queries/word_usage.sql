-- name: sample
-- The same draw of closed tickets whenever the history is the same.
SELECT id FROM controle.chamado WHERE fora IS NULL AND expirado_em IS NULL
ORDER BY hashint8extended(id, 0), id LIMIT %(size)s

-- name: texts
-- The opening of each ticket's first texts. A staged ticket is read there, so the ranges' progress changes nothing.
SELECT ARRAY(
    SELECT left(texto, 1500)
    FROM (
        SELECT unnest(ARRAY[e.chamado ->> 'titulo', e.chamado ->> 'descricao'])
        UNION ALL
        SELECT m ->> 'texto' FROM jsonb_array_elements(e.mensagens) AS m WHERE (m -> 'ordem')::integer <= 10
        UNION ALL
        SELECT unnest(ARRAY[titulo, descricao]) FROM bruto.chamado c WHERE e.id IS NULL AND c.id = amostra.id
        UNION ALL
        SELECT texto FROM bruto.mensagem m WHERE e.id IS NULL AND m.chamado = amostra.id AND ordem <= 10
    ) AS textos (texto)
    WHERE texto <> ''
) AS texts
FROM unnest(%(ids)s::bigint[]) AS amostra (id) LEFT JOIN bruto.entrada e USING (id)

-- name: stored
SELECT sal, minusculas, impessoais FROM bruto.uso WHERE regras = %(rules)s

-- name: wait_for_other_runs
SELECT FROM controle.regras WHERE versao = %(rules)s FOR UPDATE

-- name: store
WITH versao AS (UPDATE controle.regras SET amostra = %(tickets)s WHERE versao = %(rules)s)
INSERT INTO bruto.uso VALUES (%(rules)s, %(salt)s, %(lower)s, %(impersonal)s)

-- name: is_outgrown
-- Whether the version's count saw less than a full sample, and there are now many times as many tickets to count.
SELECT EXISTS (
    SELECT FROM controle.regras
    WHERE versao = %(rules)s AND amostra < %(size)s AND EXISTS (
        SELECT FROM controle.chamado WHERE fora IS NULL AND expirado_em IS NULL
        OFFSET greatest(%(growth)s * amostra, %(fewest)s) - 1
    )
) AS outgrown

-- name: drop_unused
-- An earlier version's count stays for as long as a range awaits its review.
DELETE FROM bruto.uso
WHERE regras < (SELECT max(versao) FROM controle.regras) AND NOT EXISTS (SELECT FROM controle.faixa WHERE a_rever = regras)

-- name: salts
SELECT sal FROM bruto.uso

-- name: drop_impersonal
UPDATE bruto.uso SET impessoais = ARRAY(SELECT unnest(impessoais) EXCEPT SELECT unnest(%(hashes)s::bigint[]) ORDER BY 1)
WHERE impessoais && %(hashes)s::bigint[]
