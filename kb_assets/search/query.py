"""One cleaned question against one snapshot of `pronto`: the ways to get candidates, and the facts about them."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
from psycopg.types.json import Jsonb

from kb_assets.db.queries import Connection, Row, queries
from kb_assets.models.embedders import Model
from kb_assets.models.protocol import Vectors
from kb_assets.models.spec import HISTORY
from kb_assets.search.chunks import pieces
from kb_assets.search.question import Question
from kb_assets.search.ranker import Ranker
from kb_assets.search.reading.reading import Reading
from kb_assets.search.word_scores import Found, Stem, WordScores, looked_for

Scored = list[tuple[int, float]]

_SQL = queries("search")
_HEADLINE_CHARACTERS = 120
_RECENT = timedelta(days=90)
_BM25_RESCORED = 300
_VECTOR_PARAMETERS = ("history_model", "history_vector", "meaning_model", "meaning_vector")


def headline(title: str, text: str) -> str:
    """Give the title or, for lack of one, the opening words."""
    return title or next(pieces(text, _HEADLINE_CHARACTERS), "")


@dataclass
class Embedding:
    model: Model
    source: Vectors | Future[Vectors]  # A future, while the embedder works on another thread.

    @property
    def vector(self) -> Vectors:
        return self.source.result() if isinstance(self.source, Future) else self.source

    @cached_property
    def _literal(self) -> str:
        """Five digits tell any two half-precision numbers apart, and are quicker to write and to read than all."""
        values = tuple(self.vector.astype(np.float16).tolist())
        return f"[{','.join(['%.5g'] * len(values)) % values}]"

    def parameters(self, prefix: str = "") -> dict[str, object]:
        return {f"{prefix}model": self.model.name, f"{prefix}vector": self._literal}


@dataclass
class Query:
    reader: Connection
    question: Question
    reading: Reading
    ranker: Ranker
    # By each model that could be asked and knows a word of the question, with the history model last.
    embeddings: list[Embedding]
    words_only: str | None = None  # The reason code, when a model could not be asked.
    unfamiliar: frozenset[str] = frozenset()  # Stems that can bring the caller no candidate.
    hidden: frozenset[int] = frozenset()  # Tickets that `learned` must do without, to measure it.

    def __post_init__(self) -> None:
        self.title, self.text = self.reading.title, self.reading.text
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
        }

    @property
    def vectors(self) -> dict[str, object]:
        """The parameters of a statement that takes each kind of embedding. It waits for them."""
        vectors: dict[str, object] = dict.fromkeys(_VECTOR_PARAMETERS)
        for each in self.embeddings:
            vectors |= each.parameters("history_" if each.model.spec.kind == HISTORY else "meaning_")
        return vectors

    def rows(self, row: type[Row], statement: str, **parameters: object) -> list[Row]:
        """Run a statement of `search.sql`, with the question's own parameters besides those given."""
        return self.reader.all(row, _SQL[statement], {**self._parameters, **parameters})

    def by_ts_rank(self, depth: int) -> Scored:
        return self.rows(tuple[int, float], "by_ts_rank", depth=depth)

    def by_bm25(self, depth: int) -> Scored:
        words = self.word_scores(self.word_candidates(max(depth, _BM25_RESCORED), recent=0))
        best = [n for n in np.argsort(-words.bm25, kind="stable") if words.shares_a_word[n]][:depth]
        return [(words.ids[n], float(words.bm25[n])) for n in best]

    def word_scores(self, ids: list[int]) -> WordScores:
        """Score those of these tickets that the reader sees, in order of id."""
        stems = self.rows(Stem, "stems", ids=ids)
        wanted = [stem.radical for stem in looked_for(stems)]
        return WordScores(stems, self.rows(Found, "stems_found", ids=ids, stems=wanted))

    def word_candidates(self, depth: int, recent: int) -> list[int]:
        return self.rows(int, "word_candidates", depth=depth, recent=recent, since=self.asked_at - _RECENT)

    def by_vectors(
        self, depth: int, exact: bool = False, recent: bool = False, by: Embedding | None = None
    ) -> Scored:
        """Give the closest tickets by one of the embeddings, or else by the first."""
        if not self.embeddings:
            return []
        filters = self.question.filters
        if recent:
            since = self.asked_at - _RECENT
            filters |= {"desde": str(max(since, self.question.since or since))}
        asked = {"depth": depth, "exact": exact, "filters": Jsonb(filters)}
        return self.rows(tuple[int, float], "by_vectors", **asked, **(by or self.embeddings[0]).parameters())
