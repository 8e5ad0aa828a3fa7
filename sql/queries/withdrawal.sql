-- name: keep_vectors
-- Sets the tickets' vectors aside, so that text which returns unchanged is not embedded again.
INSERT INTO limpo.vetor_guardado (chamado, modelo, resumo, vetor)
SELECT chamado, modelo, resumo, vetor FROM pronto.vetor WHERE chamado = ANY (%(ids)s)
ON CONFLICT DO NOTHING

-- name: stop_serving
-- Every other table of `pronto` that names a ticket cascades from this one.
WITH fio AS (DELETE FROM pronto.fio WHERE chamado = ANY (%(ids)s))
UPDATE controle.chamado SET servido = false WHERE id = ANY (%(ids)s) AND servido

-- name: outdated
-- Served tickets of a range whose newer cleaning did more than add to their text.
SELECT c.id
FROM controle.chamado estado JOIN limpo.chamado c USING (id)
JOIN pronto.fio f ON f.chamado = c.id JOIN pronto.caso k USING (chamado),
LATERAL (SELECT string_agg(texto, E'\n' ORDER BY ordem) AS mensagens FROM limpo.mensagem m
         WHERE m.chamado = c.id AND acao = 'kept' AND NOT interna AND texto <> '') AS novas
WHERE estado.etapa < 'publicado' AND c.id <@ (SELECT ids FROM controle.faixa WHERE nome = %(range)s)
  AND ((k.titulo, k.chave, f.assunto, f.natureza, f.modulo, f.versao)
       IS DISTINCT FROM (c.titulo, c.chave, c.assunto, c.natureza, c.modulo, c.versao)
       OR NOT starts_with(
           concat_ws(E'\n', coalesce(nullif(c.descricao, ''), nullif(c.descricao_original, '')), mensagens, ''),
           concat_ws(E'\n', nullif(k.conversa, ''), '')))

-- name: delete_upstream
-- Deletes all that the layers before `pronto` hold of the tickets, and the cached answers that rest on them.
WITH entrada AS (DELETE FROM bruto.entrada WHERE id = ANY (%(ids)s)),
     bruto AS (DELETE FROM bruto.chamado WHERE id = ANY (%(ids)s)),
     texto AS (DELETE FROM limpo.textos WHERE chamado = ANY (%(ids)s)),
     ficha AS (DELETE FROM limpo.ficha WHERE id = ANY (%(ids)s)),
     relator AS (DELETE FROM acesso.relator WHERE chamado = ANY (%(ids)s)),
     linha AS (DELETE FROM controle.linha WHERE chamado = ANY (%(ids)s)),
     resumos AS (DELETE FROM controle.identificador WHERE chamado = ANY (%(ids)s)),
     aberto AS (DELETE FROM controle.aberto WHERE id = ANY (%(ids)s)),
     vetores AS (DELETE FROM limpo.vetor_guardado WHERE chamado = ANY (%(ids)s)),
     respostas AS (DELETE FROM servico.resposta WHERE chamados && %(ids)s::bigint[]),
     suspeitas AS (DELETE FROM controle.suspeita WHERE chamado = ANY (%(ids)s))
DELETE FROM limpo.chamado WHERE id = ANY (%(ids)s)
