"""The `learned` ranking as data: a weight for each feature, and the calibration behind its confidence."""

from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Column = NDArray[np.float64]
Features = dict[str, Column]
BandName = Literal["low", "medium", "high"]

SHOWN = 5
# For a history with too few citations to fit its own; docs/search.md says where they come from.
BUILT_IN_WEIGHTS = {
    "bm25": 0.0,
    "bm25_place": 0.1,
    "words_in_title": 0.7,
    "headline_bm25": 2.0,
    "coverage": 1.0,
    "rare_words": 0.3,
    "headline_letters": 7.1,
    "lead_letters": 16.6,
    "length": 0.1,
    "cosine_above_others": 0.8,
    "age": -0.5,
    "same_year": 1.7,
    "cited": 0.1,
    "cited_lately": 0.9,
    "linked_to_a_match": 1.5,
    "module_named": 0.9,
    "confirmed": 0.4,
}
# A ticket that holds less than this of the question's weight shares a word with it, not a subject.
_LEAST_COVERAGE = 0.3
# A pretrained model can vouch for a ticket told in other words; the history model ignores words that it lacks.
_LEAST_COSINE = 0.5
# A ticket that holds nearly all of the question is always worth a look.
_FULL_COVERAGE = 0.9
# Without a calibration, a ticket is left out when the best one is this many times likelier.
_GREATEST_ODDS = 50


class Band(BaseModel):
    name: BandName
    starts_at: float  # The chance that a right ticket is among the first five.
    questions: int
    hit_rate: float


class Calibration(BaseModel):
    """A logistic regression from `evidence` to the chance that a suggestion is the ticket that was cited."""

    weights: list[float]
    least_chance: float
    bands: list[Band]

    def chances(self, evidence: Column) -> Column:
        chances: Column = np.exp(-np.logaddexp(0, -evidence @ self.weights))
        return chances

    def band(self, chance: float) -> Band:
        return next((band for band in reversed(self.bands) if chance >= band.starts_at), self.bands[0])


class Ranker(BaseModel):
    weights: dict[str, float] = BUILT_IN_WEIGHTS
    trained_on: int = 0
    trained_until: datetime | None = None  # Only later questions may evaluate it.
    calibration: Calibration | None = None

    def scores(self, features: Features) -> Column:
        """A feature that one release added and another does not know counts for nothing."""
        scores = np.zeros(len(features["bm25"]))
        for name in sorted(self.weights.keys() & features.keys()):
            scores += self.weights[name] * features[name]
        return scores


def best_first(scores: Column) -> NDArray[np.intp]:
    """Candidates come in order of id, so a tie goes to the lower one."""
    return np.argsort(-scores, kind="stable")


def evidence(scores: Column, features: Features) -> Column:
    """How far a candidate stands out from the others, and how close it is whatever the others are."""
    share = scores - np.logaddexp.reduce(scores)
    absolute = (features[name] for name in ("cosine", "coverage", "lead_letters", "age"))
    return np.column_stack([np.ones(len(scores)), share, *absolute])


class Rating(NamedTuple):
    order: NDArray[np.intp]
    worth_showing: NDArray[np.bool_]
    chances: Column | None

    @property
    def chance_of_a_hit(self) -> float:
        """That a right ticket is among the first five, counting only those that are shown."""
        return (
            0.0
            if self.chances is None
            else float((self.chances * self.worth_showing)[self.order[:SHOWN]].sum())
        )


def rate(scores: Column, features: Features, calibration: Calibration | None) -> Rating:
    chances = calibration.chances(evidence(scores, features)) if calibration else None
    if calibration and chances is not None:
        likely = chances >= calibration.least_chance
    else:
        likely = scores >= scores.max() - np.log(_GREATEST_ODDS)
    coverage = features["coverage"]
    on_the_subject = (coverage >= _LEAST_COVERAGE) | (features["pretrained_cosine"] >= _LEAST_COSINE)
    return Rating(best_first(scores), (likely & on_the_subject) | (coverage >= _FULL_COVERAGE), chances)
