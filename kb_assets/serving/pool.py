"""The server's searchers. A request has one to itself, under its caller's own database login."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.db.database import Database
from kb_assets.db.limits import set_limit
from kb_assets.db.pool import ALL_IN_USE, Session, SessionPool
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.search.question_cleaner import QuestionCleaner
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller
from kb_assets.serving.shared import Places, Shared, one_of
from kb_assets.serving.sizing import ALONE, READERS_KEPT_OPEN, Sizes

_DRAFTS = Places("drafts", ALONE.drafts, ALL_IN_USE)


class SearchSession(Session):
    def __init__(self, database: Database, service: Connection) -> None:
        super().__init__(database, service)
        self.cleaner = QuestionCleaner(service, database.settings)
        # The least recently used comes first.
        self._searchers: dict[tuple[Role | None, str | None], Searcher] = {}

    def is_current(self) -> bool:
        return self.cleaner.is_current()

    def searcher(self, caller: Caller) -> Searcher:
        if caller.client == UNKNOWN_SENDER:
            # It has no login, so it reads under a limit that takes in nobody.
            searcher = self.searcher(Caller(caller.name, customers=()))
            searcher.service = self.service
            return searcher
        if caller.client is not None:
            return self._kept(None, caller.client)
        if caller.customers is None:
            return self._kept(Role.READER)
        kept = self._kept(Role.RESTRICTED)  # Every limit shares one connection.
        set_limit(self.service, kept.reader, caller.customers)
        return kept.under_limit()

    def _kept(self, role: Role | None, client: str | None = None) -> Searcher:
        login = role, client
        searcher = self._searchers.pop(login, None) or Searcher(self._reader(*login), self.cleaner)
        self._searchers[login] = searcher
        if len(self._searchers) > READERS_KEPT_OPEN:
            self._searchers.pop(next(iter(self._searchers))).reader.close()
        return searcher

    def _reader(self, role: Role | None, client: str | None) -> Connection:
        if role:
            return self.database.connect(role)
        if reader := self.database.connect_as_known_customer(self.service, client or ""):
            return reader
        raise KbError(
            "no_customer_login", "That customer has no login. Make it a new key with `kb keys add`."
        )

    def close(self) -> None:
        for searcher in self._searchers.values():
            searcher.reader.close()
        self.cleaner.gate.close()


class SearcherPool(SessionPool[SearchSession]):
    def __init__(self, database: Database, shared: Shared | None = None, sizes: Sizes = ALONE) -> None:
        """It carries `shared` and `sizes` for all that is built on it."""
        super().__init__(database, sizes.searches, SearchSession)
        self.shared, self.sizes = shared or Shared(), sizes

    def for_drafts(self) -> SessionPool[SearchSession]:
        """Make a pool apart, so that no search waits for a model. It is `busy` at once when all are in use."""
        return SessionPool(
            self.database, self.sizes.drafts, SearchSession, lambda: one_of(_DRAFTS, self.shared)
        )

    @contextmanager
    def searcher(self, caller: Caller) -> Iterator[Searcher]:
        """Lend a searcher whose login sees what the caller may, and no more."""
        with self.session() as session:
            yield session.searcher(caller)

    def as_customer(self, client: str) -> AbstractContextManager[Searcher]:
        return self.searcher(Caller(client, client))
