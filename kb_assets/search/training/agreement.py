"""Measures how far a judge's yes or no agrees with the agents'."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb_assets.search.training.metrics import NOT_MEASURED, bootstrap_interval, wilson

FEWEST_PAIRS = 30
FEWEST_OF_EACH = 5  # With nearly one verdict throughout, kappa says nothing.


class Pair(NamedTuple):
    problem: int
    judge: bool
    agent: bool


def agreement(pairs: Sequence[Pair]) -> dict[str, Any]:
    agreed = sum(pair.judge == pair.agent for pair in pairs)
    figures = {"pairs": len(pairs), "agreed": agreed}
    if len(pairs) < FEWEST_PAIRS:
        return {**figures, **dict.fromkeys(("share", "interval", "kappa", "kappa_interval"), NOT_MEASURED)}
    share = {"share": round(agreed / len(pairs), 4), "interval": wilson(agreed, len(pairs))}
    helped = sum(pair.agent for pair in pairs)
    if min(helped, len(pairs) - helped) < FEWEST_OF_EACH:
        return {**figures, **share, "kappa": NOT_MEASURED, "kappa_interval": NOT_MEASURED}
    return {**figures, **share, **_kappa_with_interval(pairs)}


def _kappa_with_interval(pairs: Sequence[Pair]) -> dict[str, Any]:
    """The bootstrap draws whole problems, since the verdicts on one are not independent."""
    by_problem: dict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros((2, 2)))
    for pair in pairs:
        by_problem[pair.problem][int(pair.judge), int(pair.agent)] += 1
    tables = np.array(list(by_problem.values()))
    interval = bootstrap_interval(range(len(tables)), lambda drawn, axis: _kappa(tables[drawn].sum(axis=-3)))
    return {"kappa": round(float(_kappa(tables.sum(axis=0))), 3), "kappa_interval": interval}


def _kappa(tables: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give Cohen's (1960) kappa of each two-by-two table: the share of possible agreement beyond chance."""
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    chance = (shares.sum(axis=-1) * shares.sum(axis=-2)).sum(axis=-1)
    return np.asarray((np.trace(shares, axis1=-2, axis2=-1) - chance) / np.maximum(1 - chance, 1e-12))
