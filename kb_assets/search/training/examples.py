"""What the ranker learns from: questions with their candidates, from the answer key and from agents' verdicts."""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.outbound.passage import Purpose
from kb_assets.search.features import gather
from kb_assets.search.query import Query
from kb_assets.search.question import Question
from kb_assets.search.ranker import Features, Ranker
from kb_assets.search.searcher import open_searcher
from kb_assets.search.training.answer_key import Pair, ask_all
from kb_assets.search.training.metrics import Rank

_SQL = queries("feedback")
_MOST_JUDGED = 500


class _Judged(NamedTuple):
    feita_em: datetime
    aberto: int | None
    sugeridos: list[int]
    ajudaram: list[int]
    nao_ajudaram: list[int]
    titulo: str
    texto: str


class Example(NamedTuple):
    asked_at: datetime
    features: Features
    right: NDArray[np.bool_]

    def rank(self, ranker: Ranker) -> Rank:
        return int(self.right[ranker.rate(self.features).order].argmax()) + 1 if self.right.any() else None


def examples(database: Database, pairs: Sequence[Pair], models: list[str] | None = None) -> list[Example]:
    def example(pair: Pair, query: Query) -> Example:
        candidates = gather(query)
        return Example(pair.asked_at, candidates.features, np.isin(candidates.ids, list(pair.answers)))

    return ask_all(database, pairs, example, models)


def from_verdicts(
    database: Database, job: Connection, models: list[str], held_out: Container[int | None]
) -> tuple[list[Example], list[Example]]:
    """Make examples that only teach: some for the order of cases, and some for whether to show any.

    No evaluation reads them. The tickets in `held_out` will test the fit.
    """
    for_order, for_decision = [], []
    with open_searcher(database) as searcher:
        for row in job.all(_Judged, _SQL["judged"], {"latest": _MOST_JUDGED}):
            if row.aberto in held_out:
                continue
            question = Question(title=row.titulo, text=row.texto, before=row.feita_em)
            with searcher.query(question, models, row.aberto, Purpose.EVALUATION) as query:
                candidates = gather(query)
            helped = np.isin(candidates.ids, row.ajudaram)
            # One case turned down among several says that the order was wrong, not that all were useless.
            if helped.any() or (
                candidates.rows and row.sugeridos and {*row.sugeridos} <= {*row.nao_ajudaram}
            ):
                for_decision.append(Example(row.feita_em, candidates.features, helped))
            shown = np.isin(candidates.ids, row.sugeridos)  # Only these compete: nobody judged the rest.
            # With no helpful one, all that is known is that those turned down belong below the others.
            right = (helped if row.ajudaram else ~np.isin(candidates.ids, row.nao_ajudaram))[shown]
            if right.any() and not right.all():
                features = {name: column[shown] for name, column in candidates.features.items()}
                for_order.append(Example(row.feita_em, features, right))
    return for_order, for_decision
