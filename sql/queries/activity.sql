-- name: record
INSERT INTO servico.registro (por, papel, acao, chamados, assunto, cliente)
VALUES (%(by)s, %(role)s, %(action)s, %(tickets)s::bigint[], %(subject)s, %(client)s)

-- name: just_recorded
SELECT EXISTS (SELECT FROM servico.registro
               WHERE lower(por) = lower(%(by)s) AND feito_em > now() - interval '10 minutes'
                 AND acao = %(action)s AND chamados @> %(tickets)s::bigint[]
                 AND (%(subject)s::text IS NULL OR assunto = %(subject)s))

-- name: entries
-- Newest first. A restore numbers rows anew, so the order is by time.
SELECT id, feito_em, por, papel, acao, chamados, assunto, cliente FROM servico.registro
WHERE (%(person)s::text IS NULL OR lower(por) = lower(%(person)s))
  AND (%(tickets)s::bigint[] IS NULL OR chamados && %(tickets)s::bigint[])
  AND (%(actions)s::text[] IS NULL OR acao = ANY (%(actions)s::text[]))
  AND feito_em BETWEEN coalesce(%(since)s::timestamptz, '-infinity') AND coalesce(%(until)s::timestamptz, 'infinity')
  AND (%(before)s::bigint IS NULL OR (feito_em, id) < ((SELECT feito_em FROM servico.registro WHERE id = %(before)s), %(before)s))
ORDER BY feito_em DESC, id DESC LIMIT %(limit)s

-- name: people
-- It skips from name to name in the index, since the log has few names and many rows.
WITH RECURSIVE nomes AS (
    (SELECT por FROM servico.registro ORDER BY lower(por) LIMIT 1)
    UNION ALL
    SELECT seguinte.por FROM nomes,
    LATERAL (SELECT por FROM servico.registro r WHERE lower(r.por) > lower(nomes.por) ORDER BY lower(r.por) LIMIT 1) AS seguinte
)
TABLE nomes

-- name: served_keys
SELECT chamado, chave FROM pronto.caso WHERE chamado = ANY (%(ids)s::bigint[])
UNION ALL SELECT chamado, chave FROM pronto.aberto WHERE chamado = ANY (%(ids)s::bigint[])

-- name: withdrawn_keys
-- A ticket that the audit holds may never have been served.
SELECT chamado, chave FROM (TABLE servico.chave_retirada UNION TABLE servico.chave_retida) AS chaves
WHERE chamado = ANY (%(ids)s::bigint[])

-- name: served_with_key
SELECT chamado FROM pronto.caso WHERE upper(chave) = upper(%(key)s)
UNION ALL SELECT chamado FROM pronto.aberto WHERE upper(chave) = upper(%(key)s)

-- name: withdrawn_with_key
SELECT chamado FROM (TABLE servico.chave_retirada UNION TABLE servico.chave_retida) AS chaves WHERE upper(chave) = upper(%(key)s)

-- name: all_withdrawn_keys
TABLE servico.chave_retirada

-- name: forget_keys
DELETE FROM servico.chave_retirada WHERE chamado = ANY (%(ids)s::bigint[])

-- name: old_entries
DELETE FROM servico.registro WHERE feito_em <= %(before)s

-- name: old_requests
DELETE FROM servico.pedido WHERE concluido_em <= %(before)s

-- name: old_report
DELETE FROM servico.relatorio WHERE gerado_em <= %(before)s

-- name: old_keys
DELETE FROM servico.chave_retirada
WHERE chamado IN (SELECT chamado FROM servico.chave_retirada EXCEPT SELECT unnest(chamados) FROM servico.registro)
