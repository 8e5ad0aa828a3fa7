"""The history model: an embedder learnt from the base's own text, so nothing is downloaded or sent.

A text's vector is the sum of its terms' rows, each weighted by 1 + log(count), scaled to length one.
Terms are stored as hashes, so that no readable word outlives its ticket.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from psycopg.rows import tuple_row

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.outbound.passage import Passage, Purpose

DIMENSIONS = 256
_FEW_TEXTS = 100
_SQL = queries("models")
# Cutting a word to seven letters stems it well enough, in any language.
_TERM = re.compile(r"([^\W_]{2,7})[^\W_]*")
_STORED = np.dtype("<f2")
_term_id = lru_cache(maxsize=1 << 17)(hash64)


def count_terms(text: str) -> dict[int, int]:
    return {_term_id(term): count for term, count in Counter(_TERM.findall(fold(text))).items()}


@dataclass(frozen=True)
class HistoryModel:
    rows: dict[int, int]  # A term's id, and its row in `table`.
    table: Vectors

    @classmethod
    def of(cls, terms: Iterable[int], table: NDArray[np.floating]) -> Self:
        # The table is rounded as it is stored, so that a fresh model and a loaded one agree.
        return cls({term: row for row, term in enumerate(terms)}, table.astype(_STORED).astype(np.float32))

    @classmethod
    def load(cls, connection: Connection, name: str, only_for: str | None = None) -> Self:
        """Load the whole model, or just the rows that the text `only_for` needs."""
        terms = None if only_for is None else list(count_terms(only_for))
        cursor = connection.cursor(
            binary=True, row_factory=tuple_row
        )  # As text, the table is twice the size.
        found: dict[int, bytes] = dict(cursor.execute(_SQL["weights"], {"model": name, "terms": terms}))
        return cls.of(found, np.frombuffer(b"".join(found.values()), _STORED).reshape(-1, DIMENSIONS))

    @property
    def digest(self) -> str:
        terms = np.fromiter(self.rows, np.int64)
        return hashlib.sha256(terms.tobytes() + self.table.astype(_STORED).tobytes()).hexdigest()

    def save(self, job: Connection, name: str) -> None:
        stored = self.table.astype(_STORED)
        rows = ((name, term, stored[row].tobytes()) for term, row in self.rows.items())
        copy_rows(job, "servico.peso", "modelo termo linha", rows)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A text with no known term gets the zero vector, which is close to nothing."""
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            known = {self.rows[term]: count for term, count in count_terms(text).items() if term in self.rows}
            vector[:] = (1 + np.log(np.fromiter(known.values(), np.float32))) @ self.table[list(known)]
        return unit_rows(vectors)


class HistoryEmbedder:
    """Loads the whole table to index, but only their own rows for a question or a few tickets, which stay quick."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._name = name

    @cached_property
    def _whole(self) -> HistoryModel:
        return HistoryModel.load(self._connection, self._name)

    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        texts = [without_markers(passage.text) for passage in passages]
        if purpose is Purpose.INDEX and len(texts) > _FEW_TEXTS:
            return list(self._whole.embed(texts))
        return list(HistoryModel.load(self._connection, self._name, only_for=" ".join(texts)).embed(texts))
