"""Sets the decision to show by a history's own questions without an answer, then by citations and verdicts.

Those questions set the level of the evidence, not its weights. As answered questions a history's own complaints
would mislead, since they are far closer to their twins than a stranger's words are.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.models.embedders import Model
from kb_assets.models.spec import HISTORY, PRETRAINED
from kb_assets.search.decision import BIAS, BUILT_IN, Band, BandName, Calibration, Evidence, Weights
from kb_assets.search.features import describe, gather
from kb_assets.search.query import Query
from kb_assets.search.ranker import SHOWN, Column, Features, Ranker, Rating
from kb_assets.search.training import no_answer
from kb_assets.search.training.answer_key import Pair, ask_all
from kb_assets.search.training.examples import Example
from kb_assets.search.training.remembering import remembering
from kb_assets.settings import Language

_SQL = queries("evaluation")
_COMPLAINTS = 60
_FEWEST_TICKETS = 30
_FEWEST_HELD_OUT = 45  # With fewer, a band's hit rate says next to nothing.
_CITED_GIVEN_UP = 0.02
_FEWEST_CITED = 100  # With fewer, that share is a question or two.
_MOST_SHIFT_BY_CITATIONS = 1.0
_PULL_ON_VERDICTS = 10.0  # It weighs as some forty verdicts.
_BANDS: dict[BandName, float] = {"low": 0, "medium": 0.2, "high": 0.75}  # The share of questions below each.


class Unanswered:
    """The candidates of a history's questions without an answer."""

    def __init__(self, database: Database, language: Language, models: list[str] | None = None) -> None:
        complaints = no_answer.complaints(database, _COMPLAINTS)
        sample, spreads = [pair.ticket for pair in complaints if pair.ticket is not None], []

        def off_topic(pair: Pair, query: Query) -> Features:
            cosines = [row.cosseno for row in describe(query, sample).rows if row.cosseno is not None]
            spreads.extend([float(np.std(cosines))] if len(cosines) > 1 else [])
            return gather(query).features

        def own(pair: Pair, query: Query) -> Features:
            # The built-in weights choose what is hidden, or each fit would depend on the one before it.
            query = remembering(replace(query, ranker=Ranker()))
            return gather(no_answer.without_neighbourhood(pair, query)).features

        self.kinds = [
            ask_all(database, no_answer.off_topic(language), off_topic, models),
            ask_all(database, complaints, own, models),
        ]
        self.spread = float(np.median(spreads or [0])) or BUILT_IN.spread

    def calibration(self, ranker: Ranker) -> Calibration:
        """Give both kinds the same say: off-topic ones alone set the bar too low, and the others too high."""
        tables = [pd.DataFrame(ranker.rate(each).evidence for each in kind if each) for kind in self.kinds]
        level = pd.DataFrame(table.mean() for table in tables).mean()
        return Calibration(level=level.round(4).to_dict(), spread=round(self.spread, 4))


def label_free(database: Database, language: Language, models: list[Model], ranker: Ranker) -> Calibration:
    with database.connect(Role.READER) as reader:
        is_small = reader.one(int, _SQL["served"]) < _FEWEST_TICKETS
    # Nothing is built in about the cosines of an operator's own embedder, so those are measured even then.
    if is_small and all(model.spec.kind in (HISTORY, PRETRAINED) for model in models):
        return Calibration(level=BUILT_IN.level)
    return Unanswered(database, language, [model.name for model in models]).calibration(ranker)


