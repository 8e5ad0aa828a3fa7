"""Asks the database one question for any number of requests, with a connection and a thread of its own."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

import psycopg

from kb_assets import errors
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError

Answer = TypeVar("Answer")

PATIENCE_SECONDS = 3.0
ABANDON_SECONDS = 10.0  # A connection can hang for good while the database is well again.
_MOST_UNDER_WAY = 3
_SQL = queries("monitoring")


class Probe(Generic[Answer]):
    """Use it from the event loop only. It needs no worker thread and no searcher, which may all be busy."""

    def __init__(self, database: Database, ask: Callable[[Connection], Answer], keep_seconds: float) -> None:
        self._database, self._ask, self._keep_seconds = database, ask, keep_seconds
        self._attempts: list[Future[Answer | KbError]] = []  # The newest is last.
        self._began = self._ended = 0.0
        self._idle: Connection | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    async def answer(self) -> Answer | KbError:
        """Give a recent answer, or wait a little for the next."""
        if self._is_due():
            self._begin()
        attempt = self._attempts[-1]
        if not attempt.done() and (left := self._began + PATIENCE_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([asyncio.wrap_future(attempt)], timeout=left)
        if attempt.done():
            return attempt.result()
        return KbError(
            "database_hung", "The database does not answer in time. Check its server and its network."
        )

    def close(self) -> None:
        self._is_closed = True
        self._keep(None)

    def _is_due(self) -> bool:
        if not self._attempts:
            return True
        if self._attempts[-1].done():
            return time.monotonic() - self._ended >= self._keep_seconds
        under_way = sum(not each.done() for each in self._attempts)
        return time.monotonic() - self._began >= ABANDON_SECONDS and under_way < _MOST_UNDER_WAY

    def _begin(self) -> None:
        attempt = Future[Answer | KbError]()
        self._attempts = [*(each for each in self._attempts if not each.done()), attempt]
        self._began = time.monotonic()
        # A hung attempt must not keep the server from stopping, as an executor's thread would.
        threading.Thread(target=self._run, args=(attempt,), daemon=True).start()

    def _run(self, attempt: Future[Answer | KbError]) -> None:
        outcome = errors.attempt(self._ask_on_any_connection)
        self._ended = time.monotonic()
        attempt.set_result(outcome)

    def _ask_on_any_connection(self) -> Answer:
        with self._lock:
            kept, self._idle = self._idle, None
        if kept:
            with suppress(psycopg.OperationalError):  # The database may have restarted since, and be well.
                return self._ask_on(kept)
        return self._ask_on(self._database.connect(Role.SERVICE))

    def _ask_on(self, service: Connection) -> Answer:
        try:
            service.execute(_SQL["be_impatient"])
            answer = self._ask(service)
        except BaseException:
            service.close()
            raise
        self._keep(service)
        return answer

    def _keep(self, service: Connection | None) -> None:
        with self._lock:
            spare, self._idle = [self._idle, service], None
            if not self._is_closed:
                self._idle = spare.pop()
        for connection in filter(None, spare):
            connection.close()
