"""The log of who read which case and who changed what. It holds names of keys, ids and codes, never text."""

from collections.abc import Iterable
from typing import Protocol

from kb_assets.db.queries import Connection, queries

_SQL = queries("activity")


class Actor(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def role(self) -> str: ...


def record(
    connection: Connection, who: Actor, action: str, tickets: Iterable[int] = (), subject: object = None
) -> None:
    """Call it in the transaction of the change. `subject` is the id of an article, a request or a receipt."""
    entry = {"by": who.name, "role": who.role, "action": action, "tickets": list(tickets)}
    connection.execute(_SQL["record"], {**entry, "subject": None if subject is None else str(subject)})
