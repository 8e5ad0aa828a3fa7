-- The columns of GLPI 10 that the preset reads, with their types and keys, and an invented history.

CREATE TABLE glpi_entities (id int unsigned PRIMARY KEY, name varchar(255), completename text);
CREATE TABLE glpi_configs (context varchar(150), name varchar(150), value text, UNIQUE (context, name));
CREATE TABLE glpi_itilcategories (id int unsigned PRIMARY KEY, completename text);
CREATE TABLE glpi_users (
    id int unsigned PRIMARY KEY, name varchar(255), firstname varchar(255), realname varchar(255),
    password varchar(255) DEFAULT 'hash', api_token varchar(255));
CREATE TABLE glpi_useremails (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, users_id int unsigned NOT NULL, email varchar(255),
    is_default tinyint NOT NULL DEFAULT 0, UNIQUE (users_id, email));
CREATE TABLE glpi_profiles_users (users_id int unsigned NOT NULL, profiles_id int unsigned NOT NULL, KEY (users_id));
CREATE TABLE glpi_profilerights (
    profiles_id int unsigned NOT NULL, name varchar(255), rights int NOT NULL, UNIQUE (profiles_id, name));
CREATE TABLE glpi_tickets (
    id int unsigned PRIMARY KEY, entities_id int unsigned NOT NULL DEFAULT 0, name varchar(255), content longtext,
    status int NOT NULL DEFAULT 1, type int NOT NULL DEFAULT 1, itilcategories_id int unsigned NOT NULL DEFAULT 0,
    is_deleted tinyint NOT NULL DEFAULT 0,
    date timestamp NULL, solvedate timestamp NULL, closedate timestamp NULL, date_mod timestamp NULL,
    KEY (date), KEY (date_mod), KEY (status), KEY (entities_id), KEY (is_deleted));
CREATE TABLE glpi_tickets_users (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, tickets_id int unsigned NOT NULL, type int NOT NULL,
    users_id int unsigned NOT NULL, alternative_email varchar(255),
    UNIQUE (tickets_id, type, users_id, alternative_email), KEY (users_id, type));
CREATE TABLE glpi_tickets_tickets (
    tickets_id_1 int unsigned NOT NULL, tickets_id_2 int unsigned NOT NULL, link int NOT NULL,
    UNIQUE (tickets_id_1, tickets_id_2), KEY (tickets_id_2));
CREATE TABLE glpi_itilfollowups (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, itemtype varchar(100) NOT NULL, items_id int unsigned NOT NULL,
    users_id int unsigned NOT NULL DEFAULT 0, content longtext, is_private tinyint NOT NULL DEFAULT 0,
    sourceitems_id int unsigned NOT NULL DEFAULT 0, date timestamp NULL, date_mod timestamp NULL,
    KEY (itemtype, items_id), KEY (date), KEY (date_mod), KEY (sourceitems_id));
CREATE TABLE glpi_tickettasks (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, tickets_id int unsigned NOT NULL,
    users_id int unsigned NOT NULL DEFAULT 0, content longtext, is_private tinyint NOT NULL DEFAULT 0,
    sourceitems_id int unsigned NOT NULL DEFAULT 0, date timestamp NULL, date_mod timestamp NULL,
    KEY (tickets_id), KEY (date), KEY (date_mod));
CREATE TABLE glpi_itilsolutions (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, itemtype varchar(100) NOT NULL, items_id int unsigned NOT NULL,
    users_id int unsigned NOT NULL DEFAULT 0, content longtext, status int NOT NULL DEFAULT 1,
    date_creation timestamp NULL, date_mod timestamp NULL,
    KEY (itemtype, items_id), KEY (date_creation), KEY (date_mod));
CREATE TABLE glpi_documents (
    id int unsigned PRIMARY KEY, filename varchar(255), filepath varchar(255), is_deleted tinyint NOT NULL DEFAULT 0);
CREATE TABLE glpi_documents_items (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, documents_id int unsigned NOT NULL, itemtype varchar(100) NOT NULL,
    items_id int unsigned NOT NULL, date_creation timestamp NULL, date_mod timestamp NULL,
    KEY (documents_id, itemtype, items_id), KEY (itemtype, items_id));

SET time_zone = '+00:00';
INSERT INTO glpi_configs VALUES ('core', 'timezone', 'America/Sao_Paulo'), ('core', 'language', 'pt_BR');
INSERT INTO glpi_entities VALUES
    (0, 'Raiz', 'Raiz'), (1, 'Matriz', 'Raiz > Matriz'), (2, 'Matriz', 'Raiz &#62; Sal &#38; Mar &#62; Matriz'),
    (3, 'Sal &#38; Mar', 'Raiz > Sal &#38; Mar'), (4, 'Sal', 'Raiz > Sal');
INSERT INTO glpi_itilcategories VALUES (1, 'Fiscal > NF-e'), (2, 'Folha &#62; Férias');
INSERT INTO glpi_users (id, name, firstname, realname) VALUES
    (6, 'glpi-system', NULL, 'Support'), (7, 'ztavora', 'Zuleide', 'Tavora'), (8, 'obrito', 'Olegario', 'Brito'),
    (9, 'icalada', 'Ivone', 'Calada');
