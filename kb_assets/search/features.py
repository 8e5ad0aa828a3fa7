"""What the ranker knows about each candidate. Ages, citations and links are as of the question's date."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from kb_assets.models.spec import HISTORY
from kb_assets.search.likeness import shared_grams, spelled
from kb_assets.search.query import Query, headline
from kb_assets.search.ranker import Column, Features

_PER_SIDE = 100
_RECENT_PER_SIDE = 30
_LEAD_CHARACTERS = 600


class Facts(NamedTuple):
    """What the base says of one candidate. The word scores are None when it shares no word with the question."""

    chamado: int
    titulo: str
    inicio: str
    fechado_em: datetime
    modulo: str | None
    confirmado: bool
    bm25: float | None
    bm25_titulo: float | None
    bm25_frente: float | None
    cobertura: float | None
    cobertura_frente: float | None
    raros: float | None
    comuns: list[str] | None
    tamanho: int
    citacoes: int
    citacoes_recentes: float | None
    vizinhos: list[int]
    cosseno: float | None


class Candidates(NamedTuple):
    rows: list[Facts]
    features: Features

    @property
    def ids(self) -> list[int]:
        return [row.chamado for row in self.rows]


def gather(query: Query, k: int = 0) -> Candidates:
    """Describe the best tickets by words and by vectors, and the best recent ones, which are cited far more often."""
    depth = max(_PER_SIDE, k)
    near = query.by_vectors(depth) + query.by_vectors(_RECENT_PER_SIDE, recent=True)
    ids = {*query.word_candidates(depth, _RECENT_PER_SIDE), *(ticket for ticket, _ in near)}
    return describe(query, list(ids))


def describe(query: Query, ids: list[int]) -> Candidates:
    rows = query.rows(Facts, "facts", ids=ids, lead=_LEAD_CHARACTERS)
    if not rows:
        return Candidates([], {})
    features = _by_words(query, rows) | _by_meaning(query, rows)
    # The belief is how much each candidate looks like the answer before its context is known.
    belief = np.exp(_standard(features["bm25"]) + features["cosine_above_others"])
    return Candidates(rows, features | _by_context(query, rows, belief / belief.max()))


def _column(values: Iterable[float | None]) -> Column:
    return np.array([value or 0 for value in values], float)


def _against_best(values: Column) -> Column:
    return values / max(float(values.max()), 1e-9)


def _standard(values: Column) -> Column:
    return (values - float(values.mean())) / max(float(values.std()), 1e-9)


def _by_words(query: Query, rows: list[Facts]) -> Features:
    bm25 = _column(row.bm25 for row in rows)
    lead = spelled(f"{query.title[:200]} {query.text[:_LEAD_CHARACTERS]}")
    leads = [spelled(f"{row.titulo} {row.inicio}") for row in rows]
    headlines = [spelled(headline(row.titulo, row.inicio)) for row in rows]
    coverage = _column(max(row.cobertura or 0, row.cobertura_frente or 0) for row in rows)
    return {
        "bm25": _against_best(bm25),
        "bm25_place": -np.log1p((bm25 > bm25[:, None]).sum(axis=1)),
        "words_in_title": _against_best(_column(row.bm25_titulo for row in rows)),
        "headline_bm25": _against_best(_column(row.bm25_frente for row in rows)),
        "coverage": coverage,
        "rare_words": np.log1p(_column(row.raros for row in rows)),
        "headline_letters": shared_grams(spelled(headline(query.title[:200], query.text)), headlines),
        "lead_letters": shared_grams(lead, leads),
        "length": np.log1p(_column(row.tamanho for row in rows)),
    }


def _by_meaning(query: Query, rows: list[Facts]) -> Features:
    # A ticket whose chunks were kept from the API has no cosine, and must not lose for that.
    known = [row.cosseno for row in rows if row.cosseno is not None]
    usual = float(np.median(known)) if known else 0.0
    cosine = np.array([usual if row.cosseno is None else row.cosseno for row in rows])
    pretrained = query.model is not None and query.model.spec.kind != HISTORY
    return {
        "cosine": cosine,
        "pretrained_cosine": _column(row.cosseno for row in rows) * pretrained,
        # Each embedder has its own scale; the standard score lets one set of built-in weights serve all.
        "cosine_above_others": _standard(cosine),
    }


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
            max((belief_in.get(n, 0) for n in row.vizinhos), default=0) for row in rows
        ),
        "module_named": _column(row.modulo in named for row in rows),
        "confirmed": _column(row.confirmado for row in rows),
    }
