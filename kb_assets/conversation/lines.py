"""The channel's own few connections. A turn keeps one while a model reads, so that it keeps no seat."""

import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.gate import Gate
from kb_assets.search.kit import Kit

_LINES = 12
_FOR_MODELS = 8  # The rest are always there for clicks and commands.
_LONGEST_WAIT_SECONDS = 20


class Line:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._service: Connection | None = None
        self._gate: tuple[object, Gate] | None = None

    @property
    def service(self) -> Connection:
        assert self._service
        return self._service

    def connect(self) -> None:
        with suppress(psycopg.Error):
            if self._service:
                self._service.execute("")  # Finds a connection that the database has dropped.
                return
        self.close()
        self._service = self._database.connect(Role.SERVICE)

    def gate(self, kit: Kit) -> Gate:
        """The kit's gate, on this connection."""
        makings = (kit.language, kit.people, kit.rules)
        if not self._gate or self._gate[0] != makings:
            if self._gate:
                self._gate[1].close()
            self._gate = makings, Gate(kit.settings, self.service, *makings)
        return self._gate[1]

    def close(self) -> None:
        if self._gate:
            self._gate[1].close()
        if self._service:
            self._service.close()
        self._service = self._gate = None


class Lines:
    def __init__(self, database: Database) -> None:
        self._all = [Line(database) for _ in range(_LINES)]
        self._free = queue.LifoQueue[Line]()
        self._for_models = threading.Semaphore(_FOR_MODELS)
        for line in self._all:
            self._free.put(line)

    @contextmanager
    def line(self) -> Iterator[Line]:
        try:
            line = self._free.get(timeout=_LONGEST_WAIT_SECONDS)
        except queue.Empty:
            raise KbError("busy", "The server is busy. Try again in a moment.") from None
        try:
            line.connect()
            yield line
        except KbError:
            raise
        except BaseException:
            line.close()  # Whatever lock it may still hold ends with it.
            raise
        finally:
            self._free.put(line)

    @contextmanager
    def model_slot(self) -> Iterator[None]:
        if not self._for_models.acquire(blocking=False):
            raise KbError("model_busy", "Too many turns are waiting for a model. This one will be resumed.")
        try:
            yield
        finally:
            self._for_models.release()

    def close(self) -> None:
        for line in self._all:
            line.close()
