-- name: stored_name
SELECT servico.cliente_guardado(%(name)s) AS name

-- name: in_use
-- Every customer under whose name something is stored.
SELECT cliente FROM bruto.todos UNION SELECT chamado ->> 'cliente' FROM bruto.entrada
UNION SELECT cliente FROM limpo.ficha UNION SELECT cliente FROM limpo.chamado UNION SELECT cliente FROM acesso.login
UNION SELECT cliente FROM servico.credencial UNION SELECT cliente FROM servico.pergunta
UNION SELECT cliente FROM servico.investigacao UNION SELECT cliente FROM servico.conversa
UNION SELECT cliente FROM servico.caso_novo UNION SELECT cliente FROM servico.autoatendimento
UNION SELECT cliente FROM servico.registro WHERE cliente IS NOT NULL
UNION SELECT cliente FROM servico.whatsapp_remetente UNION SELECT cliente FROM servico.whatsapp_conversa
UNION SELECT cliente FROM servico.gasto WHERE cliente IS NOT NULL
UNION SELECT cliente FROM servico.publico UNION SELECT cliente FROM servico.alerta
UNION SELECT unnest(clientes) FROM servico.grupo UNION SELECT unnest(clientes) FROM acesso.limite
UNION SELECT unnest(clientes) FROM servico.pergunta UNION SELECT unnest(clientes) FROM servico.investigacao

-- name: read
-- The customers of the tickets that this pass over the source has read.
SELECT DISTINCT coalesce(chamado, aberto) ->> 'cliente' AS cliente FROM lido

-- name: pseudonyms
SELECT pseudonimo, nome FROM acesso.pseudonimo

-- name: people
-- The names in the people directory, staged ones included.
SELECT nome FROM bruto.pessoa WHERE nome IS NOT NULL UNION SELECT nome FROM bruto.entrada_pessoa WHERE nome IS NOT NULL

-- name: add_pseudonyms
-- Two names that got the same pseudonym would share a scope, so that conflict is left to fail.
INSERT INTO acesso.pseudonimo SELECT * FROM unnest(%(old)s::text[], %(new)s::text[]) ON CONFLICT (nome) DO NOTHING

-- name: drop_pseudonyms
DELETE FROM acesso.pseudonimo WHERE pseudonimo = ANY (%(unused)s)

-- name: take_pending
-- Changes a row only the first time after an upgrade from a release without pseudonyms.
UPDATE controle.base SET clientes_pendentes = false WHERE clientes_pendentes

-- name: make_way
-- Drops the old name's login and self-service setting where the new name has its own already.
-- Two limits may become one, so their questions about an open ticket stop being anyone's own.
WITH par AS (SELECT * FROM unnest(%(old)s::text[], %(new)s::text[]) AS par (antigo, novo)),
     pergunta AS (UPDATE servico.pergunta SET por = NULL WHERE aberto IS NOT NULL AND clientes && %(old)s::text[]),
     oferta AS (DELETE FROM servico.autoatendimento USING par
                WHERE cliente = antigo AND novo IN (SELECT cliente FROM servico.autoatendimento))
DELETE FROM acesso.login USING par WHERE cliente = antigo AND novo IN (SELECT cliente FROM acesso.login)

-- name: columns
-- Every column that holds a customer's name or a list of them, but for one. The catalog forgets no new table.
-- Turns follow their conversation by a foreign key.
SELECT n.nspname AS schema, c.relname AS table, a.attname AS name
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' AND n.nspname = ANY (%(schemas)s)
  AND a.attname IN ('cliente', 'cliente_alvo', 'clientes')
  AND c.oid <> 'servico.turno'::regclass
ORDER BY 1, 2, 3

-- name: rename
UPDATE {table} SET {column} = par.novo FROM unnest(%(old)s::text[], %(new)s::text[]) AS par (antigo, novo)
WHERE {column} = par.antigo

-- name: rename_in_list
UPDATE {table} SET {column} = ARRAY(
    SELECT DISTINCT coalesce(novo, antigo) COLLATE "C"
    FROM unnest({column}) AS antigo LEFT JOIN unnest(%(old)s::text[], %(new)s::text[]) AS par (antigo, novo) USING (antigo)
    ORDER BY 1)
WHERE {column} && %(old)s::text[]

-- name: rename_read
UPDATE lido SET chamado = chamado || jsonb_build_object('cliente', par.novo),
                aberto = aberto || jsonb_build_object('cliente', par.novo)
FROM unnest(%(old)s::text[], %(new)s::text[]) AS par (antigo, novo)
WHERE coalesce(chamado, aberto) ->> 'cliente' = par.antigo

-- name: rename_staged
UPDATE bruto.entrada SET chamado = chamado || jsonb_build_object('cliente', par.novo)
FROM unnest(%(old)s::text[], %(new)s::text[]) AS par (antigo, novo) WHERE chamado ->> 'cliente' = par.antigo
