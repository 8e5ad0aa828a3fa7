-- GLPI 9.5 to 11, on MySQL or MariaDB. To adapt it, copy this file and pass the copy as --queries.
-- Text goes as it is stored: the cleaning tells GLPI's three encodings apart and undoes one layer.
-- GLPI has no confidential flag, and no original description: its history keeps only 255 characters.

-- name: helpdesk
-- Whether time zones are enabled is in a PHP file, and not in the database.
-- Until a time zone is chosen in its settings, GLPI writes its own clock's time in the server's zone. If the login
-- may not read the settings, the server tells: GLPI cannot use time zones on one that knows none by name.
SELECT COALESCE(
           NOT EXISTS (SELECT 1 FROM glpi_configs  -- if glpi_configs.value
                       WHERE context = 'core' AND name = 'timezone' AND value NOT IN ('', '0')),  -- if glpi_configs.value
           CONVERT_TZ(NOW(), 'UTC', 'America/Sao_Paulo') IS NULL) AS local_timestamps,
       TRUE AS encoded_labels

-- name: tickets
SELECT t.id,
       t.name AS title,
       t.content AS description,
       CASE WHEN t.is_deleted THEN 'deleted' WHEN t.status = 5 THEN 'solved' WHEN t.status = 6 THEN 'closed'
            ELSE 'open' END AS status,
       -- Entities in different branches may share a name.
       CONCAT_WS(' #', COALESCE(e.name, 'entity'), t.entities_id) AS client,
       t.date AS opened_at,
       COALESCE(t.solvedate, t.closedate) AS closed_at,
       t.date_mod AS updated_at,
       CASE t.type WHEN 1 THEN 'incidente' WHEN 2 THEN 'requisição' END AS nature,
       SUBSTRING_INDEX(REPLACE(REPLACE(c.completename, ' &#62; ', ' > '), ' &gt; ', ' > '), ' > ', 1) AS module,
       c.completename AS subject,
       -- A requester without an account is user 0, known only by an address.
       NULLIF(r.users_id, 0) AS author_id,
       NULLIF(r.alternative_email, '') AS author_email,
       CASE WHEN r.users_id = 0 THEN 'client' END AS author_role
FROM glpi_tickets t
LEFT JOIN glpi_entities e ON e.id = t.entities_id
LEFT JOIN glpi_itilcategories c ON c.id = t.itilcategories_id
LEFT JOIN glpi_tickets_users r
       ON r.id = (SELECT MIN(a.id) FROM glpi_tickets_users a WHERE a.tickets_id = t.id AND a.type = 1)

-- name: groups
SELECT t.id AS ticket_id, c.completename AS name
FROM glpi_tickets t
JOIN glpi_itilcategories c ON c.id = t.itilcategories_id

-- name: groups
-- The ticket's entity and each one above it, whose path starts its own. INSTR discards most of the others cheaply.
SELECT t.id AS ticket_id, a.completename AS name, CONCAT(a.name, ' #', a.id) AS code
FROM glpi_tickets t
JOIN glpi_entities e ON e.id = t.entities_id
JOIN glpi_entities a
  ON a.id = e.id
  OR (INSTR(e.completename, a.name)
      AND INSTR(REPLACE(e.completename, '&#62;', '>'), CONCAT(REPLACE(a.completename, '&#62;', '>'), ' > ')) = 1)

-- name: merges
-- A merge copies follow-ups and tasks from the ticket in sourceitems_id, whatever its entity, and sends that one to
-- the bin. Once it is purged, nothing tells whose text they are.
SELECT m.ticket_id, m.from_id, origin.entities_id = t.entities_id AS same_client
FROM (SELECT items_id AS ticket_id, sourceitems_id AS from_id FROM glpi_itilfollowups
      WHERE itemtype = 'Ticket' AND sourceitems_id > 0
      UNION SELECT tickets_id, sourceitems_id FROM glpi_tickettasks WHERE sourceitems_id > 0) m
LEFT JOIN glpi_tickets t ON t.id = m.ticket_id
LEFT JOIN glpi_tickets origin ON origin.id = m.from_id

-- name: messages
-- If a merged ticket has been restored from the bin, its copies are left out.
SELECT f.items_id AS ticket_id, f.id, f.content AS text, NULLIF(f.users_id, 0) AS author_id,
       f.date AS created_at, f.date_mod AS updated_at, f.is_private <> 0 AS internal,
       NULLIF(f.sourceitems_id, 0) AS from_id
