"""The log of who read which case and who changed what. It holds names of keys, ids and codes, never text.

Each action has its Portuguese in `serving/officer/log_words.toml`.
"""

import getpass
import os
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from kb_assets.db.queries import Connection, queries

_SQL = queries("activity")


class Actor(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def role(self) -> str: ...


class _Keyless(NamedTuple):
    name: str
    role: str


PIPELINE = _Keyless("kb", "pipeline")


def operator() -> Actor:
    """Give whoever runs this command, by their system login."""
    try:
        return _Keyless(getpass.getuser(), "operator")
    except (KeyError, OSError):  # A container's user may have no name.
        return _Keyless(f"uid {os.getuid()}", "operator")


def record(
    connection: Connection,
    who: Actor,
    action: str,
    tickets: Iterable[int] = (),
    subject: object = None,
    *,
    client: str | None = None,
) -> None:
    """Call it in the transaction of the change. `subject` is the id of an article, a request or a receipt."""
    about = {"subject": None if subject is None else str(subject), "client": client}
    connection.execute(_SQL["record"], {**_entry(who, action, tickets), **about})


def record_reading(
    connection: Connection, who: Actor, action: str, tickets: Iterable[int], *, polled: bool = False
) -> None:
    """Call it before the tickets' text is sent, and send none if it fails: a log with holes proves nothing.

    What a page asks for again and again is `polled`.
    """
    entry = {**_entry(who, action, tickets), "subject": None, "client": None}
    if entry["tickets"] and not (polled and connection.one(bool, _SQL["just_recorded"], entry)):
        connection.execute(_SQL["record"], entry)


def record_polled(connection: Connection, who: Actor, action: str, subject: str) -> None:
    """Record a reading that a page repeats by itself, unless the same one was just recorded."""
    if not connection.one(bool, _SQL["just_recorded"], {**_entry(who, action, ()), "subject": subject}):
        record(connection, who, action, subject=subject)


def _entry(who: Actor, action: str, tickets: Iterable[int]) -> dict[str, object]:
    return {"by": who.name, "role": who.role, "action": action, "tickets": list(dict.fromkeys(tickets))}
