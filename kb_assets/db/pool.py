"""A pool of the service role's connections, each of which is lent with the objects that were built on it.

A pool has one login, while each customer has a reader's login of its own. So the readers are among those objects.
"""

import atexit
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from typing import Any, Generic, TypeVar

import psycopg
from psycopg_pool import ConnectionPool, PoolTimeout

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError

# The library's warnings quote the driver's messages and a connection's login.
logging.getLogger("psycopg.pool").setLevel(logging.CRITICAL)

ALL_IN_USE = ("busy", "The server is busy. Try again in a moment.")
_WAITS_SECONDS = (1, 19)  # The first is short, so that a failure to connect is reported promptly.
_FOREVER_SECONDS = 1e9  # A session is slow to build, so no connection is closed for its age.


class Session:
    """A pooled connection. A subclass adds what is worth keeping from one request to the next."""

    def __init__(self, database: Database, service: Connection) -> None:
        self.database, self.service = database, service

    def is_current(self) -> bool:
        """It must ask the database something, since that is also the test of the connection."""
        ConnectionPool.check_connection(self.service)
        return True

    def close(self) -> None:
        """Release what the subclass holds. The pool closes `service` itself."""


S = TypeVar("S", bound=Session)


class SessionPool(Generic[S]):
    def __init__(
        self,
        database: Database,
        size: int,
        build: Callable[[Database, Connection], S],
        cap: Callable[[], AbstractContextManager[None]] | None = None,
    ) -> None:
        """With a `cap` on the sessions in use, `size` are kept, and any more are closed after one use."""
        self.database, self._build, self._cap = database, build, cap
        self._unlent = threading.Semaphore(size)
        self._sessions: dict[Connection, S] = {}
        self._failure: Exception | None = None

        class Checked(Connection):
            @classmethod
            def connect(cls, *_: object, **__: object) -> Any:
                return self._connect()

        self._pool = ConnectionPool[Connection](
            connection_class=Checked,
            min_size=0,
            max_size=size,
            open=False,
            max_lifetime=_FOREVER_SECONDS,
            max_idle=_FOREVER_SECONDS,
            reconnect_timeout=0,  # The next request tries again, so no back-off delays a recovery.
            num_workers=1,
        )
        atexit.register(self.close)  # Left open, the pool would wait for its threads at exit, and warn.

    @contextmanager
    def session(self) -> Iterator[S]:
        """Lend a working, current session to one thread. It fails with `busy` if none comes free in time."""
        with self._capped(self._cap) if self._cap else self._kept_session() as session:
            yield session

    @contextmanager
    def _capped(self, cap: Callable[[], AbstractContextManager[None]]) -> Iterator[S]:
        with cap(), ExitStack() as stack:
            if self._unlent.acquire(blocking=False):
                stack.callback(self._unlent.release)
                yield stack.enter_context(self._kept_session())
            else:
                service = stack.enter_context(closing(self.database.connect(Role.SERVICE)))
                yield stack.enter_context(closing(self._build(self.database, service)))

    @contextmanager
    def _kept_session(self) -> Iterator[S]:
        while True:
            service = self._take()
            try:
                if self._is_usable(service):
                    if service not in self._sessions:
                        self._sessions[service] = self._build(self.database, service)
                    yield self._sessions[service]
                    return
                service.close()
            except BaseException as error:
                if not isinstance(error, KbError):
                    service.close()  # It may be broken, or still hold a lock.
                raise
            finally:
                if service.closed and (session := self._sessions.pop(service, None)):
                    session.close()
                self._pool.putconn(service)  # The pool replaces a closed connection.

    def close(self) -> None:
        atexit.unregister(self.close)
        self._pool.close()
        while self._sessions:
            self._sessions.popitem()[1].close()

    def _connect(self) -> Connection:
        """The pool connects in a thread of its own, so a failure is kept for the requests that are waiting."""
        try:
            service = self.database.connect(Role.SERVICE)
        except Exception as error:
            self._failure = error
            raise
        self._failure = None
        return service

    def _take(self) -> Connection:
        self._pool.open()  # Its threads start at the first use.
        for seconds in _WAITS_SECONDS:
            with suppress(PoolTimeout):
                return self._pool.getconn(seconds)
            if failure := self._failure:
                raise failure
        raise KbError(*ALL_IN_USE)

    def _is_usable(self, service: Connection) -> bool:
        with suppress(psycopg.Error):
            return (self._sessions.get(service) or Session(self.database, service)).is_current()
        return False
