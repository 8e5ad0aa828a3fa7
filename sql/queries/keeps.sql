-- name: any_to_read
SELECT EXISTS (SELECT FROM limpo.chamado JOIN bruto.chamado USING (id)) AS found

-- name: staff_messages
-- The newest public messages of staff that lost a contact, as written and as they are served.
SELECT c.id, c.cliente, c.autores, m.texto, l.texto
FROM limpo.mensagem l JOIN bruto.mensagem m USING (chamado, ordem) JOIN bruto.chamado c ON c.id = m.chamado
WHERE l.acao = 'kept' AND NOT l.interna AND (l.papel = 'agent' OR (m.solucao AND l.papel = 'system'))
  AND l.texto ~ '\[(TELEFONE|EMAIL|ENDERECO|CEP)\]'
ORDER BY c.fechado_em DESC, c.id, m.ordem LIMIT %(size)s

-- name: texts_with_names
-- The tickets' texts that lost the name of someone outside the directory, as written and as masked.
SELECT c.id, c.cliente, c.autores, coalesce(m.texto, to_jsonb(c) ->> l.campo, ''), l.texto
FROM limpo.texto l JOIN bruto.chamado c ON c.id = l.chamado
LEFT JOIN bruto.mensagem m ON l.campo = 'mensagem' AND (m.chamado, m.ordem) = (l.chamado, l.ordem)
WHERE l.chamado = ANY (%(ids)s) AND 'person_name' = ANY (l.motivos) AND l.interna IS NOT TRUE
ORDER BY c.id, l.campo, l.ordem
