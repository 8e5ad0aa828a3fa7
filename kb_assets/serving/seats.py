"""A few seats, each with its own connections and kit. A request has one to itself, in its caller's scope."""

import queue
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.search.kit import Kit
from kb_assets.search.searcher import Searcher

_SEATS = 4
_SCOPES_KEPT_OPEN = 4  # For each seat; so the server never holds more than 20 connections.
_LONGEST_WAIT_SECONDS = 20


class _Seat:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kit: Kit | None = None
        self._searchers: OrderedDict[str | None, Searcher] = OrderedDict()

    def kit(self) -> Kit:
        """Asking whether it is current also finds a connection that the database has dropped."""
        with suppress(psycopg.Error):
            if self._kit and self._kit.is_current():
                return self._kit
        self.close()
        service = self._database.connect(Role.SERVICE)
        try:
            self._kit = Kit(service, self._database.settings)
        except BaseException:
            service.close()
            raise
        return self._kit

    def searcher(self, client: str | None) -> Searcher:
        kit = self.kit()
        searcher = self._searchers.pop(client, None) or Searcher(self._reader(kit.service, client), kit)
        self._searchers[client] = searcher
        if len(self._searchers) > _SCOPES_KEPT_OPEN:
            self._searchers.popitem(last=False)[1].reader.close()
        return searcher

    def _reader(self, service: Connection, client: str | None) -> Connection:
        if client is None:
            return self._database.connect(Role.READER)
        if reader := self._database.connect_as_known_customer(service, client):
            return reader
        raise KbError(
            "no_customer_login", "That customer has no login. Make it a new key with `kb keys add`."
        )

    def close(self) -> None:
        while self._searchers:
            self._searchers.popitem()[1].reader.close()
        if self._kit:
            self._kit.gate.close()
            self._kit.service.close()
        self._kit = None


class Seats:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._all = [_Seat(database) for _ in range(_SEATS)]
        self._free = queue.LifoQueue[_Seat]()
        for seat in self._all:
            self._free.put(seat)

    @contextmanager
    def kit(self) -> Iterator[Kit]:
        with self._seat() as seat:
            yield seat.kit()

    @contextmanager
    def searcher(self, client: str | None) -> Iterator[Searcher]:
        """As staff when `client` is None, else under that customer's own login."""
        with self._seat() as seat:
            yield seat.searcher(client)

    @contextmanager
    def _seat(self) -> Iterator[_Seat]:
        try:
            seat = self._free.get(timeout=_LONGEST_WAIT_SECONDS)
        except queue.Empty:
            raise KbError("busy", "The server is busy. Try again in a moment.") from None
        try:
            yield seat
        except psycopg.Error:
            seat.close()
            raise
        finally:
            self._free.put(seat)

    def close(self) -> None:
        for seat in self._all:
            seat.close()
