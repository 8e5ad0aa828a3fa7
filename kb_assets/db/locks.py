"""Advisory locks. Unlike a row or a Dagster pool slot, they end with the process that holds them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from kb_assets.db.queries import Connection, queries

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
    REQUESTS = 0x6B620008
    WEBHOOK = 0x6B620030  # Apart from the outbox's, so that a slow receiver holds up nothing else.
    WHATSAPP_SENDER = 0x6B620031
    HELD = 0x6B620022  # One ticket's reports and decisions.
    PREVIEW = 0x6B620023  # Confirming one.
    WHATSAPP_CONTACT = 0x6B620060  # Taking one sender's messages.
    WHATSAPP_SENDERS = 0x6B620061  # Exclusive to change a mapping, and shared to begin a conversation by one.
    POOLER = 0x6B620028  # Left behind on purpose, to see a pooler free it.
    DECISION = 0x6B620035  # Leads acting on causes, which several investigations may share.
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
    """Take the lock without waiting, and yield whether it was free."""
    key = {"lock": int(lock), "name": name}
    taken = connection.one(bool, _SQL["take_if_free"], key)
    try:
        yield taken
    finally:
        if taken and not connection.closed:
            connection.execute(_SQL["release"], key)


@contextmanager
def holding_by_polling(connection: Connection, lock: Lock) -> Iterator[None]:
    """Wait for the lock outside any statement, since a concurrent index build under it waits for them all."""
    while True:
        with holding_if_free(connection, lock) as taken:
            if taken:
                yield
                return
        time.sleep(0.2)


def is_held(connection: Connection, *locks: Lock) -> bool:
    return connection.one(bool, _SQL["is_held"], {"locks": [int(lock) for lock in locks]})
