"""The `learned` ranking: its weights, and the one computation that training and serving share."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from kb_assets.search.decision import BIAS, BUILT_IN, Calibration, Evidence, Weights, dot

Column = NDArray[np.float64]
Features = dict[str, Column]

SHOWN = 5
NEIGHBOURHOOD = 30  # One problem seldom fills more of the first places than this.


class Ranker(BaseModel):
    weights: Weights | None = None  # None stands for the built-in ones.
    trained_on: int = 0
    trained_until: datetime | None = None  # Only later questions may evaluate it.
    calibration: Calibration = Calibration()

    def rate(self, features: Features) -> "Rating":
        return Rating(features, weighted_sum(self.weights or _built_in(features), features), self.calibration)


def _built_in(features: Features) -> Weights:
    return BUILT_IN.given("cosine" in features).ranking


def weighted_sum(weights: Weights, features: Features) -> Column:
    """Score each candidate. A feature that one release added and another does not know counts for nothing."""
    names = sorted(weights.keys() & features.keys())
    return sum(
        (weights[name] * features[name] for name in names), np.zeros(len(next(iter(features.values()))))
    )


@dataclass(frozen=True)
class Rating:
    """A ranker's opinion of one question's candidates. Every column is in the candidates' order."""

    features: Features
    scores: Column  # Log odds against each other.
    calibration: Calibration

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The candidates' places, best first. They come in order of id, so a tie goes to the lower one."""
        return np.argsort(-self.scores, kind="stable")

    @cached_property
    def shares(self) -> Column:
        """The chance that each candidate is the right one, if any is."""
        return np.asarray(np.exp(self.scores - np.logaddexp.reduce(self.scores)))

    @cached_property
    def gaps(self) -> Column:
        """How far each candidate trails the best, on the scale of the built-in weights.

        Citations name one of several right tickets, so a fit on them flattens the scores.
        """
        scale = weighted_sum(_built_in(self.features), self.features).std() / max(self.scores.std(), 1e-9)
        return np.asarray((self.scores.max() - self.scores) * scale)

    @cached_property
    def evidence(self) -> Evidence:
        """Tell how close the first cases are, and how far ahead. What cannot be known is left out."""
        first, features = self.order[:SHOWN], self.features
        evidence = {
            "words": features["whole_coverage"][first].max(),
            "letters": np.sqrt(features["lead_letters"][first].max()),
            "unknown_words": features["unknown_words"][first[0]],
        }
        for name, feature in (("meaning", "cosine"), ("history", "history_cosine")):
            if feature in features and not np.isnan(features[feature][first[0]]):
                evidence[name] = np.nanmax(features[feature][first])
        if len(self.order) > NEIGHBOURHOOD:
            evidence["lead"] = self.gaps[self.order[NEIGHBOURHOOD]]
        return {name: float(value) for name, value in evidence.items()}

    @cached_property
    def worth_showing(self) -> NDArray[np.bool_]:
        has_answer = self.calibration.log_odds(self.evidence) >= BUILT_IN.least_log_odds
        return np.asarray((self.gaps <= self.calibration.widest_gap) & has_answer)

    @property
    def standing(self) -> Evidence:
        """Tell how the best candidate stands, which is what foretells a citation best."""
        best = self.order[0]
        return {BIAS: 1, "score": float(self.scores[best]), "share": float(np.log(self.shares[best]))}

    @cached_property
    def chance_of_a_hit(self) -> float:
        """The chance that a right ticket is among the first five."""
        fitted = self.calibration.confidence
        log_odds = dot(fitted, self.standing) if fitted else self.calibration.log_odds(self.evidence)
        return float(1 + np.tanh(log_odds / 2)) / 2
