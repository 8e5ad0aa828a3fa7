-- name: mark_extracted
-- Takes the staged tickets, which the caller moves into `bruto` to have one place fewer to search.
UPDATE controle.chamado SET etapa = 'extraido', extraido_em = now() WHERE etapa = 'lido' RETURNING id

-- name: tickets
-- The tickets in the base, closed or open.
SELECT id FROM controle.chamado WHERE fora IS NULL UNION ALL SELECT id FROM controle.aberto
UNION SELECT chamado FROM servico.correcao ORDER BY id

-- name: raw_texts
SELECT id AS chamado, 'bruto' AS camada, campo, 0 AS ordem, texto
FROM bruto.todos,
     LATERAL (VALUES ('titulo', titulo), ('descricao', descricao), ('descricao_original', descricao_original),
                     ('assunto', assunto), ('natureza', natureza), ('modulo', modulo), ('versao', versao),
                     ('chave', chave)) AS campos (campo, texto)
WHERE id = ANY (%(ids)s) AND texto <> ''
UNION ALL
SELECT chamado, 'bruto', 'mensagem', ordem, texto FROM bruto.mensagem WHERE chamado = ANY (%(ids)s) AND texto <> ''

-- name: traces
-- What ties each ticket to people, apart from its text: authors, hashes and customers.
SELECT c.id, coalesce(b.autores, '{}') AS autores, coalesce(i.resumos, '{}') AS resumos,
       c.etapa = 'vetorizado' AND b.id IS NOT NULL AND c.id NOT IN (SELECT chamado FROM servico.correcao) AS em_dia,
       ARRAY[b.cliente, f.cliente] AS clientes
FROM controle.chamado c
LEFT JOIN bruto.todos b USING (id) LEFT JOIN limpo.ficha f USING (id)
LEFT JOIN controle.identificador i ON i.chamado = c.id
WHERE c.id = ANY (%(ids)s) ORDER BY c.id

-- name: later_texts
-- The texts of these tickets in `limpo` and `pronto`.
SELECT chamado, 'texto' AS camada, campo, ordem, texto FROM limpo.texto WHERE chamado = ANY (%(ids)s) AND texto <> ''
UNION ALL
SELECT chamado, 'limpo', campo, ordem, texto FROM limpo.mantido WHERE chamado = ANY (%(ids)s)
UNION ALL
SELECT chamado, 'correcao', 'correcao', versao, texto FROM servico.correcao WHERE chamado = ANY (%(ids)s) AND texto <> ''
UNION ALL
SELECT chamado, 'pronto', '', 0,
       concat_ws(E'\n', chave, k.titulo, conversa, f.assunto, f.natureza, f.modulo, f.versao)
FROM pronto.caso k JOIN pronto.fio f USING (chamado) WHERE chamado = ANY (%(ids)s)
UNION ALL
SELECT chamado, 'aberto', '', 0, concat_ws(E'\n', chave, titulo, descricao, assunto, natureza, modulo, versao)
FROM pronto.aberto WHERE chamado = ANY (%(ids)s)

-- name: rewrite_messages
UPDATE bruto.mensagens SET textos = controle.emendar(textos, (
    SELECT jsonb_agg(novo || jsonb_build_object('motivos', array_remove(motivos, %(reason)s) || %(reason)s::text))
    FROM jsonb_array_elements(%(texts)s) AS novo JOIN bruto.mensagem m ON m.ordem = (novo -> 'ordem')::integer
    WHERE m.chamado = %(ticket)s))
WHERE chamado = %(ticket)s

-- name: rewrite_field
WITH aberto AS (UPDATE bruto.aberto SET {column} = %(text)s WHERE id = %(ticket)s)
UPDATE bruto.chamado
SET {column} = %(text)s,
    extracao = extracao || jsonb_build_object(
        %(field)s::text,
        jsonb_build_array('kept', (coalesce(extracao -> %(field)s::text -> 1, '[]') - %(reason)s::text) || to_jsonb(%(reason)s::text)))
WHERE id = %(ticket)s

-- name: rewrite_masked
UPDATE limpo.textos SET textos = controle.emendar(textos, (
    SELECT jsonb_agg(novo || jsonb_build_object('impressao', NULL,
                                                'motivos', array_remove(motivos, %(reason)s) || %(reason)s::text))
    FROM jsonb_array_elements(%(texts)s) AS novo
    JOIN limpo.texto t ON (t.campo, t.ordem) = (novo ->> 'campo', (novo -> 'ordem')::integer)
    WHERE t.chamado = %(ticket)s))
WHERE chamado = %(ticket)s

