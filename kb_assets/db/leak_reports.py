"""What the server and the job both do about reported leaks. The reasons are in sql/functions/18_held.sql."""

from kb_assets.db.locks import Lock
from kb_assets.db.queries import Connection, queries

_SQL = queries("held")


def withdraw_reported(connection: Connection) -> None:
    """Take the reported tickets out of `pronto`, and note where each held one is found.

    If a step is running it gives up within a second, and they stay hidden until the next call.
    """
    connection.execute(_SQL["withdraw_reported"], {"lock": int(Lock.BASE)})
