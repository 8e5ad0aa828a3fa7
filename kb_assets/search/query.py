"""One cleaned question against one snapshot of `pronto`: the ways to get candidates, and the facts about them."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import Connection, Row, queries
from kb_assets.models.embedders import Model
from kb_assets.models.protocol import Vectors
from kb_assets.search.chunks import pieces
from kb_assets.search.question import Question
from kb_assets.search.ranker import Ranker

Scored = list[tuple[int, float]]

_SQL = queries("search")
_HEADLINE_CHARACTERS = 120
_RECENT = timedelta(days=90)
_BM25_RESCORED = 300


def headline(title: str, text: str) -> str:
    """Give the title or, for lack of one, the opening words."""
    return title or next(pieces(text, _HEADLINE_CHARACTERS), "")


@dataclass
class Query:
    reader: Connection
    question: Question
    model: Model | None
    ranker: Ranker
    vector: Vectors | None  # None when the model knows no word of the question, or could not be asked.
    words_only: str | None = None  # The reason code, when the model could not be asked.
    unfamiliar: frozenset[str] = frozenset()  # Stems that can bring the caller no candidate.

    def __post_init__(self) -> None:
        self.title = without_markers(self.question.title)
        self.text = without_markers(self.question.text)
        self.asked_at = self.question.before or datetime.now(UTC)

    @cached_property
    def _parameters(self) -> dict[str, object]:
        opening = "" if self.title else headline("", self.text)
        parts = {"title": self.title, "opening": opening, "rest": self.text.removeprefix(opening)}
        return {
            "words": f"{self.title}\n{self.text}",
            "terms": self.reader.one(str, _SQL["terms"], parts),
            "unfamiliar": list(self.unfamiliar),
            "filters": Jsonb(self.question.filters),
            "asked_at": self.asked_at,
            "model": self.model and self.model.name,
            "vector": None if self.vector is None else str(self.vector.tolist()),
        }

    def rows(self, row: type[Row], statement: str, **parameters: object) -> list[Row]:
        """Run a statement of `search.sql`, with the question's own parameters besides those given."""
        return self.reader.all(row, _SQL[statement], {**self._parameters, **parameters})

    def by_ts_rank(self, depth: int) -> Scored:
        return self.rows(tuple[int, float], "by_ts_rank", depth=depth)

    def by_bm25(self, depth: int) -> Scored:
        ids = self.word_candidates(max(depth, _BM25_RESCORED), recent=0)
        return self.rows(tuple[int, float], "by_bm25", ids=ids, depth=depth)

    def word_candidates(self, depth: int, recent: int) -> list[int]:
        return self.rows(int, "word_candidates", depth=depth, recent=recent, since=self.asked_at - _RECENT)

    def by_vectors(self, depth: int, exact: bool = False, recent: bool = False) -> Scored:
        if self.vector is None:
            return []
        filters = self.question.filters
        if recent:
            since = self.asked_at - _RECENT
            filters |= {"desde": str(max(since, self.question.since or since))}
        return self.rows(tuple[int, float], "by_vectors", depth=depth, exact=exact, filters=Jsonb(filters))
