"""The limit of a connection of the restricted login. The database keeps it, and only the service can set it.

All limited staff share that login, so a new combination of groups needs no new role. A limit is tied to the
connection's process and to a random pass: a connection with no limit, or with another's pass, sees no ticket.
"""

import secrets
from collections.abc import Collection

from kb_assets.db.queries import Connection, queries

_SQL = queries("limits")


def set_limit(service: Connection, restricted: Connection, customers: Collection[str]) -> None:
    """Make the connection see these customers only. It asks first, since a rename or a restore changes a limit."""
    process, present = restricted.one(tuple[int, list[str]], _SQL["of_this_connection"])
    if present != (wanted := sorted(customers)):
        values = {"process": process, "pass": secrets.token_hex(16), "customers": wanted}
        service.execute(_SQL["grant"], values)
        restricted.execute(_SQL["show_pass"], values)


def within(connection: Connection, tickets: Collection[int]) -> list[int]:
    """Keep the tickets that the connection's limit takes in. With no limit, that is all of them."""
    return connection.all(int, _SQL["within"], {"ids": list(tickets)})
