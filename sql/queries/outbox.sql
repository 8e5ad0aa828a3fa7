-- name: queue
-- One that has not been tried yet will carry the news.
INSERT INTO servico.entrega (tipo, assunto)
SELECT %(kind)s, %(subject)s
WHERE NOT EXISTS (SELECT FROM servico.entrega
                  WHERE tipo = %(kind)s AND assunto = %(subject)s AND tentativas = 0 AND proxima_em IS NOT NULL)

-- name: due
SELECT * FROM servico.entrega WHERE proxima_em <= now() AND tipo = ANY (%(kinds)s) ORDER BY proxima_em, criada_em

-- name: still_waiting
SELECT id FROM servico.entrega WHERE id = %(id)s AND proxima_em IS NOT NULL

-- name: failed
UPDATE servico.entrega SET tentativas = tentativas + 1, proxima_em = now() + %(wait)s, falha = %(failure)s
WHERE id = %(id)s AND proxima_em IS NOT NULL

-- name: settled
UPDATE servico.entrega
SET tentativas = tentativas + 1, proxima_em = NULL, entregue_em = CASE WHEN %(sent)s THEN now() END,
    falha = CASE WHEN NOT %(sent)s THEN 'withdrawn' END
WHERE id = %(id)s

-- name: failing
SELECT count(*) AS events, max(falha) AS failure FROM servico.entrega WHERE proxima_em IS NOT NULL AND falha IS NOT NULL