-- name: drop_traces
-- A hash of a short text can be guessed, so those of the tickets that named the person go too.
WITH autores AS (
    UPDATE bruto.chamado SET autores = ARRAY(SELECT unnest(autores) EXCEPT SELECT unnest(%(authors)s::bigint[]) ORDER BY 1)
    WHERE id = ANY (%(ids)s)
), do_aberto AS (
    UPDATE bruto.aberto SET autores = ARRAY(SELECT unnest(autores) EXCEPT SELECT unnest(%(authors)s::bigint[]))
    WHERE id = ANY (%(ids)s)
), resumos AS (
    UPDATE controle.identificador SET resumos = ARRAY(SELECT unnest(resumos) EXCEPT SELECT unnest(%(hashes)s::bigint[]))
    WHERE chamado = ANY (%(ids)s)
), linhas AS (
    DELETE FROM controle.linha WHERE chamado = ANY (%(ids)s)
)
UPDATE controle.chamado
SET partes = '{0}', etapa = CASE WHEN expirado_em IS NULL THEN least(etapa, 'extraido') ELSE etapa END
WHERE id = ANY (%(ids)s) AND fora IS NULL

-- name: drop_derived
-- Drops what was derived from text that showed the person, and sends the tickets back to be trimmed again.
WITH limpo AS (DELETE FROM limpo.chamado WHERE id = ANY (%(ids)s)),
     vetores AS (DELETE FROM limpo.vetor_guardado WHERE chamado = ANY (%(ids)s)),
     historico AS (UPDATE controle.limpezas
                   SET textos = (SELECT jsonb_agg(t || '{"resumo": 0}') FROM jsonb_array_elements(textos) AS t)
                   WHERE chamado = ANY (%(ids)s))
UPDATE controle.chamado SET etapa = least(etapa, 'mascarado') WHERE id = ANY (%(ids)s) AND fora IS NULL

-- name: drop_model_answers
-- All of them go, since one may rest on a typed question, which no ticket leads to.
DELETE FROM servico.resposta

-- name: drop_trails
-- A trail holds hashes of its tickets' words, and a hash of a short word can be guessed.
DELETE FROM servico.investigacao WHERE chamados && %(ids)s::bigint[]

-- name: open_incidents
SELECT count(*) FROM servico.investigacao WHERE incidente = 'open'

-- name: trail_subjects
SELECT id, about FROM servico.investigacao, jsonb_extract_path_text(trilha, 'topic', 'facts', 'typed') AS about
WHERE about IS NOT NULL

-- name: drop_trails_by_id
DELETE FROM servico.investigacao WHERE id = ANY (%(ids)s::bigint[])

-- name: drop_terms
DELETE FROM servico.peso WHERE termo = ANY (%(terms)s::bigint[])

-- name: mark_erased
WITH historico AS (DELETE FROM controle.limpezas WHERE chamado = ANY (%(ids)s)),
     revisao AS (DELETE FROM controle.revisao WHERE chamado = ANY (%(ids)s))
UPDATE controle.chamado
SET fora = 'erased', etapa = NULL, resumo = NULL, partes = NULL, anexos = NULL, tamanho = NULL, retido = false, aberto_em = NULL,
    entrou_em = NULL, expirado_em = NULL, sensivel = '{}'
WHERE id = ANY (%(ids)s)

-- name: every_ticket
-- Every ticket that a read has met, and whether it is marked as erased.
SELECT id, fora IS NOT DISTINCT FROM 'erased' FROM controle.chamado

-- name: questions
SELECT id, titulo, texto FROM servico.pergunta WHERE titulo <> '' OR texto <> ''

-- name: rewrite_question
UPDATE servico.pergunta SET titulo = %(title)s, texto = %(text)s WHERE id = %(id)s

-- name: reasons
-- Why leads reopened decisions.
SELECT id, motivo FROM servico.decisao WHERE motivo IS NOT NULL

-- name: rewrite_reason
UPDATE servico.decisao SET motivo = %(text)s WHERE id = %(id)s

-- name: key_names
-- The names of API keys and of people who signed in, wherever one is stored.
SELECT nome FROM servico.credencial UNION SELECT por FROM servico.aposentado
UNION SELECT nome FROM servico.grupo UNION SELECT assunto FROM servico.registro WHERE starts_with(acao, 'group.')
UNION SELECT por FROM servico.relato WHERE por IS NOT NULL
UNION SELECT por FROM servico.correcao
UNION SELECT por FROM servico.decisao
UNION SELECT por FROM servico.pergunta WHERE por IS NOT NULL
UNION SELECT por FROM servico.investigacao UNION SELECT decidida_por FROM servico.investigacao WHERE aprovada IS NOT NULL
UNION SELECT DISTINCT por FROM servico.registro UNION SELECT assunto FROM servico.registro WHERE starts_with(acao, 'key.')
UNION SELECT por FROM servico.pedido
UNION SELECT assunto FROM servico.registro WHERE acao = 'session.revoke'
UNION SELECT nome FROM servico.sessao UNION SELECT login FROM servico.sessao WHERE login IS NOT NULL

