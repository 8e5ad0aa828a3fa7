"""The `learned` ranking: its weights, its calibration, and the one computation that training and serving share."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Column = NDArray[np.float64]
Features = dict[str, Column]
BandName = Literal["low", "medium", "high"]

SHOWN = 5
# These serve a history with too few citations to fit its own; docs/search.md says where they come from.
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
        return np.asarray(np.exp(-np.logaddexp(0, -evidence @ self.weights)))

    def band(self, chance: float) -> Band:
        return next((band for band in reversed(self.bands) if chance >= band.starts_at), self.bands[0])


class Ranker(BaseModel):
    weights: dict[str, float] = BUILT_IN_WEIGHTS
    trained_on: int = 0
    trained_until: datetime | None = None  # Only later questions may evaluate it.
    calibration: Calibration | None = None

    def rate(self, features: Features, calibrated: bool = True) -> "Rating":
        return Rating(
            features, weighted_sum(self.weights, features), self.calibration if calibrated else None
        )


def weighted_sum(weights: dict[str, float], features: Features) -> Column:
    """Score each candidate. A feature that one release added and another does not know counts for nothing."""
    names = sorted(weights.keys() & features.keys())
    return sum(
        (weights[name] * features[name] for name in names), np.zeros(len(next(iter(features.values()))))
    )


@dataclass(frozen=True)
class Rating:
    """A ranker's opinion of one question's candidates. Every column is in the candidates' order."""

    features: Features
    scores: Column
    calibration: Calibration | None

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The candidates' places, best first. They come in order of id, so a tie goes to the lower one."""
        return np.argsort(-self.scores, kind="stable")

    @property
    def evidence(self) -> Column:
        """A row for each candidate: how far it stands out from the others, and how close it is on its own."""
        share = self.scores - np.logaddexp.reduce(self.scores)
        absolute = (self.features[name] for name in ("cosine", "coverage", "lead_letters", "age"))
        return np.column_stack([np.ones(len(share)), share, *absolute])

    @cached_property
    def chances(self) -> Column:
        """The chance that each candidate is the ticket an agent would cite. It needs a calibration."""
        assert self.calibration
        return self.calibration.chances(self.evidence)

    @cached_property
    def worth_showing(self) -> NDArray[np.bool_]:
        if self.calibration:
            likely = self.chances >= self.calibration.least_chance
        else:
            likely = self.scores >= self.scores.max() - np.log(_GREATEST_ODDS)
        coverage = self.features["coverage"]
        on_the_subject = (coverage >= _LEAST_COVERAGE) | (self.features["pretrained_cosine"] >= _LEAST_COSINE)
        return (likely & on_the_subject) | (coverage >= _FULL_COVERAGE)

    @property
    def chance_of_a_hit(self) -> float:
        """The chance that a right ticket is among the first five, counting only those that are shown."""
        return float((self.chances * self.worth_showing)[self.order[:SHOWN]].sum())
