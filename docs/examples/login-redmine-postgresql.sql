-- A login that can only read Redmine on PostgreSQL.
-- Run this as an administrator in Redmine's database, with a password of your own.
-- The grant on attachments is optional.
CREATE ROLE kb_reader LOGIN PASSWORD 'PASSWORD';
GRANT SELECT ON issues, issue_statuses, issue_categories, issue_relations, trackers, versions, projects,
    journals, journal_details, email_addresses, members, member_roles, roles, attachments TO kb_reader;
GRANT SELECT (id, type, login, firstname, lastname, admin) ON users TO kb_reader;
