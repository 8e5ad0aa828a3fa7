-- name: any
SELECT EXISTS (SELECT FROM pronto.artigo)

-- name: shown
-- Those of these articles that the login may see, in the order asked.
SELECT id, titulo AS title, texto AS text, alterado_em AS updated_at
FROM unnest(%(ids)s::uuid[]) WITH ORDINALITY AS pedido (id, lugar) JOIN pronto.artigo USING (id) ORDER BY lugar

-- name: listing
-- One article, or a page of those that hold every word. One whose ticket is out of search gives no text,
-- and only a lead gets it or a held one.
SELECT a.id, CASE WHEN tem_origem THEN titulo ELSE '' END AS title,
       CASE WHEN NOT tem_origem THEN '' WHEN %(id)s::uuid IS NULL THEN left(texto, 200) ELSE texto END AS text,
       alterado_em AS updated_at, chamado AS ticket, chave AS key,
       CASE WHEN NOT tem_origem THEN 'ticket_out' WHEN retido IN ('restored', 'reported') THEN retido
            WHEN retido IS NOT NULL THEN 'held' ELSE 'published' END AS state,
       sensivel AS sensitive,
       CASE WHEN para_todos THEN 'all' WHEN para_alguns THEN 'some' ELSE 'staff' END AS audience,
       clientes AS clients, importado AS imported, %(lead)s AND alteravel AS can_change
FROM servico.ficha_do_artigo a
WHERE (%(id)s::uuid IS NULL OR a.id = %(id)s) AND (%(lead)s OR tem_origem AND retido IS NULL)
  AND (%(ticket)s::bigint IS NULL OR chamado = %(ticket)s)
  AND (%(words)s = '' OR tem_origem AND NOT EXISTS (
      SELECT FROM string_to_table(lower(public.unaccent(%(words)s)), ' ') AS palavra
      WHERE strpos(lower(public.unaccent(titulo || ' ' || texto)), palavra) = 0))
ORDER BY tem_origem AND retido IS NULL, alterado_em DESC, a.id LIMIT %(limit)s OFFSET %(offset)s

-- name: create
INSERT INTO servico.artigo (chamado, titulo, texto, sensivel, importado, resumo)
VALUES (%(ticket)s, %(title)s, %(text)s, %(sensitive)s, %(source)s, %(digest)s) RETURNING id

-- name: rewrite
-- A lead's edit, or with a digest an import's. The pipeline then cleans it again, with all that the job knows.
-- One that was sensitive has been shown as staff's alone, so rewording it must not hand it to its old audience.
WITH publico AS (DELETE FROM servico.publico USING servico.artigo a WHERE artigo = a.id AND a.id = %(id)s AND sensivel)
UPDATE servico.artigo
SET titulo = %(title)s, texto = %(text)s, sensivel = %(sensitive)s, retido = NULL, regras = NULL,
    para_todos = para_todos AND NOT sensivel,
    alterado_em = clock_timestamp(), resumo = coalesce(%(digest)s, resumo),
    editado = %(digest)s::bigint IS NULL AND (editado OR (titulo, texto) <> (%(title)s, %(text)s))
WHERE id = %(id)s

-- name: delete
DELETE FROM servico.artigo WHERE id = %(id)s

-- name: share
WITH antigo AS (DELETE FROM servico.publico WHERE artigo = %(id)s),
     novo AS (INSERT INTO servico.publico SELECT %(id)s, unnest(%(clients)s::text[]))
UPDATE servico.artigo SET para_todos = %(all)s WHERE id = %(id)s

-- name: lock
SELECT FROM servico.artigo WHERE id = %(id)s FOR UPDATE

-- name: customers
SELECT cliente FROM servico.cliente_conhecido ORDER BY 1

-- name: one_import_at_a_time
SELECT pg_advisory_xact_lock(%(source)s::bigint)

-- name: imported_before
-- The article that has this very text, or else the one that the same file gave under this title.
SELECT id, igual AS is_same, editado AS was_edited
FROM servico.artigo,
     LATERAL (SELECT (titulo, texto) = (%(title)s, %(text)s) OR resumo IS NOT DISTINCT FROM %(digest)s AS igual) AS i
WHERE importado = %(source)s OR (titulo = %(title)s AND texto = %(text)s) ORDER BY igual DESC LIMIT 1

-- name: for_an_assistant
-- The origin of each article that the policy on sensitive content lets leave.
SELECT id, chamado FROM servico.artigo, servico.base
WHERE id = ANY (%(ids)s::uuid[]) AND (NOT sensivel OR sensiveis = 'send')

