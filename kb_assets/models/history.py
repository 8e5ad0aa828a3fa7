"""The history model: an embedder learnt from the base's own text, so nothing is downloaded or sent.

A text's vector is the sum of its terms' rows, each weighted by 1 + log(count), scaled to length one.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kb_assets.cleaning.folding import fold
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64

Vectors = NDArray[np.float32]

DIMENSIONS = 256
_SQL = queries("models")
# Cutting a word to seven letters stems it well enough, in any language.
_TERM = re.compile(r"([^\W_]{2,7})[^\W_]*")
_STORED = np.dtype("<f2")
_term_id = lru_cache(maxsize=1 << 17)(hash64)


def count_terms(text: str) -> dict[int, int]:
    return {_term_id(term): count for term, count in Counter(_TERM.findall(fold(text))).items()}


def unit_rows(vectors: Vectors) -> Vectors:
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return units


@dataclass(frozen=True)
class HistoryModel:
    rows: dict[int, int]  # A term's id, and its row in `table`.
    table: Vectors

    @classmethod
    def of(cls, terms: Iterable[int], table: NDArray[np.floating]) -> Self:
        # Rounded as it is stored, so that a fresh model and a loaded one agree.
        return cls({term: row for row, term in enumerate(terms)}, table.astype(_STORED).astype(np.float32))

    @classmethod
    def load(cls, connection: Connection, name: str, only_for: str | None = None) -> Self:
        """The whole model, or just the rows that the text `only_for` needs."""
        terms = None if only_for is None else list(count_terms(only_for))
        found = connection.execute(_SQL["weights"], {"model": name, "terms": terms}, binary=True).fetchall()
        table = np.frombuffer(b"".join(row.linha for row in found), _STORED).reshape(-1, DIMENSIONS)
        return cls.of((row.termo for row in found), table)

    @property
    def name(self) -> str:
        digest = hashlib.sha256(
            np.fromiter(self.rows, np.int64).tobytes() + self.table.astype(_STORED).tobytes()
        )
        return f"historia-{digest.hexdigest()[:12]}"

    def save(self, job: Connection) -> None:
        name, stored = self.name, self.table.astype(_STORED)
        copy_rows(
            job,
            "servico.peso",
            "modelo termo linha",
            ((name, t, stored[r].tobytes()) for t, r in self.rows.items()),
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A text with no known term gets the zero vector, which is close to nothing."""
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            known = {self.rows[term]: count for term, count in count_terms(text).items() if term in self.rows}
            vector[:] = (1 + np.log(np.fromiter(known.values(), np.float32))) @ self.table[list(known)]
        return unit_rows(vectors)
