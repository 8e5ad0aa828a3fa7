-- Redmine 3 or later, on PostgreSQL, MySQL or SQLite. To adapt it, copy this file and pass the copy as --queries.
-- A closing status whose name is not known may mean a refusal, so its issues stay out. To take them in, edit
-- `fallback_status`. Each look for changes scans `issues`, so on a large desk add an index on its `updated_on`.

-- name: tickets
SELECT i.id,
       i.subject AS title,
       i.description,
       first_edit.old_value AS original_description,
       -- By name first, since is_closed is false for Resolvida and true for Rejeitada.
       s.name AS status,
       CASE WHEN s.is_closed THEN 'rejected' ELSE 'open' END AS fallback_status,
       -- Redmine shows nobody a project that is archived (9) or waits to be deleted (10).
       CASE WHEN p.status IN (9, 10) THEN TRUE ELSE i.is_private END AS confidential,
       -- Unlike a project's name, its identifier is unique and never changes.
       p.identifier AS client,
       i.created_on AS opened_at,
       -- closed_on is empty for Resolvida, and stays as it was when an issue is reopened.
       COALESCE(last_move.created_on, i.closed_on) AS closed_at,
       i.updated_on AS updated_at,
       t.name AS nature,
       c.name AS module,
       v.name AS version,
       i.author_id
FROM issues i
LEFT JOIN projects p ON p.id = i.project_id
LEFT JOIN issue_statuses s ON s.id = i.status_id
LEFT JOIN trackers t ON t.id = i.tracker_id
LEFT JOIN issue_categories c ON c.id = i.category_id
LEFT JOIN versions v ON v.id = i.fixed_version_id
LEFT JOIN journal_details first_edit ON first_edit.id = (
    SELECT MIN(d.id) FROM journals j JOIN journal_details d ON d.journal_id = j.id
    WHERE j.journalized_type = 'Issue' AND j.journalized_id = i.id AND d.property = 'attr' AND d.prop_key = 'description')
LEFT JOIN journals last_move ON last_move.id = (
    SELECT MAX(d.journal_id) FROM journals j JOIN journal_details d ON d.journal_id = j.id
    WHERE j.journalized_type = 'Issue' AND j.journalized_id = i.id AND d.property = 'attr' AND d.prop_key = 'status_id')

-- name: groups
-- The issue's project and each one above it. Archiving dates the project, and none of its issues.
SELECT i.id AS ticket_id, above.name, above.identifier AS code,
       CASE WHEN p.status = 9 THEN p.updated_on END AS updated_at
FROM issues i
JOIN projects p ON p.id = i.project_id
JOIN projects above ON above.lft <= p.lft AND above.rgt >= p.rgt

-- name: messages
-- Entries without notes stay in: from Redmine 5.1, one whose note was erased dates that change.
SELECT journalized_id AS ticket_id, id, notes AS text, user_id AS author_id, private_notes AS internal,
       updated_on AS updated_at,  -- if journals.updated_on
       created_on AS created_at
FROM journals
WHERE journalized_type = 'Issue'

-- name: people
-- An agent is an administrator, or may read private notes in some project. SQLite's true may be 't' or 1.
SELECT u.id, u.firstname AS name, u.lastname AS surname, u.login,
       (SELECT m.address FROM email_addresses m WHERE m.user_id = u.id ORDER BY m.is_default DESC, m.id LIMIT 1) AS email,
       CASE WHEN SUBSTR(CAST(u.admin AS CHAR(5)), 1, 1) IN ('t', '1')
              OR EXISTS (SELECT 1 FROM members m
                         JOIN member_roles mr ON mr.member_id = m.id
                         JOIN roles r ON r.id = mr.role_id
                         WHERE m.user_id = u.id AND r.permissions LIKE '%view_private_notes%') THEN 'agent'
            ELSE 'client' END AS role
FROM users u
WHERE u.type = 'User'

-- name: people
SELECT address AS email FROM email_addresses WHERE SUBSTR(CAST(is_default AS CHAR(5)), 1, 1) IN ('f', '0')

-- name: links
SELECT issue_from_id AS ticket_id, issue_to_id AS to_id, 'duplicate' AS kind
FROM issue_relations
WHERE relation_type = 'duplicates'

-- name: links
-- Redmine stores the lower id first. Here the newer issue points to the older.
SELECT issue_to_id AS ticket_id, issue_from_id AS to_id, 'related' AS kind
FROM issue_relations
WHERE relation_type = 'relates'

-- name: attachments
-- Redmine moves the files of a private note to a public entry of the same author and moment. Here they stay internal.
SELECT a.container_id AS ticket_id, a.created_on AS created_at,
       -- No way to join texts is common to the three databases.
       REPLACE(REPLACE('{folder}/{file}', '{folder}', COALESCE(NULLIF(a.disk_directory, ''), '.')),
               '{file}', a.disk_filename) AS path,
       EXISTS (SELECT 1 FROM journals j
               JOIN journal_details d ON d.journal_id = j.id AND d.property = 'attachment'
               JOIN journals note ON note.journalized_type = 'Issue' AND note.journalized_id = j.journalized_id
                                 AND note.user_id = j.user_id AND note.created_on = j.created_on
               WHERE j.journalized_type = 'Issue' AND j.journalized_id = a.container_id
                 AND RTRIM(d.prop_key) = RTRIM(CAST(a.id AS CHAR(20)))
                 AND SUBSTR(CAST(note.private_notes AS CHAR(5)), 1, 1) IN ('t', '1')) AS internal
FROM attachments a
WHERE a.container_type = 'Issue'
