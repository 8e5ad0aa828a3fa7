"""From what a person types for a ticket to its id."""

from kb_assets.db.queries import Connection
from kb_assets.ticket import id_in, id_of, tidy


def as_key(typed: str) -> str:
    return tidy(typed).removeprefix("#")


def tickets_named(connection: Connection, statement: str, typed: str) -> list[int]:
    """Find the tickets that `typed` can mean, by a statement that this role may run. A known number is an id."""
    number, key = id_in(as_key(typed)), as_key(typed)
    ids = connection.all(int, statement, {"id": number, "derived": id_of(key), "key": key})
    return [ticket for ticket in ids if ticket == number] or ids