-- name: save_vector
-- Changes nothing if the text has changed meanwhile.
INSERT INTO servico.vetor_do_artigo
SELECT id, %(model)s, %(vector)s::halfvec, CASE WHEN %(failed)s THEN now() + interval '1 hour' END
FROM servico.artigo WHERE (id, titulo, texto) = (%(id)s, %(title)s, %(text)s) FOR SHARE
ON CONFLICT (artigo, modelo) DO UPDATE SET vetor = excluded.vetor, repetir_em = excluded.repetir_em

-- name: is_due
SELECT EXISTS (SELECT FROM controle.artigo WHERE regras IS DISTINCT FROM %(rules)s)
    OR EXISTS (SELECT FROM controle.artigo_sem_vetor) OR EXISTS (SELECT FROM controle.artigo_sem_chamado) AS due

-- name: drop_orphans
DELETE FROM servico.artigo WHERE id IN (SELECT id FROM controle.artigo_sem_chamado)

-- name: to_clean
SELECT id FROM servico.artigo WHERE regras IS DISTINCT FROM %(rules)s ORDER BY id

-- name: stored
-- These articles, or all. They stay locked, so that no lead's edit is written over.
SELECT id, titulo AS title, texto AS text, chamado AS ticket FROM servico.artigo
WHERE coalesce(id = ANY (%(ids)s::uuid[]), true) ORDER BY id FOR UPDATE

-- name: cleaned
-- Only a lead takes back the hold after a restore or a reported leak, or the flag for sensitive content.
UPDATE servico.artigo
SET titulo = %(title)s, texto = %(text)s, sensivel = sensivel OR %(sensitive)s, regras = %(rules)s,
    retido = CASE WHEN retido IN ('restored', 'reported') THEN retido ELSE %(held)s END
WHERE id = %(id)s

-- name: clean_again
UPDATE servico.artigo SET regras = NULL WHERE id = ANY (%(ids)s::uuid[])

-- name: texts
SELECT id, titulo || ' ' || texto FROM servico.artigo

-- name: models_that_lack_some
SELECT nome, especificacao, destino, dimensoes, ativo, ordenador FROM pronto.modelo
WHERE nome IN (SELECT modelo FROM controle.artigo_sem_vetor)

-- name: to_embed
SELECT id, titulo AS title, texto AS text, chamado AS ticket
FROM controle.artigo_sem_vetor JOIN servico.artigo USING (id) WHERE modelo = %(model)s ORDER BY id

-- name: totals
SELECT count(*) FILTER (WHERE retido IS NULL) AS rows, count(retido) AS articles_held FROM controle.artigo

-- name: erase
-- A hash of a short text can be guessed, so those of the text that named the person go too.
UPDATE servico.artigo
SET titulo = %(title)s, texto = %(text)s, regras = NULL, resumo = NULL,
    importado = CASE WHEN titulo = %(title)s THEN importado END
WHERE id = %(id)s

-- name: written_from
SELECT id FROM servico.artigo WHERE chamado = ANY (%(ids)s::bigint[])

-- name: count
SELECT count(*) FROM servico.artigo

-- name: carry_forward
-- After a restore: an article is as the replaced base had it. One that was deleted since comes back held.
LOCK antes_servico.artigo, antes_servico.publico IN SHARE MODE;
DELETE FROM servico.artigo a
WHERE id IN (SELECT id FROM (TABLE antes_servico.artigo EXCEPT TABLE servico.artigo) AS outros)
   OR EXISTS (SELECT FROM antes_servico.artigo b WHERE b.importado = a.importado AND b.id <> a.id);
WITH novos AS (
    INSERT INTO servico.artigo
    SELECT novo.* FROM antes_servico.artigo a,
                       jsonb_populate_record(NULL::servico.artigo, to_jsonb(a) - 'regras') AS novo
    ON CONFLICT DO NOTHING
)
UPDATE servico.artigo SET retido = 'restored', para_todos = false WHERE id NOT IN (SELECT id FROM antes_servico.artigo);
DELETE FROM servico.publico;
INSERT INTO servico.publico TABLE antes_servico.publico;
DELETE FROM servico.artigo WHERE id IN (SELECT id FROM controle.artigo_sem_chamado)

-- name: hold_noted
-- After a restore with no base to ask: holds the articles that the home's journal says were changed since.
WITH publico AS (DELETE FROM servico.publico WHERE artigo = ANY (%(ids)s::uuid[]))
UPDATE servico.artigo SET retido = 'restored', para_todos = false WHERE id = ANY (%(ids)s::uuid[])
