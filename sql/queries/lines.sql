-- name: known
-- Each remembered line, with what the base now holds of its ticket.
SELECT l.resumo AS line, l.selo AS seal, c.id, c.aberto_em AS opened_at, c.resumo AS digest,
       l.alterado_em AS changed_at, r.resumo AS reporter, b.autores AS authors
FROM controle.linha l
JOIN controle.chamado c ON c.id = l.chamado
JOIN bruto.chamado b ON b.id = c.id
LEFT JOIN acesso.relator r ON r.chamado = c.id
WHERE c.fora IS NULL AND c.resumo IS NOT NULL

-- name: record
-- Inside the pass over the source, once its tickets are recorded.
INSERT INTO controle.linha AS l
SELECT n.* FROM unnest(%(ids)s::bigint[], %(lines)s::bytea[], %(seals)s::bigint[], %(changes)s::timestamptz[]) AS n (id)
JOIN controle.chamado c USING (id) WHERE c.fora IS NULL AND c.expirado_em IS NULL
ON CONFLICT (chamado) DO UPDATE SET resumo = excluded.resumo, selo = excluded.selo, alterado_em = excluded.alterado_em
WHERE (l.resumo, l.selo) <> (excluded.resumo, excluded.selo)
