"""Admits a connection only if it is a session of its own, which a pooler such as PgBouncer may not give.

Locks, a run's name and the settings that keep text out of the server's log all live in the session.
"""

from collections.abc import Callable
from typing import NamedTuple

import psycopg
from psycopg import sql

from kb_assets.db.locks import Lock
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("pooler")
# Whose turn it is to ask, of two clients. A pool that lends the process last used gives both the same one, and a
# pool that takes turns gives one of them two. In a busy pool, each turn is another chance to see either.
_TURNS = (0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0)
_RESET_WAIT = "10s"
_sound_pools: set[tuple[str, int, str, str]] = set()


class _Session(NamedTuple):
    process: int
    database: str
    login: str


def admit(connection: Connection, connect_again: Callable[[], Connection]) -> None:
    """Note what a new connection really reaches, and test its pool if this process has not yet done so."""
    info, session = connection.info, _session(connection)
    connection.database_name = session.database
    connection.is_pooled = session.process != info.backend_pid
    pool = (info.host, info.port, info.dbname, info.user)
    if connection.is_pooled and pool not in _sound_pools:
        with connect_again() as other:
            process = _require_own_processes(connection, other)
            other.execute(_SQL["take_lock"], {"lock": int(Lock.POOLER)})
        _require_reset(connection, process)
        _sound_pools.add(pool)
    if session.login != info.user:
        raise KbError(
            "pooler_unfit",
            "A pooler reaches the database under another login than the one given, which would lift every limit on "
            "what a key sees. Take `user=` off the database's line in pgbouncer.ini, or connect directly.",
        )


def _session(connection: Connection) -> _Session:
    """A pooler lets a client in at once, and looks for a server only at its first statement."""
    try:
        return connection.one(_Session, _SQL["session"])
    except psycopg.errors.ProtocolViolation:
        raise KbError(
            "database_unreachable",
            "The pooler gave no connection to the database: its pool is full, or it cannot log in to PostgreSQL. "
            "See its log, and the pool sizes in docs/examples/pgbouncer.ini.",
        ) from None


def _require_own_processes(first: Connection, second: Connection) -> int:
    """Give the server process of the second. This only reads, so it leaves nothing on a process that others share."""
    owners: dict[int, int] = {}
    for turn in _TURNS:
        process = _session((first, second)[turn]).process
        if owners.setdefault(process, turn) != turn or list(owners.values()).count(turn) > 1:
            raise KbError(
                "pooler_unfit",
                "KB_DATABASE_URL leads to a pooler in transaction or statement mode, where locks and settings pass "
                "from one client to another; nothing was written. Set pool_mode = session, or connect directly: "
                "on Neon, to the host without `-pooler`; on Supabase, to the database's own host, not port 6543.",
            )
    return next(process for process, turn in owners.items() if turn == 1)


def _require_reset(connection: Connection, process: int) -> None:
    """Wait for the lock that a client left behind, as a killed load would."""
    wait = sql.SQL(_SQL["wait_for_lock"]).format(wait=_RESET_WAIT, lock=int(Lock.POOLER), process=process)
    try:
        connection.execute(wait)
    except psycopg.errors.LockNotAvailable:
        raise KbError(
            "pooler_unfit",
            "The pooler keeps a client's locks after it leaves, so one killed load would block all others; nothing "
            "was written. Set server_reset_query = DISCARD ALL in pgbouncer.ini.",
        ) from None
