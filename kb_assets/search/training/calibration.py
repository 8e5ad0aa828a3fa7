"""Turns a ranker's scores into chances, and measures how often each confidence band is right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kb_assets.search.ranker import SHOWN, Band, BandName, Calibration, Column, Ranker
from kb_assets.search.training.examples import Example

_FEWEST_HELD_OUT = 45  # That is fifteen a band; with fewer, a hit rate says next to nothing.
_RIGHT_ONES_GIVEN_UP = 0.03
_BANDS: tuple[BandName, ...] = ("low", "medium", "high")


def calibrate(ranker: Ranker, earlier: Sequence[Example], later: Sequence[Example]) -> Calibration | None:
    """Fit on `earlier` and measure on `later`. Give None when they are too few, or the bands are not in order."""
    taught = [_first_five(ranker, example) for example in earlier if len(example.right)]
    if len(later) < _FEWEST_HELD_OUT or not any(right.any() for _, right in taught):
        return None
    rows, right = np.vstack([rows for rows, _ in taught]), np.concatenate([right for _, right in taught])
    calibration = Calibration(weights=_logistic(rows, right), least_chance=0, bands=[])
    calibration.least_chance = float(np.quantile(calibration.chances(rows[right]), _RIGHT_ONES_GIVEN_UP))
    calibrated = ranker.model_copy(update={"calibration": calibration})

    chance, hit = np.zeros(len(later)), np.zeros(len(later), bool)
    for place, example in enumerate(later):
        if len(example.right):
            rating = calibrated.rate(example.features)
            chance[place] = rating.chance_of_a_hit
            hit[place] = (example.right & rating.worth_showing)[rating.order[:SHOWN]].any()
    starts = [0.0, *np.quantile(chance, [1 / 3, 2 / 3]).tolist()]
    band_of = np.searchsorted(starts, chance, side="right") - 1
    for index, (name, start) in enumerate(zip(_BANDS, starts, strict=True)):
        hits = hit[band_of == index]
        if not len(hits):
            return None
        calibration.bands.append(
            Band(name=name, starts_at=start, questions=len(hits), hit_rate=round(hits.mean(), 3))
        )
    # A label that does not track success is worse than none.
    return calibration if calibration.bands[-1].hit_rate > calibration.bands[0].hit_rate else None


def _first_five(ranker: Ranker, example: Example) -> tuple[Column, NDArray[np.bool_]]:
    rating = ranker.rate(example.features)
    return rating.evidence[rating.order[:SHOWN]], example.right[rating.order[:SHOWN]]


def _logistic(rows: Column, right: NDArray[np.bool_]) -> list[float]:
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: Column) -> tuple[float, Column]:
        scores = rows @ weights
        value = np.logaddexp(0, scores).sum() - scores[right].sum() + weights @ weights / 2
        return value, rows.T @ (expit(scores) - right) + weights

    return list(map(float, minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x))
