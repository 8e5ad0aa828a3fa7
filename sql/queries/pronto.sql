-- name: openings
-- Each ticket's title, and its description or else the original one.
SELECT id, titulo, coalesce(nullif(descricao, ''), descricao_original) FROM limpo.chamado WHERE id = ANY (%(ids)s) ORDER BY id

-- name: public_messages
-- The solution is taken from these, so an internal, held or discarded text is never shown as one.
SELECT m.chamado, m.texto, m.papel, m.criada_em, m.ordem IS NOT DISTINCT FROM c.solucao AS resolve
FROM limpo.mensagem m JOIN limpo.chamado c ON c.id = m.chamado
WHERE m.chamado = ANY (%(ids)s) AND m.acao = 'kept' AND NOT m.interna
ORDER BY m.chamado, m.ordem

-- name: begin_batch
-- Makes the table through which a batch's threads are written.
CREATE TEMPORARY TABLE IF NOT EXISTS fio_novo
    (chamado bigint, titulo text, texto text, conversa text, solucao text, util boolean, falas jsonb)
ON COMMIT DELETE ROWS

-- name: drop_unchanged
-- Leaves out of the batch each plain case that is served exactly so, and thus keeps what was derived from it.
-- One whose card was blocked is written, so that the gate is asked again.
DELETE FROM fio_novo novo
USING limpo.chamado c, controle.chamado estado, pronto.fio f, pronto.caso k
WHERE novo.chamado = c.id AND (estado.id, f.chamado, k.chamado) = (c.id, c.id, c.id) AND c.id = ANY (%(ids)s)
  AND estado.sensivel = '{}' AND NOT f.sensivel AND k.revisao IS NULL
  AND NOT EXISTS (SELECT FROM controle.cartao WHERE chamado = c.id AND resultado = 'blocked')
  AND (f.cliente, f.aberto_em, f.fechado_em, f.nivel, f.confirmado, f.natureza, f.assunto, f.modulo, f.versao, f.titulo,
       f.texto, f.solucao_util, k.chave, k.titulo, k.conversa, k.solucao, k.falas)
      IS NOT DISTINCT FROM
      (c.cliente, c.aberto_em, c.fechado_em, c.nivel, %(confirmed)s = ANY (c.sinais), c.natureza, c.assunto, c.modulo,
       c.versao, novo.titulo, novo.texto, novo.util, c.chave, c.titulo, novo.conversa, novo.solucao, novo.falas)

-- name: save_threads
-- A known ticket is updated in place, so that its vectors stay and it is never missing from search.
-- ON CONFLICT would stem its text first, changed or not.
MERGE INTO pronto.fio f
USING (SELECT c.id, c.cliente, c.aberto_em, c.fechado_em, c.nivel, %(confirmed)s = ANY (c.sinais) AS confirmado, c.natureza,
              c.assunto, c.modulo, c.versao, c.regras, novo.titulo, novo.texto, estado.sensivel <> '{}' AS sensivel, novo.util
       FROM fio_novo novo JOIN limpo.chamado c ON c.id = novo.chamado JOIN controle.chamado estado USING (id)) AS n
ON f.chamado = n.id
WHEN MATCHED THEN UPDATE
SET (cliente, aberto_em, fechado_em, nivel, confirmado, natureza, assunto, modulo, versao, regras, titulo, texto, sensivel,
     solucao_util)
  = (n.cliente, n.aberto_em, n.fechado_em, n.nivel, n.confirmado, n.natureza, n.assunto, n.modulo, n.versao, n.regras,
     n.titulo, n.texto, n.sensivel, n.util)
WHEN NOT MATCHED THEN
INSERT (chamado, cliente, aberto_em, fechado_em, nivel, confirmado, natureza, assunto, modulo, versao, regras, idioma,
        titulo, texto, sensivel, solucao_util)
VALUES (n.id, n.cliente, n.aberto_em, n.fechado_em, n.nivel, n.confirmado, n.natureza, n.assunto, n.modulo, n.versao,
        n.regras, %(language)s, n.titulo, n.texto, n.sensivel, n.util)

-- name: save_cases
-- Writes what is shown of each ticket. A corrected solution stays, or its card and its notes would go for nothing.
INSERT INTO pronto.caso AS k (chamado, cliente, chave, titulo, conversa, solucao, falas)
SELECT c.id, c.cliente, c.chave, c.titulo, novo.conversa, novo.solucao, novo.falas
FROM fio_novo novo JOIN limpo.chamado c ON c.id = novo.chamado
WHERE c.id = ANY (%(ids)s)
ON CONFLICT (chamado) DO UPDATE
SET (cliente, chave, titulo, conversa, solucao, falas)
  = (excluded.cliente, excluded.chave, excluded.titulo, excluded.conversa,
     CASE WHEN k.revisao IS NULL THEN excluded.solucao ELSE k.solucao END, excluded.falas)

-- name: mark_served
UPDATE controle.chamado SET servido = true WHERE id = ANY (%(ids)s) AND NOT servido

-- name: totals
SELECT count(*) AS rows FROM pronto.fio JOIN controle.faixa f ON chamado BETWEEN f.menor AND f.maior
WHERE f.nome = %(range)s
