"""The articles that answer a question. They are read at each answer and never copied, so they leave at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from kb_assets.db.queries import Connection, queries
from kb_assets.search.decision import BIAS, Calibration, Evidence, dot
from kb_assets.search.query import Query

_SQL = queries("articles")
_MOST = 3
# Log odds that an article answers the question, shifted to pass above zero. `benchmarks/articles.py` fits them.
_WITH_MEANING = {BIAS: -2.89, "words": 1.05, "title": 3.21, "length": 0.06, "meaning": 0.77}
_BY_WORDS = {BIAS: -2.73, "words": 4.02, "title": 6.78, "length": -0.25}
# This much passes by itself, since an article's vector knows nothing of an error's code deep in its text.
_NEARLY_EVERY_WORD = math.sqrt(0.7)
_WIDEST_GAP = 2.0  # An article that trails the best one by more is about something else.


@dataclass(frozen=True)
class Article:
    id: UUID
    title: str
    text: str
    updated_at: datetime


class Candidate(NamedTuple):
    id: UUID
    cobertura: float  # The share of the question's weight that the article holds.
    titulo_coberto: float  # The share of its title's weight that the question holds.
    tamanho: int
    cosseno: float | None
    lugar_do_caso: int | None  # Its ticket's place among the suggested ones.

    def evidence(self, calibration: Calibration) -> Evidence:
        meaning = calibration.standard({} if self.cosseno is None else {"meaning": self.cosseno})
        words = {"words": math.sqrt(self.cobertura), "title": self.titulo_coberto}
        return {**meaning, **words, "length": math.log1p(self.tamanho)}


def has_articles(reader: Connection) -> bool:
    return reader.one(bool, _SQL["any"])


def articles_of(reader: Connection, ids: Sequence[UUID]) -> list[Article]:
    return reader.all(Article, _SQL["shown"], {"ids": list(ids)})


def articles_for(query: Query, cases: list[int]) -> list[Article]:
    """Give the relevant articles, best first. `cases` are the suggested tickets in order, each with its twins."""
    if not has_articles(query.reader):
        return []
    candidates = query.rows(Candidate, "articles", ids=cases, **query.vectors)
    evidence = {each.id: each.evidence(query.ranker.calibration) for each in candidates}
    by_text = passing(evidence) if query.reading.states_a_problem else []
    by_case = sorted((each.lugar_do_caso, each.id) for each in candidates if each.lugar_do_caso)
    return articles_of(query.reader, list(dict.fromkeys([*by_text, *(id for _, id in by_case)]))[:_MOST])


def passing(evidence: dict[UUID, Evidence]) -> list[UUID]:
    odds = {id: _log_odds(each) for id, each in evidence.items()}
    bar = max(0, max(odds.values(), default=0) - _WIDEST_GAP)
    return sorted((id for id in odds if odds[id] >= bar), key=lambda id: (-odds[id], id))[:_MOST]


def _log_odds(evidence: Evidence) -> float:
    fitted = dot(_WITH_MEANING if "meaning" in evidence else _BY_WORDS, evidence)
    return max(fitted, 0) if evidence["words"] >= _NEARLY_EVERY_WORD else fitted
