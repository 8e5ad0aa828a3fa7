"""Answers questions, as the reader of `pronto`; the service role supplies the kit and the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from psycopg import sql

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.history import HistoryModel
from kb_assets.search.chunks import without_markers
from kb_assets.search.kit import Kit, read_rules
from kb_assets.search.query import Query
from kb_assets.search.question import MAX_RESULTS, Question
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS

_SQL = queries("search")


@dataclass(frozen=True)
class Suggestion:
    ticket: int
    key: str | None
    title: str
    excerpt: str
    solution: str | None
    client: str | None
    closed_at: datetime
    tier: str
    score: float


@dataclass(frozen=True)
class Answer:
    question: str  # As it was searched: cleaned, with markers where something was masked.
    ranking: str
    suggestions: list[Suggestion]


class Searcher:
    def __init__(self, reader: Connection, service: Connection, kit: Kit) -> None:
        self._reader = reader
        self._service = service
        self.kit = kit

    def rank(self, question: Question, k: int, ranking: str = DEFAULT_RANKING) -> list[int]:
        """The full ranking, however weak."""
        check_options(k, ranking)
        with self.query(self.clean(question)) as query:
            return [ticket for ticket, _ in RANKINGS[ranking](query, k)]

    def suggest(self, question: Question, k: int = 5, ranking: str = DEFAULT_RANKING) -> Answer:
        check_options(k, ranking)
        cleaned = self.clean(question)
        with self.query(cleaned) as query:
            scores = dict(RANKINGS[ranking](query, k))
            cases = self._reader.execute(_SQL["cases"], {**query.parameters, "ids": list(scores)})
            suggestions = [
                Suggestion(**case._asdict(), score=round(scores[case.ticket], 6)) for case in cases
            ]
        return Answer(f"{cleaned.title}\n{cleaned.text}".strip(), ranking, suggestions)

    def clean(self, question: Question) -> Question:
        question.check()
        title, text = self.kit.clean(question.title, question.text)
        return question.model_copy(update={"title": title, "text": text})

    @contextmanager
    def query(self, cleaned: Question) -> Iterator[Query]:
        """Both roles share one snapshot, so a model switch cannot fall between the pointer and the vectors."""
        words = without_markers(f"{cleaned.title}\n{cleaned.text}")
        with self._reader.transaction():
            self._reader.execute(_SQL["repeatable_read"])
            pointer = one(self._reader, _SQL["pointer"])
            vector = self._embed(words, pointer.model, pointer.snapshot) if pointer.model else None
            yield Query(self._reader, words, cleaned.filters, pointer.model, vector)

    def _embed(self, words: str, model: str, snapshot: str) -> str | None:
        with self._service.transaction():
            self._service.execute(_SQL["repeatable_read"])
            self._service.execute(sql.SQL(_SQL["use_snapshot"]).format(snapshot))
            vector = HistoryModel.load(self._service, model, only_for=words).embed([words])[0]
        return str(vector.tolist()) if vector.any() else None


def check_options(k: int, ranking: str) -> None:
    if ranking not in RANKINGS:
        raise KbError("unknown_ranking", f"There is no such ranking. Choose one of: {', '.join(RANKINGS)}.")
    if not 1 <= k <= MAX_RESULTS:
        raise KbError("bad_k", f"The number of results must be from 1 to {MAX_RESULTS}.")


@contextmanager
def open_searcher(database: Database, reader: Connection | None = None) -> Iterator[Searcher]:
    """A searcher as staff, or with the scope of the customer's login `reader`."""
    with reader or database.connect(Role.READER) as reader, database.connect(Role.SERVICE) as service:
        base = one(service, _SQL["language"])
        if not base:
            raise database.no_base()
        yield Searcher(reader, service, Kit(service, base.idioma, read_rules(database.settings.rules_file)))
