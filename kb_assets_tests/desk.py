"""A small helpdesk in SQLite, which tests edit as its users would."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from kb_assets.sources.source import SourceOptions

QUERIES = """
-- name: tickets
SELECT id, title, client, status, confidential, opened_at, updated_at FROM ticket;
-- name: messages
SELECT ticket_id, text, internal, author_name, 'agent' AS author_role, updated_at FROM note;
"""
SUBJECTS = ["Boleto sem registro", "Nota rejeitada", "Férias sem média", "Etiqueta torta", "Estoque negativo"]


class Desk:
    def __init__(self, folder):
        self._file = folder / "desk.sqlite"
        self.url = f"sqlite:///{self._file}"
        self.options = SourceOptions(queries=folder / "desk.sql")
        self.options.queries.write_text(QUERIES)
        self.run(
            "CREATE TABLE ticket (id INTEGER PRIMARY KEY, title, client, status, confidential, opened_at, updated_at)"
        )
        self.run("CREATE TABLE note (ticket_id INTEGER, text, internal, author_name, updated_at)")
        for number, subject in enumerate(SUBJECTS, 1):
            when = f"2024-0{number}-01T12:00:00+00:00"
            self.add(number, subject, when)
            self.note(number, f"Reprocesse a rotina r{number}x e confira o resultado.", when)

    def run(self, statement, *values):
        with closing(sqlite3.connect(self._file)) as connection, connection:
            connection.execute(statement, values)

    def add(self, number, title, when=None):
        self.run(
            "INSERT INTO ticket VALUES (?, ?, 'acme', 'closed', 0, ?, ?)", number, title, *[when or now()] * 2
        )

    def note(self, number, text, when=None, author="Olegario Bittencourt"):
        self.run("INSERT INTO note VALUES (?, ?, 0, ?, ?)", number, text, author, when or now())


def now():
    return datetime.now(UTC).isoformat()
