"""Advisory locks. Unlike a row or a Dagster pool slot, they end with the process that holds them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from kb_assets.db.queries import Connection, one, queries

_SQL = queries("locks")


class Lock(IntEnum):
    SCHEMA = 0x6B620001
    LOAD = 0x6B620002
    BASE = 0x6B620003  # Shared by the steps of ranges; exclusive for a step over the whole history.
    RANGE = 0x6B620004
    CONVERSATION = 0x6B620050
    SPENDING = 0x6B620005
    OUTBOX = 0x6B620006
    DAGSTER = 0x6B620007  # Making or migrating its tables.
    ANSWER = 0x6B620080  # One question to a chat model.


@contextmanager
def holding(connection: Connection, lock: Lock, name: str = "", shared: bool = False) -> Iterator[None]:
    key = {"lock": int(lock), "name": name}
    connection.execute(_SQL["take_shared" if shared else "take"], key)
    try:
        yield
    finally:
        if not connection.closed:
            connection.execute(_SQL["release_shared" if shared else "release"], key)


@contextmanager
def holding_if_free(connection: Connection, lock: Lock, name: str = "") -> Iterator[bool]:
    """It never waits, and yields whether it took the lock."""
    key = {"lock": int(lock), "name": name}
    taken = one(connection, _SQL["take_if_free"], key).taken
    try:
        yield taken
    finally:
        if taken and not connection.closed:
            connection.execute(_SQL["release"], key)


@contextmanager
def holding_by_polling(connection: Connection, lock: Lock) -> Iterator[None]:
    """For a holder that builds an index concurrently, which would wait for any statement that waits for the lock."""
    while True:
        with holding_if_free(connection, lock) as taken:
            if taken:
                yield
                return
        time.sleep(0.2)


def is_held(connection: Connection, *locks: Lock) -> bool:
    return bool(one(connection, _SQL["is_held"], {"locks": [int(lock) for lock in locks]}).held)