FROM glpi_itilfollowups f
LEFT JOIN glpi_tickets origin ON origin.id = f.sourceitems_id AND origin.id <> f.items_id
WHERE f.itemtype = 'Ticket' AND COALESCE(origin.is_deleted, 1) = 1

-- name: messages
SELECT k.tickets_id AS ticket_id, k.id, k.content AS text, NULLIF(k.users_id, 0) AS author_id,
       k.date AS created_at, k.date_mod AS updated_at, k.is_private <> 0 AS internal,
       NULLIF(k.sourceitems_id, 0) AS from_id
FROM glpi_tickettasks k
LEFT JOIN glpi_tickets origin ON origin.id = k.sourceitems_id AND origin.id <> k.tickets_id
WHERE COALESCE(origin.is_deleted, 1) = 1

-- name: messages
-- 4 is refused. Any other is the technician's solution: accepted (3), or still waiting for the requester.
SELECT s.items_id AS ticket_id, s.id, s.content AS text, NULLIF(s.users_id, 0) AS author_id,
       s.date_creation AS created_at, s.date_mod AS updated_at, s.status <> 4 AS solution, s.status = 4 AS refused
FROM glpi_itilsolutions s
WHERE s.itemtype = 'Ticket'

-- name: people
-- An agent has been assigned a ticket, or may update tickets (2). An Observer may be assigned but not update;
-- a Hotliner, the reverse.
SELECT u.id, u.firstname AS name, u.realname AS surname, u.name AS login,
       (SELECT m.email FROM glpi_useremails m WHERE m.users_id = u.id ORDER BY m.is_default DESC, m.id LIMIT 1) AS email,
       CASE WHEN u.name = 'glpi-system' THEN 'system'
            WHEN EXISTS (SELECT 1 FROM glpi_tickets_users a WHERE a.users_id = u.id AND a.type = 2)
              OR EXISTS (SELECT 1 FROM glpi_profiles_users p
                         JOIN glpi_profilerights r ON r.profiles_id = p.profiles_id
                         WHERE p.users_id = u.id AND r.name = 'ticket' AND r.rights & 2) THEN 'agent'
            ELSE 'client' END AS role
FROM glpi_users u

-- name: people
SELECT email FROM glpi_useremails WHERE is_default = 0

-- name: people
SELECT DISTINCT alternative_email AS email, CASE WHEN users_id = 0 AND type = 1 THEN 'client' END AS role
FROM glpi_tickets_users
WHERE alternative_email <> ''

-- name: links
-- GLPI stores a pair in either order. Here the newer ticket points to the older.
SELECT tickets_id_1 AS ticket_id, tickets_id_2 AS to_id, IF(link = 2, 'duplicate', 'related') AS kind
FROM glpi_tickets_tickets
WHERE tickets_id_1 > tickets_id_2

-- name: links
SELECT tickets_id_2 AS ticket_id, tickets_id_1 AS to_id, IF(link = 2, 'duplicate', 'related') AS kind
FROM glpi_tickets_tickets
WHERE tickets_id_2 > tickets_id_1

-- name: attachments
-- Whoever sent a file with a private note took it for private, even where GLPI shows it to all.
-- A note's file may be filed under the ticket too, or only there. So it is internal if a private note has it or was
-- written within a minute of it, in this ticket or in the one that a merge brought it from.
SELECT i.items_id AS ticket_id, d.filepath AS path, i.date_creation AS created_at, i.date_mod AS updated_at,
       merged.sourceitems_id AS from_id,
       EXISTS (SELECT 1 FROM (SELECT FALSE AS before_merge UNION SELECT TRUE) side
               JOIN glpi_documents_items filed ON filed.id = IF(side.before_merge, there.id, i.id)
               LEFT JOIN glpi_itilfollowups f
                      ON f.itemtype = 'Ticket' AND f.items_id = filed.items_id AND f.is_private <> 0
               LEFT JOIN glpi_tickettasks k ON k.tickets_id = filed.items_id AND k.is_private <> 0
               LEFT JOIN glpi_documents_items in_f
                      ON in_f.documents_id = d.id AND in_f.itemtype = 'ITILFollowup' AND in_f.items_id = f.id
               LEFT JOIN glpi_documents_items in_k
                      ON in_k.documents_id = d.id AND in_k.itemtype = 'TicketTask' AND in_k.items_id = k.id
               WHERE in_f.id IS NOT NULL OR ABS(TIMESTAMPDIFF(SECOND, f.date, filed.date_mod)) <= 60
                  OR in_k.id IS NOT NULL OR ABS(TIMESTAMPDIFF(SECOND, k.date, filed.date_mod)) <= 60)
       -- The merge's follow-up may have been deleted. Its link to the merged ticket stays.
       OR EXISTS (SELECT 1 FROM glpi_tickets_tickets l
                  JOIN glpi_tickets origin ON origin.id = l.tickets_id_1 AND origin.is_deleted = 1
                  JOIN glpi_documents_items o ON o.itemtype = 'Ticket' AND o.items_id = origin.id
                  WHERE l.tickets_id_2 = t.id AND o.documents_id = d.id AND origin.entities_id <> t.entities_id)
       OR i.is_private <> 0  -- if glpi_documents_items.is_private
       AS internal
