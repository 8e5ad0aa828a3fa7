-- name: logged_name
SELECT por FROM servico.registro WHERE acao = 'session.begin' AND right(por, 12) = %(tag)s LIMIT 1

-- name: begin
INSERT INTO servico.sessao (resumo, nome, login, grupos, emissor, identidade, folga, fim)
VALUES (%(digest)s, %(name)s, %(login)s, %(groups)s, %(issuer)s, %(id_token)s, %(idle)s, now() + %(life)s)

-- name: holder
-- Whose session this is, while it lasts and its provider is the one in use. Its use is noted twice a minute at most.
WITH viva AS (
    SELECT resumo, nome, grupos FROM servico.sessao
    WHERE resumo = %(digest)s AND least(fim, usada_em + folga) > now() AND emissor IS NOT DISTINCT FROM %(issuer)s
), usada AS (
    UPDATE servico.sessao SET usada_em = now()
    WHERE resumo IN (SELECT resumo FROM viva) AND %(attended)s AND usada_em < now() - interval '30 seconds'
)
SELECT nome, grupos FROM viva

-- name: end
DELETE FROM servico.sessao WHERE resumo = %(digest)s RETURNING nome, grupos, identidade

-- name: end_for
-- Ends the sessions of a login, a tag or a whole name, or else everyone's.
WITH encerradas AS (
    DELETE FROM servico.sessao
    WHERE %(who)s::text IS NULL OR nome IN (
        SELECT nome FROM servico.sessao
        WHERE lower(%(who)s) IN (lower(nome), lower(login), right(nome, 11), right(nome, 10))
    )
    RETURNING nome
)
SELECT nome, count(*) FROM encerradas GROUP BY nome ORDER BY nome

-- name: listing
SELECT nome AS name, login, grupos AS groups, iniciada_em AS began_at, usada_em AS used_at,
       least(fim, usada_em + folga) AS ends_at
FROM servico.sessao WHERE least(fim, usada_em + folga) > now() ORDER BY lower(nome), iniciada_em

-- name: drop_expired
DELETE FROM servico.sessao WHERE least(fim, usada_em + folga) <= now()
