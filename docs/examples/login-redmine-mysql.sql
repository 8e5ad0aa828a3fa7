-- A login that can only read Redmine on MySQL or MariaDB.
-- Run this as an administrator in Redmine's database, with a password of your own, and with the host that will
-- connect in place of %.
-- The grant on attachments is optional.
CREATE USER 'kb_reader'@'%' IDENTIFIED BY 'PASSWORD';
GRANT SELECT ON issues TO 'kb_reader'@'%';
GRANT SELECT ON issue_statuses TO 'kb_reader'@'%';
GRANT SELECT ON issue_categories TO 'kb_reader'@'%';
GRANT SELECT ON issue_relations TO 'kb_reader'@'%';
GRANT SELECT ON trackers TO 'kb_reader'@'%';
GRANT SELECT ON versions TO 'kb_reader'@'%';
GRANT SELECT ON projects TO 'kb_reader'@'%';
GRANT SELECT ON journals TO 'kb_reader'@'%';
GRANT SELECT ON journal_details TO 'kb_reader'@'%';
GRANT SELECT ON email_addresses TO 'kb_reader'@'%';
GRANT SELECT ON members TO 'kb_reader'@'%';
GRANT SELECT ON member_roles TO 'kb_reader'@'%';
GRANT SELECT ON roles TO 'kb_reader'@'%';
GRANT SELECT ON attachments TO 'kb_reader'@'%';
GRANT SELECT (id, type, login, firstname, lastname, admin) ON users TO 'kb_reader'@'%';