INSERT INTO glpi_useremails (users_id, email, is_default) VALUES (7, 'zuzu@casa.example', 0), (7, 'zu@acme.example', 1);
INSERT INTO glpi_profilerights VALUES (1, 'ticket', 5), (1, 'project', 2), (6, 'ticket', 168967);
INSERT INTO glpi_profiles_users VALUES (7, 1), (9, 6);
INSERT INTO glpi_tickets (id, entities_id, status, type, itilcategories_id, name, content) VALUES
    (1, 1, 6, 1, 1, 'Nota rejeitada', '&lt;p&gt;A tag &amp;lt;vICMS&amp;gt; vem com &amp;amp;lt; na nota&lt;/p&gt;'),
    (2, 2, 5, 2, 2, 'Férias sem média',
     '&#60;p&#62;A tag &#38;lt;vICMS&#38;gt; vem com &#38;amp;lt; na nota&#60;/p&#62;'),
    (3, 3, 6, 1, 0, 'Boleto pendente', '<p>A tag &lt;vICMS&gt; vem com &amp;lt; na nota</p>'),
    (4, 1, 10, 1, 0, 'Aguarda aprovação', 'Compra de um monitor'),
    (5, 1, 6, 1, 0, 'Mesclado', 'A remessa volta'),
    (6, 3, 6, 1, 0, 'Mesclado da mesma entidade', 'O convênio venceu');
UPDATE glpi_tickets SET date = '2018-01-10 12:00:00', date_mod = '2018-01-12 12:00:00', is_deleted = id IN (5, 6),
    solvedate = IF(id = 4, NULL, '2018-01-11 12:00:00'), closedate = IF(status = 6, '2018-01-12 12:00:00', NULL);
INSERT INTO glpi_tickets_users (tickets_id, type, users_id, alternative_email) VALUES
    (1, 2, 8, ''), (1, 1, 7, ''), (1, 1, 9, ''), (2, 1, 0, 'visitante@fora.example');
INSERT INTO glpi_tickets_tickets VALUES (1, 2, 2), (3, 1, 1), (5, 3, 3);
INSERT INTO glpi_itilfollowups (itemtype, items_id, users_id, is_private, sourceitems_id, date, content) VALUES
    ('Ticket', 1, 8, 1, 0, '2018-01-10 13:00:00', 'Conferir a fila quasar'),
    ('Ticket', 1, 7, 0, 0, '2018-01-10 16:00:00', 'Continua igual'),
    ('Problem', 1, 8, 0, 0, '2018-01-10 13:00:00', 'De um problema, não de um chamado'),
    ('Ticket', 3, 7, 0, 5, '2018-01-10 13:00:00', 'A remessa volta'),
    ('Ticket', 3, 0, 0, 6, '2018-01-10 14:00:00', 'O convênio venceu');
INSERT INTO glpi_tickettasks (tickets_id, users_id, is_private, date, content) VALUES
    (1, 9, 0, '2018-01-10 14:00:00', 'Certificado conferido'), (2, 9, 1, '2018-01-10 14:00:00', 'Ligar depois');
INSERT INTO glpi_itilsolutions (itemtype, items_id, users_id, status, date_creation, content) VALUES
    ('Ticket', 1, 8, 4, '2018-01-10 15:00:00', 'Reinicie o emissor'),
    ('Ticket', 1, 8, 3, '2018-01-11 12:00:00', 'Zuleide, baixe o XML autorizado pelo monitor'),
    ('Ticket', 2, 8, 2, '2018-01-11 12:00:00', 'Marque a incidência na rubrica'),
    ('Change', 2, 8, 3, '2018-01-11 12:00:00', 'De uma mudança');
INSERT INTO glpi_documents (id, filepath, is_deleted) VALUES
    (1, 'TXT/aa/opening.TXT', 0), (2, 'TXT/aa/private.TXT', 0), (3, 'TXT/aa/public.TXT', 0), (4, 'TXT/aa/task.TXT', 0),
    (5, 'TXT/aa/solution.TXT', 0), (6, 'TXT/aa/binned.TXT', 1), (7, NULL, 0), (8, 'TXT/aa/with-a-note.TXT', 0),
    (9, 'TXT/aa/merged.TXT', 0), (10, 'TXT/aa/problem.TXT', 0);
INSERT INTO glpi_documents_items (documents_id, itemtype, items_id) VALUES
    (1, 'Ticket', 1), (2, 'ITILFollowup', 1), (2, 'Ticket', 1), (3, 'ITILFollowup', 2), (4, 'TicketTask', 2),
    (5, 'ITILSolution', 3), (6, 'Ticket', 1), (7, 'Ticket', 1), (8, 'Ticket', 2), (9, 'Ticket', 5), (9, 'Ticket', 3),
    (10, 'ITILFollowup', 3), (10, 'Problem', 1);
UPDATE glpi_documents_items SET date_creation = IF(documents_id = 8, '2018-01-10 14:00:02', '2018-01-10 12:00:00');
UPDATE glpi_documents_items SET date_mod = date_creation;