-- name: rename_key
WITH aposentado AS (UPDATE servico.aposentado SET por = %(new)s WHERE por = %(old)s),
     pedido AS (UPDATE servico.pedido SET por = %(new)s WHERE por = %(old)s),
     registro AS (UPDATE servico.registro
                  SET por = CASE por WHEN %(old)s THEN %(new)s ELSE por END,
                      assunto = CASE WHEN acao ~ '^(key|session)[.]' AND assunto = %(old)s THEN %(new)s ELSE assunto END
                  WHERE por = %(old)s OR acao ~ '^(key|session)[.]' AND assunto = %(old)s),
     sessao AS (DELETE FROM servico.sessao WHERE %(old)s IN (nome, login)),
     relato AS (UPDATE servico.relato SET por = %(new)s WHERE por = %(old)s),
     correcao AS (UPDATE servico.correcao SET por = %(new)s WHERE por = %(old)s),
     decisao AS (UPDATE servico.decisao SET por = %(new)s WHERE por = %(old)s),
     pergunta AS (UPDATE servico.pergunta SET por = %(new)s WHERE por = %(old)s),
     investigacao AS (UPDATE servico.investigacao
                      SET por = CASE por WHEN %(old)s THEN %(new)s ELSE por END,
                          decidida_por = CASE decidida_por WHEN %(old)s THEN %(new)s ELSE decidida_por END
                      WHERE %(old)s IN (por, decidida_por))
UPDATE servico.credencial SET nome = %(new)s WHERE nome = %(old)s

-- name: rename_group
WITH registro AS (UPDATE servico.registro SET assunto = %(new)s WHERE starts_with(acao, 'group.') AND assunto = %(old)s)
UPDATE servico.grupo SET nome = %(new)s WHERE nome = %(old)s

-- name: analyze
-- The statements that renew PostgreSQL's statistics, which keep samples of each column. `controle` holds no text.
SELECT format('ANALYZE %%I.%%I', schemaname, tablename) AS statement FROM pg_tables
WHERE schemaname = ANY (%(schemas)s) AND schemaname <> 'controle'

-- name: recipients
-- Where the text of these tickets was sent, and why.
SELECT destino AS destination, finalidade AS purpose, array_agg(DISTINCT chamado) AS tickets, count(*) AS texts,
       min(feita_em) AS first_at, max(feita_em) AS last_at
FROM servico.transferencia WHERE chamado = ANY (%(ids)s) AND bloqueio IS NULL GROUP BY 1, 2 ORDER BY 1, 2

-- name: readers
-- These served tickets by customer, and whether that customer can search them.
SELECT f.cliente AS customer, EXISTS (SELECT FROM acesso.login l WHERE l.cliente = f.cliente) AS has_access,
       array_agg(chamado ORDER BY chamado) AS tickets
FROM (SELECT chamado, cliente FROM pronto.fio UNION ALL SELECT chamado, cliente FROM pronto.aberto) AS f
WHERE chamado = ANY (%(ids)s) GROUP BY f.cliente ORDER BY 1

-- name: tickets_by_author
SELECT autor, count(*) AS tickets FROM bruto.todos, unnest(autores) AS autor WHERE autor = ANY (%(authors)s) GROUP BY 1

-- name: tickets_named
-- The tickets that a typed name can mean, as an id, a text id or a key.
SELECT id FROM controle.chamado WHERE id IN (%(id)s, %(derived)s)
UNION SELECT id FROM bruto.todos WHERE upper(chave) = upper(%(key)s)
UNION SELECT id FROM bruto.entrada WHERE upper(chamado ->> 'chave') = upper(%(key)s)
UNION SELECT id FROM limpo.chamado WHERE upper(chave) = upper(%(key)s)
ORDER BY id LIMIT 10

-- name: masked_keys
-- The keys that the server may read: masked, and not under the audit's suspicion.
SELECT chamado, texto FROM limpo.texto t
WHERE chamado = ANY (%(ids)s) AND campo = 'chave' AND texto <> ''
  AND NOT EXISTS (SELECT FROM controle.achado WHERE chamado = t.chamado AND campo = 'chave')

-- name: keys
SELECT id, chave FROM bruto.todos WHERE id = ANY (%(ids)s) AND chave IS NOT NULL
UNION SELECT id, chave FROM limpo.chamado WHERE id = ANY (%(ids)s) AND chave IS NOT NULL
