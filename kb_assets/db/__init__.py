"""PostgreSQL: the embedded server, migrations, logins and named queries."""
