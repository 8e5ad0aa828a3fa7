-- name: directory
SELECT nome, papel, login, email FROM bruto.pessoa ORDER BY 1, 2, 3, 4

-- name: staged
-- The people whom the latest pass over the source met.
SELECT nome, papel, login, email FROM bruto.entrada_pessoa

-- name: clear_staged
DELETE FROM bruto.entrada_pessoa

-- name: clear_directory
-- Also clears the service's copy of the names.
DELETE FROM bruto.pessoa;
DELETE FROM servico.nome

-- name: customers
-- Each author with each customer in whose tickets they wrote. A staged ticket counts as it will be.
SELECT unnest(autores) AS autor, cliente FROM bruto.todos
WHERE cliente IS NOT NULL AND id NOT IN (SELECT id FROM bruto.entrada)
UNION
SELECT jsonb_array_elements_text(chamado -> 'autores')::bigint, chamado ->> 'cliente' FROM bruto.entrada
WHERE chamado ->> 'cliente' IS NOT NULL
ORDER BY 1, 2

-- name: names
-- The names that are known to belong to one customer.
SELECT nome, papel, cliente FROM servico.nome WHERE cliente IS NOT NULL

-- name: mark_written
-- Notes that the directory matches the one last read.
UPDATE controle.base SET pessoas_gravadas = pessoas_lidas

-- name: texts
-- Every text that may hold a name: the raw ones, and the masked ones of tickets that have expired.
SELECT id AS chamado,
       concat_ws(' ', titulo, descricao, descricao_original, assunto, chave, natureza, modulo, versao) AS texto
FROM bruto.chamado
UNION ALL
SELECT id, concat_ws(' ', titulo, descricao, assunto, chave, natureza, modulo, versao) FROM bruto.aberto
UNION ALL
SELECT chamado, texto FROM bruto.mensagem
UNION ALL
SELECT chamado, texto FROM limpo.texto WHERE chamado IN (SELECT chamado FROM controle.identificador UNION SELECT id FROM controle.chamado WHERE expirado_em IS NOT NULL)

-- name: any_masked
-- Whether anything has been masked yet. If not, no ticket can need masking again.
SELECT EXISTS (SELECT FROM controle.chamado WHERE etapa >= 'mascarado') OR EXISTS (SELECT FROM pronto.aberto) AS found

-- name: any_expired
SELECT EXISTS (SELECT FROM controle.chamado WHERE expirado_em IS NOT NULL) AS found
