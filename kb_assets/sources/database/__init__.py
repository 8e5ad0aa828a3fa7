"""A helpdesk's own database as a source, read through a file of SQL queries."""
