-- name: any_to_read
SELECT EXISTS (SELECT FROM limpo.chamado JOIN bruto.chamado USING (id)) AS found

-- name: staff_messages
-- The newest public messages of staff that lost a contact, as written and as they are served.
SELECT c.id, c.cliente, c.autores, par.escrita, par.servida
FROM (SELECT id, cliente, autores, fechado_em FROM bruto.chamado ORDER BY fechado_em DESC, id OFFSET 0) AS c, LATERAL (
    SELECT ordem, m.texto AS escrita, l.texto AS servida
    FROM (SELECT * FROM limpo.mensagem WHERE chamado = c.id OFFSET 0) AS l
    JOIN (SELECT * FROM bruto.mensagem WHERE chamado = c.id OFFSET 0) AS m USING (ordem)
    WHERE l.acao = 'kept' AND NOT l.interna AND (l.papel = 'agent' OR (m.solucao AND l.papel = 'system'))
      AND l.texto ~ '\[(TELEFONE|EMAIL|ENDERECO|CEP)\]'
    OFFSET 0
) AS par
ORDER BY c.fechado_em DESC, c.id, par.ordem LIMIT %(size)s

-- name: texts_with_names
-- The tickets' texts that lost the name of someone outside the directory, as written and as masked.
-- A plain join would unpack all of a ticket's messages again for each of them.
SELECT c.id, c.cliente, c.autores, l.escrito, l.texto
FROM bruto.chamado c,
     LATERAL (SELECT jsonb_object_agg(ordem, texto) AS escritas FROM bruto.mensagem WHERE chamado = c.id) AS m,
     LATERAL (SELECT campo, ordem, texto, coalesce(m.escritas ->> ordem::text, to_jsonb(c) ->> campo, '') AS escrito
              FROM limpo.texto WHERE chamado = c.id AND 'person_name' = ANY (motivos) AND interna IS NOT TRUE
              OFFSET 0) AS l
WHERE c.id = ANY (%(ids)s)
ORDER BY c.id, l.campo, l.ordem