def refine(
    ranker: Ranker, earlier: Sequence[Example], later: Sequence[Example], verdicts: Sequence[Example] = ()
) -> Calibration:
    """Move the bar by citations and verdicts; fit the confidence on `earlier`, and measure it on `later`."""
    ranker = ranker.model_copy(update={"calibration": _by_citations(ranker, earlier)})
    calibration = ranker.calibration = _by_verdicts(ranker, verdicts)
    taught, held_out = _shown(ranker, earlier), _shown(ranker, later)
    if len(held_out) < _FEWEST_HELD_OUT or not taught:
        return calibration
    weights = fit_logistic([rating.standing for rating, _ in taught], [hit for _, hit in taught])
    measured = calibration.model_copy(update={"confidence": weights, "bands": []})
    chances = np.array([replace(rating, calibration=measured).chance_of_a_hit for rating, _ in held_out])
    starts = [float(np.quantile(chances, below)) if below else 0 for below in _BANDS.values()]
    band_of = np.searchsorted(starts, chances, side="right") - 1
    for index, (name, start) in enumerate(zip(_BANDS, starts, strict=True)):
        if not (hits := [hit for (_, hit), band in zip(held_out, band_of, strict=True) if band == index]):
            return calibration
        rate = round(sum(hits) / len(hits), 3)
        measured.bands.append(Band(name=name, starts_at=start, questions=len(hits), hit_rate=rate))
    low, _, high = (band.hit_rate or 0 for band in measured.bands)
    return measured if high > low else calibration  # A label that does not track success is worse than none.


def _shown(ranker: Ranker, examples: Sequence[Example]) -> list[tuple[Rating, bool]]:
    """Give the rating of each question that gets suggestions, and whether a right ticket is among them."""
    ratings = [(ranker.rate(each.features), each.right) for each in examples if each.features]
    return [
        (rating, bool((right & rating.worth_showing)[rating.order[:SHOWN]].any()))
        for rating, right in ratings
        if rating.worth_showing.any()
    ]


def _by_citations(ranker: Ranker, cited: Sequence[Example]) -> Calibration:
    """Agents cite the tickets that they recognise, so citations can let more cases pass but never fewer."""
    calibration = ranker.calibration
    found = [
        (ranker.rate(each.features), each.right) for each in cited if (each.rank(ranker) or np.inf) <= SHOWN
    ]
    if len(found) < _FEWEST_CITED:
        return calibration
    odds = np.quantile([calibration.log_odds(rating.evidence) for rating, _ in found], _CITED_GIVEN_UP)
    gap = np.quantile([rating.gaps[right].min() for rating, right in found], 1 - _CITED_GIVEN_UP)
    shift, wider = np.clip(
        [BUILT_IN.least_log_odds - odds, gap - BUILT_IN.widest_gap], 0, _MOST_SHIFT_BY_CITATIONS
    )
    moved = {"shift": shift, "widest_gap": BUILT_IN.widest_gap + wider}
    return calibration.model_copy(update={name: round(float(value), 4) for name, value in moved.items()})


def _by_verdicts(ranker: Ranker, verdicts: Sequence[Example]) -> Calibration:
    calibration = ranker.calibration
    if not verdicts:
        return calibration
    odds = np.array([calibration.log_odds(ranker.rate(each.features).evidence) for each in verdicts])
    helped = [bool(each.right.any()) for each in verdicts]
    fitted = fit_logistic([{BIAS: 1}] * len(verdicts), helped, _PULL_ON_VERDICTS, odds)
    return calibration.model_copy(update={"shift": calibration.shift + fitted[BIAS]})


def fit_logistic(
    rows: Sequence[Evidence],
    right: Sequence[bool],
    pull: float = 1,
    offsets: Column | float = 0,
    counts: Column | float = 1,
) -> Weights:
    """Fit a logistic regression, with `pull` towards zero on each weight in standard units."""
    from scipy.optimize import minimize
    from scipy.special import expit

    table = pd.DataFrame(rows).fillna(0).sort_index(axis=1)
    spread = table.std(ddof=0).where(lambda each: each > 1e-9, 1).to_numpy()
    matrix, labels = table.to_numpy() / spread, np.array(right)

    def loss(weights: Column) -> tuple[float, Column]:
        scores = matrix @ weights + offsets
        value = (counts * (np.logaddexp(0, scores) - labels * scores)).sum() + pull / 2 * weights @ weights
        return value, matrix.T @ (counts * (expit(scores) - labels)) + pull * weights

    fitted = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B").x / spread
    return dict(zip(table.columns, fitted.round(4).tolist(), strict=True))
