-- Queries for an invented helpdesk's database. Adapt a copy, and run `kb load URL --queries FILE`.
--
-- Write plain SELECTs, with no parameter, ORDER BY or LIMIT: each runs as a subquery, narrowed by id or date, so index
-- those columns. Only the tickets block is required, and any other may be repeated to read several tables. A line
-- that ends in the comment "if table.column" is used only where that column exists.
--
-- block        required columns                  optional columns
-- tickets      id, status, opened_at             key, title, description, original_description, client, confidential,
--                                                closed_at, updated_at, nature, subject, module, version,
--                                                fallback_status, the author
-- messages     ticket_id, text                   id, created_at, updated_at, internal, solution, refused, from_id,
--                                                the author
-- people                                         id, name, surname, role, login, email
-- links        ticket_id, to_id                  kind, created_at, updated_at
-- groups       ticket_id, name                   code, updated_at
-- attachments  ticket_id, path, internal         created_at, updated_at, from_id
-- merges       ticket_id, from_id, same_client
-- helpdesk                                       local_timestamps, encoded_labels
--
-- Any other column is an error, so that a misspelt `confidential` publishes nothing.
-- The author is `author_id`, which is looked up in people, or author_name, author_role, author_login and author_email.
-- A time without an offset is read in KB_TIMEZONE. In SQLite, write dates as ISO 8601 text.
--
-- A message or a file that a merge copied names its former ticket in `from_id`. It is internal unless merges shows
-- that merge, and every merge into the former ticket, with `same_client` true.
--
-- The helpdesk block gives one row. `encoded_labels` undoes the HTML entities in customers, labels and people's names.
-- `local_timestamps` takes MySQL's TIMESTAMP, as the server shows it, for a time in KB_TIMEZONE.

-- name: tickets
-- Return open tickets too, so that a reopened one is seen to leave. `client` must differ between customers, so use a
-- code if names can repeat. A status may be in the desk's own words; `fallback_status` stands in for an unknown one.
SELECT numero AS id, titulo AS title, relato AS description, empresa AS client, sigiloso AS confidential,
       CASE situacao WHEN 'F' THEN 'closed' ELSE 'open' END AS status,
       aberto_em AS opened_at, alterado_em AS updated_at, solicitante AS author_id
FROM chamados;

-- name: messages
SELECT chamado AS ticket_id, id, texto AS text, interno AS internal, autor AS author_id,
       criado_em AS created_at, alterado_em AS updated_at
FROM tramites;

-- name: people
-- Everyone here is masked, whether or not they wrote a message.
SELECT id, nome AS name, email, CASE WHEN equipe THEN 'agent' ELSE 'client' END AS role FROM pessoas;

-- name: links
SELECT chamado AS ticket_id, original AS to_id, 'duplicate' AS kind FROM duplicados;

-- name: groups
-- The queues or projects by which KB_EXCLUDE can leave a ticket out. A name may be a path, such as RH > Folha, and
-- `code` is a second name.
SELECT numero AS ticket_id, fila AS name FROM chamados;

-- name: attachments
-- A path lies within KB_ATTACHMENTS_DIR.
SELECT t.chamado AS ticket_id, a.caminho AS path, t.interno AS internal, a.criado_em AS created_at
FROM anexos a JOIN tramites t ON t.id = a.tramite;
