"""What the words say about some tickets: BM25 in full, and how much of the question each ticket covers.

The database weighs the stems and finds them in each ticket. The sums are several times quicker here than there.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb_assets.search.ranker import Column

_MOST_STEMS = 200
_STEMS_IN_COMMON = 8
_K1, _B = 1.2, 0.75  # As in `pronto.saturar`, by which the candidates were chosen.


class Stem(NamedTuple):
    radical: str
    peso: float
    idf: float
    na_frente: bool  # In the question's title or opening.
    eh_raro: bool
    eh_conhecido: bool
    tamanho_medio: float | None  # Of the base's tickets.


class Found(NamedTuple):
    """A ticket's stems, as the text of two tsvectors."""

    chamado: int
    tamanho: int
    radicais: int
    achados: str  # Those that the question has, wherever they stand.
    do_titulo: str


def looked_for(stems: Sequence[Stem]) -> list[Stem]:
    return [stem for stem in stems if stem.eh_conhecido][:_MOST_STEMS]


class WordScores:
    """Each column is in the tickets' order. `stems` come heaviest first."""

    def __init__(self, stems: Sequence[Stem], tickets: Sequence[Found]) -> None:
        wanted = looked_for(stems)
        self.ids = [ticket.chamado for ticket in tickets]
        self._stems = [stem.radical for stem in wanted]
        weight, idf, in_front, is_rare = np.array([stem[1:5] for stem in wanted], float).reshape(-1, 4).T
        in_title = _counts([ticket.do_titulo for ticket in tickets], self._stems)
        frequency = _counts([ticket.achados for ticket in tickets], self._stems) + 2 * in_title
        self._has = frequency > 0
        length = np.array([ticket.tamanho for ticket in tickets], float)
        average = next((stem.tamanho_medio for stem in wanted), None) or 1
        saturated = frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * length / average)[:, None])
        whole = sum(stem.peso for stem in stems) or 1
        front = sum(stem.peso for stem in stems if stem.na_frente) or 1

        self.shares_a_word = self._has.any(axis=1)
        self.bm25 = _sums(saturated, weight)
        self.of_title = _sums(in_title > 0, weight)
        self.of_front = _sums(saturated, idf * in_front)
        self.coverage = _sums(self._has, weight) / whole
        self.front_coverage = _sums(self._has, weight * in_front) / front
        self.rare = _sums(self._has, idf * is_rare)
        self.length = np.where(self.shares_a_word, length, [ticket.radicais for ticket in tickets])
        unknown = sum(stem.peso for stem in stems if not stem.eh_conhecido) / whole
        self.unknown = unknown if self.shares_a_word.any() else 1.0

    def in_common(self, place: int) -> list[str]:
        """Give the heaviest stems that one ticket shares with the question."""
        return [self._stems[n] for n in np.flatnonzero(self._has[place])[:_STEMS_IN_COMMON]]


def _sums(table: NDArray[np.generic], weights: Column) -> Column:
    return np.asarray(np.multiply(table, weights).sum(axis=1))


def _counts(vectors: Sequence[str], stems: Sequence[str]) -> NDArray[np.int64]:
    """Count each stem's positions in each of these tsvectors, which read like `'bolet':1A,7B 'nota':3B`."""
    parts = "".join(vectors).split("'")  # A stem has only letters and digits.
    places = {stem: place for place, stem in enumerate(stems)}
    rows = np.repeat(np.arange(len(vectors)), np.array([each.count("'") // 2 for each in vectors], int))
    columns = np.fromiter(map(places.get, parts[1::2], repeat(len(stems))), int)
    counts = np.zeros((len(vectors), len(stems) + 1), np.int64)  # The last column takes every other stem.
    counts[rows, columns] = 1 + np.fromiter(map(str.count, parts[2::2], repeat(",")), int)
    return counts[:, :-1]
