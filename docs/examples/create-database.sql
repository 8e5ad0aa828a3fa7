-- Makes the database for KB_DATABASE_URL. Change the password, and run this file with psql as an administrator.

-- The owner need not be a superuser. It makes a login for each of the base's roles, and for each customer with a key.
CREATE ROLE kb LOGIN CREATEROLE PASSWORD 'a long random password';
CREATE DATABASE kb OWNER kb ENCODING 'UTF8' TEMPLATE template0;

-- These keep ticket text out of the server's log. On a managed server, you can set them in its parameters instead.
ALTER DATABASE kb SET log_min_messages = log;
ALTER DATABASE kb SET log_min_error_statement = panic;
ALTER DATABASE kb SET log_parameter_max_length = 0;
ALTER DATABASE kb SET log_error_verbosity = terse;

\connect kb
CREATE EXTENSION vector;
