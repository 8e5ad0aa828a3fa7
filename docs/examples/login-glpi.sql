-- A login that can only read GLPI on MySQL or MariaDB.
-- Run this as an administrator in GLPI's database, with a password of your own, and with the host that will
-- connect in place of %.
-- The grants on glpi_documents and glpi_documents_items serve only the attachments. That on glpi_configs serves
-- only to read GLPI's time zone.
CREATE USER 'kb_reader'@'%' IDENTIFIED BY 'PASSWORD';
GRANT SELECT ON glpi_tickets TO 'kb_reader'@'%';
GRANT SELECT ON glpi_tickets_users TO 'kb_reader'@'%';
GRANT SELECT ON glpi_tickets_tickets TO 'kb_reader'@'%';
GRANT SELECT ON glpi_itilfollowups TO 'kb_reader'@'%';
GRANT SELECT ON glpi_tickettasks TO 'kb_reader'@'%';
GRANT SELECT ON glpi_itilsolutions TO 'kb_reader'@'%';
GRANT SELECT ON glpi_itilcategories TO 'kb_reader'@'%';
GRANT SELECT ON glpi_useremails TO 'kb_reader'@'%';
GRANT SELECT ON glpi_profiles_users TO 'kb_reader'@'%';
GRANT SELECT ON glpi_profilerights TO 'kb_reader'@'%';
GRANT SELECT ON glpi_documents_items TO 'kb_reader'@'%';
GRANT SELECT (id, filepath, is_deleted) ON glpi_documents TO 'kb_reader'@'%';
GRANT SELECT (context, name, value) ON glpi_configs TO 'kb_reader'@'%';
GRANT SELECT (id, name, completename) ON glpi_entities TO 'kb_reader'@'%';
GRANT SELECT (id, name, firstname, realname) ON glpi_users TO 'kb_reader'@'%';
