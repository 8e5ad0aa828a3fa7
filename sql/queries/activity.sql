-- name: record
INSERT INTO servico.registro (por, papel, acao, chamados, assunto)
VALUES (%(by)s, %(role)s, %(action)s, %(tickets)s::bigint[], %(subject)s)
