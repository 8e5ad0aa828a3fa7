"""Retrieval metrics and intervals. A rank is the place of the first right ticket, or None if it is missing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Rank = int | None
CUTS = (1, 5, 10, 50)
NOT_MEASURED = "not measured"


def reciprocal(ranks: Sequence[Rank]) -> list[float]:
    return [1 / rank if rank else 0.0 for rank in ranks]


def hits(ranks: Sequence[Rank], k: int) -> list[float]:
    return [float(rank is not None and rank <= k) for rank in ranks]


def summary(ranks: Sequence[Rank]) -> dict[str, float]:
    columns = {f"hit@{k}": hits(ranks, k) for k in CUTS} | {"mrr": reciprocal(ranks)}
    return {name: round(float(np.mean(values)), 3) for name, values in columns.items()}


def compare(ranks: dict[str, list[Rank]]) -> dict[str, dict[str, Any]]:
    """Give each row's scores, with the interval of its gap to the first row on the same questions."""
    table: dict[str, dict[str, Any]] = {}
    first = next(iter(ranks.values()), [])
    for name, row in ranks.items():
        gaps = {
            "hit@5_gap": paired_interval(hits(row, 5), hits(first, 5)) if table else None,
            "mrr_gap": paired_interval(reciprocal(row), reciprocal(first)) if table else None,
        }
        table[name] = {**summary(row), **gaps}
    return table


def paired_interval(after: Sequence[float], before: Sequence[float]) -> tuple[float, float]:
    """Give the 95% interval of the mean difference, question by question."""
    return bootstrap_interval(np.subtract(after, before), np.mean)


def bootstrap_interval(sample: ArrayLike, statistic: Callable[..., Any]) -> tuple[float, float]:
    """Give the 95% percentile interval of `statistic`, which must take `axis`. It is the same on every run."""
    from scipy.stats import bootstrap

    # scipy refuses a sample of one, and repeating its value changes no resample.
    values = np.resize(sample, max(2, np.size(sample)))
    seed = np.random.default_rng(0)
    found = bootstrap([values], statistic, n_resamples=2000, method="percentile", random_state=seed)
    low, high = found.confidence_interval
    return round(float(low), 3), round(float(high), 3)


def wilson(count: int, total: int) -> tuple[float, float]:
    """Give the 95% Wilson interval of a share, which stays honest at zero findings."""
    from scipy.stats import binomtest

    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return round(float(low), 4), round(float(high), 4)


def share_of(marks: Sequence[bool], unit: str = "texts") -> dict[str, Any] | str:
    if not marks:
        return NOT_MEASURED
    count, total = sum(marks), len(marks)
    return {unit: count, "of": total, "share": round(count / total, 4), "interval": wilson(count, total)}
