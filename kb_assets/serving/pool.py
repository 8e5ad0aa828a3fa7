"""The server's searchers. A request has one to itself, under its caller's own database login."""

from collections.abc import Iterator
from contextlib import contextmanager

from kb_assets.db.database import Database
from kb_assets.db.pool import Session, SessionPool
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.search.question_cleaner import QuestionCleaner
from kb_assets.search.searcher import Searcher

AT_ONCE = 4
_READERS_KEPT_OPEN = 4  # For each session, so that a pool holds 20 connections however many customers call.


class SearchSession(Session):
    def __init__(self, database: Database, service: Connection) -> None:
        super().__init__(database, service)
        self.cleaner = QuestionCleaner(service, database.settings)
        self._searchers: dict[str | None, Searcher] = {}  # The least recently used comes first.

    def is_current(self) -> bool:
        return self.cleaner.is_current()

    def searcher(self, client: str | None) -> Searcher:
        searcher = self._searchers.pop(client, None) or Searcher(self._reader(client), self.cleaner)
        self._searchers[client] = searcher
        if len(self._searchers) > _READERS_KEPT_OPEN:
            self._searchers.pop(next(iter(self._searchers))).reader.close()
        return searcher

    def _reader(self, client: str | None) -> Connection:
        if client is None:
            return self.database.connect(Role.READER)
        if reader := self.database.connect_as_known_customer(self.service, client):
            return reader
        raise KbError(
            "no_customer_login", "That customer has no login. Make it a new key with `kb keys add`."
        )

    def close(self) -> None:
        for searcher in self._searchers.values():
            searcher.reader.close()
        self.cleaner.gate.close()


class SearcherPool(SessionPool[SearchSession]):
    def __init__(self, database: Database) -> None:
        super().__init__(database, AT_ONCE, SearchSession)

    @contextmanager
    def searcher(self, client: str | None) -> Iterator[Searcher]:
        """Lend a searcher that reads as staff when `client` is None, and otherwise as that customer."""
        with self.session() as session:
            yield session.searcher(client)