FROM glpi_documents_items i
JOIN glpi_documents d ON d.id = i.documents_id AND d.is_deleted = 0 AND d.filepath <> ''
JOIN glpi_tickets t ON t.id = i.items_id
-- A merge does not mark the documents that it copies. One came from a merged ticket that has it too; failing that,
-- it may have come from any that was purged.
LEFT JOIN glpi_itilfollowups merged ON merged.id = (
    SELECT f.id FROM glpi_itilfollowups f
    LEFT JOIN glpi_tickets origin ON origin.id = f.sourceitems_id
    LEFT JOIN glpi_documents_items o ON o.itemtype = 'Ticket' AND o.items_id = origin.id
    WHERE f.itemtype = 'Ticket' AND f.items_id = i.items_id AND f.sourceitems_id > 0
      AND (origin.id IS NULL OR o.documents_id = i.documents_id)
    ORDER BY origin.id IS NULL, f.id LIMIT 1)
LEFT JOIN glpi_documents_items there ON there.id = (
    SELECT MIN(o.id) FROM glpi_documents_items o
    WHERE o.documents_id = d.id AND o.itemtype = 'Ticket' AND o.items_id = merged.sourceitems_id)
WHERE i.itemtype = 'Ticket'

-- name: attachments
SELECT f.items_id AS ticket_id, d.filepath AS path, i.date_creation AS created_at, i.date_mod AS updated_at,
       NULLIF(f.sourceitems_id, 0) AS from_id,
       f.is_private <> 0
       OR i.is_private <> 0  -- if glpi_documents_items.is_private
       AS internal
FROM glpi_itilfollowups f
JOIN glpi_documents_items i ON i.itemtype = 'ITILFollowup' AND i.items_id = f.id
JOIN glpi_documents d ON d.id = i.documents_id AND d.is_deleted = 0 AND d.filepath <> ''
LEFT JOIN glpi_tickets origin ON origin.id = f.sourceitems_id AND origin.id <> f.items_id
WHERE f.itemtype = 'Ticket' AND COALESCE(origin.is_deleted, 1) = 1

-- name: attachments
SELECT k.tickets_id AS ticket_id, d.filepath AS path, i.date_creation AS created_at, i.date_mod AS updated_at,
       NULLIF(k.sourceitems_id, 0) AS from_id,
       k.is_private <> 0
       OR i.is_private <> 0  -- if glpi_documents_items.is_private
       AS internal
FROM glpi_tickettasks k
JOIN glpi_documents_items i ON i.itemtype = 'TicketTask' AND i.items_id = k.id
JOIN glpi_documents d ON d.id = i.documents_id AND d.is_deleted = 0 AND d.filepath <> ''
LEFT JOIN glpi_tickets origin ON origin.id = k.sourceitems_id AND origin.id <> k.tickets_id
WHERE COALESCE(origin.is_deleted, 1) = 1

-- name: attachments
SELECT s.items_id AS ticket_id, d.filepath AS path, i.date_creation AS created_at, i.date_mod AS updated_at,
       FALSE
       OR i.is_private <> 0  -- if glpi_documents_items.is_private
       AS internal
FROM glpi_itilsolutions s
JOIN glpi_documents_items i ON i.itemtype = 'ITILSolution' AND i.items_id = s.id
JOIN glpi_documents d ON d.id = i.documents_id AND d.is_deleted = 0 AND d.filepath <> ''
WHERE s.itemtype = 'Ticket'
