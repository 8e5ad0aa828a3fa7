"""Whether a question has an answer in the base, and how far to trust it.

The evidence is weighed by how far it rises above what this history's questions without an answer reach. So
the built-in weights serve a history that they were not fitted on, and any embedder.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

Evidence = dict[str, float]
Weights = dict[str, float]
BandName = Literal["low", "medium", "high"]

BIAS = "bias"
BUILT_IN_FILE = Path(__file__).with_name("built_in.json")


class Fit(BaseModel):
    ranking: Weights
    decision: Weights


class BuiltIn(BaseModel):
    """What `benchmarks/built_in.py` fits on several kinds of history."""

    with_meaning: Fit
    without_meaning: Fit
    least_log_odds: float
    widest_gap: float  # A case that trails the best one's score by more does not pass.
    level: Evidence  # This and `spread` serve a history that is too small to measure its own.
    spread: float

    def given(self, has_meaning: bool) -> Fit:
        return self.with_meaning if has_meaning else self.without_meaning


BUILT_IN = BuiltIn.model_validate_json(BUILT_IN_FILE.read_bytes())


class Band(BaseModel):
    name: BandName
    starts_at: float  # The chance that a right ticket is among the first five.
    questions: int | None = None  # This and the hit rate are None until citations have measured the band.
    hit_rate: float | None = None


_ESTIMATED_BANDS = [
    Band(name="low", starts_at=0),
    Band(name="medium", starts_at=0.6),
    Band(name="high", starts_at=0.85),
]


class Calibration(BaseModel):
    # The mean evidence of questions that have no answer. An embedder's cosines count only once it is known.
    level: Evidence = {name: value for name, value in BUILT_IN.level.items() if name != "meaning"}
    spread: float = BUILT_IN.spread  # Of the cosines between unrelated texts: each embedder has its own.
    shift: float = 0  # What citations and verdicts add to the log odds.
    widest_gap: float = BUILT_IN.widest_gap
    confidence: Weights | None = None  # Fitted on citations.
    bands: list[Band] = _ESTIMATED_BANDS

    def standard(self, evidence: Evidence) -> Evidence:
        above = {name: evidence[name] - self.level[name] for name in evidence.keys() & self.level.keys()}
        if "meaning" in above:
            above["meaning"] /= self.spread
        return {BIAS: 1, **above}

    def log_odds(self, evidence: Evidence) -> float:
        standard = self.standard(evidence)
        return dot(BUILT_IN.given("meaning" in standard).decision, standard) + self.shift

    def band(self, chance: float) -> Band:
        return next(band for band in reversed(self.bands) if chance >= band.starts_at)

    def unmeasured(self) -> "Calibration":
        """Drop what was measured on citations, for a question that lacks the vector that they had."""
        return self.model_copy(update={"confidence": None, "bands": _ESTIMATED_BANDS})


def dot(weights: Weights, evidence: Evidence) -> float:
    return sum(weight * evidence.get(name, 0) for name, weight in weights.items())
