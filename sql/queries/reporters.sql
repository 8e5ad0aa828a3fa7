-- name: key
SELECT chave FROM acesso.chave_dos_relatores

-- name: record
-- Inside the pass over the source. A ticket that is out of scope has no reporter in it.
DELETE FROM acesso.relator r USING lido WHERE lido.id = r.chamado AND lido.relator IS DISTINCT FROM r.resumo;
INSERT INTO acesso.relator SELECT id, relator FROM lido WHERE relator IS NOT NULL ON CONFLICT DO NOTHING

-- name: keep_only
DELETE FROM acesso.relator WHERE resumo NOT IN (SELECT unnest(%(hashes)s::bigint[]))
