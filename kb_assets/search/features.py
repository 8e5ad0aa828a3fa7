"""What the ranker knows about each candidate. Ages, citations and links are as of the question's date.

These gained nothing on the answer key, and are left out: the neighbours' version, module or nature, eight-letter
phrases, codes with digits apart from rare words, and the cosine between titles.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import NamedTuple

import numpy as np

from kb_assets.search.likeness import shared_grams, spelled
from kb_assets.search.query import Query, headline
from kb_assets.search.ranker import NEIGHBOURHOOD, Column, Features
from kb_assets.search.word_scores import WordScores

_PER_SIDE = 100
_RECENT_PER_SIDE = 30
_LEAD_CHARACTERS = 600
# A few candidates may all be right, and a standard score would stretch their small differences.
_LEAST_SPREAD_OF_A_FEW = 0.035


class Facts(NamedTuple):
    """What the base says of one candidate, besides its words."""

    chamado: int
    titulo: str
    inicio: str
    fechado_em: datetime
    modulo: str | None
    # The tier's other part is being cited later, which would show the ranker the future.
    confirmado: bool
    citacoes: int
    citacoes_recentes: float | None
    vizinhos: list[int]
    cosseno: float | None  # By the embedder that was not learnt from the history.
    cosseno_do_historico: float | None
    solucao_util: bool


class Candidates(NamedTuple):
    rows: list[Facts]
    features: Features
    words: WordScores

    @property
    def ids(self) -> list[int]:
        return [row.chamado for row in self.rows]


def gather(query: Query, k: int = 0) -> Candidates:
    """Describe the best tickets by words and by vectors, and the best recent ones, which are cited far more often."""
    ids = {*query.reading.named, *query.word_candidates(max(_PER_SIDE, k), _RECENT_PER_SIDE)}
    # The embedders share one side, so that a second does not slow search down.
    ways = len(query.embeddings)
    for each in reversed(query.embeddings):  # The pretrained embedder comes last, and works meanwhile.
        near = query.by_vectors(max(_PER_SIDE // ways, k), by=each)
        recent = query.by_vectors(_RECENT_PER_SIDE // ways, recent=True, by=each)
        ids.update(ticket for ticket, _ in near + recent)
    return describe(query, list(ids - query.hidden))


def describe(query: Query, ids: list[int]) -> Candidates:
    rows = query.rows(Facts, "facts", ids=ids, lead=_LEAD_CHARACTERS, **query.vectors)
    if not rows:
        return Candidates([], {}, WordScores([], []))
    with ThreadPoolExecutor(1) as aside:  # The database finds the stems while the letters are compared.
        scoring = aside.submit(query.word_scores, ids)
        letters, words = _by_letters(query, rows), scoring.result()
    features = _by_words(words) | letters | _by_meaning(rows, words)
    # The belief is how much each candidate looks like the answer before its context is known.
    belief = np.exp(_standard(features["bm25"]) + features["cosine_above_others"])
    return Candidates(rows, features | _by_context(query, rows, belief / belief.max()), words)


def _column(values: Iterable[float | None]) -> Column:
    return np.array([value or 0 for value in values], float)


def _against_best(values: Column) -> Column:
    return values / max(float(values.max()), 1e-9)


def _standard(values: Column, least_spread: float = 1e-9) -> Column:
    return (values - float(values.mean())) / max(float(values.std()), least_spread)


def _by_words(words: WordScores) -> Features:
    bm25 = words.bm25
    return {
        "bm25": _against_best(bm25),
        "bm25_place": -np.log1p((bm25 > bm25[:, None]).sum(axis=1)),
        "words_in_title": _against_best(words.of_title),
        "headline_bm25": _against_best(words.of_front),
        "coverage": np.maximum(words.coverage, words.front_coverage),
        "rare_words": np.log1p(words.rare),
        "whole_coverage": words.coverage,
        "unknown_words": np.full(len(bm25), words.unknown),
        "length": np.log1p(words.length),
    }


def _by_letters(query: Query, rows: list[Facts]) -> Features:
    lead = f"{query.title[:200]} {query.text[:_LEAD_CHARACTERS]}"
    letters = shared_grams(lead, [f"{row.titulo} {row.inicio}" for row in rows])
    headlines = [headline(row.titulo, row.inicio) for row in rows]
    return {
        "headline_letters": shared_grams(headline(query.title[:200], query.text), headlines),
        "lead_letters": letters,
        "letters_against_best": _against_best(letters),
    }


def _by_meaning(rows: list[Facts], words: WordScores) -> Features:
    """Give the cosines of each embedder that was asked, with NaN for a ticket that lacks its vector."""
    cosines = {
        "cosine": np.array([row.cosseno for row in rows], float),
        "history_cosine": np.array([row.cosseno_do_historico for row in rows], float),
    }
    known = {name: column for name, column in cosines.items() if not np.isnan(column).all()}
    least_spread = 1e-9 if len(rows) > NEIGHBOURHOOD else _LEAST_SPREAD_OF_A_FEW
    by_words = _standard(words.bm25)

    def above_others(cosine: Column) -> Column:
        """Each embedder has its own scale; the standard score lets one set of built-in weights serve all."""
        standard = _standard(np.nan_to_num(cosine, nan=np.nanmedian(cosine)), least_spread)
        # A ticket whose chunks were kept from the API must not lose for that, so its words stand in.
        return np.where(np.isnan(cosine), by_words, standard)

    standard = list(map(above_others, known.values()))
    first, second, *_ = *standard, np.zeros(len(rows)), np.zeros(len(rows))
    return {**known, "cosine_above_others": first, "history_above_others": second}


def _by_context(query: Query, rows: list[Facts], belief: Column) -> Features:
    days = np.array([max(0.0, (query.asked_at - row.fechado_em).total_seconds() / 86400) for row in rows])
    asked = spelled(f"{query.title} {query.text}")
    named = {module for module in {row.modulo for row in rows} if module and spelled(module) in asked}
    belief_in = dict(zip((row.chamado for row in rows), belief.tolist(), strict=True))
    return {
        "age": np.log1p(days),
        "same_year": np.exp(-days / 365),
        "cited": np.log1p(_column(row.citacoes for row in rows)),
        "cited_lately": np.log1p(_column(row.citacoes_recentes for row in rows)),
        "linked_to_a_match": _column(
            max(belief_in.get(n, 0) for n in row.vizinhos) if row.vizinhos else 0 for row in rows
        ),
        "module_named": _column(row.modulo in named for row in rows),
        "confirmed": _column(row.confirmado for row in rows),
        "usable_solution": _column(row.solucao_util for row in rows),
    }
