"""Retrieval metrics and intervals. A rank is the place of the first right ticket, or None if it is missing."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

Rank = int | None
CUTS = (1, 5, 10, 50)
NOT_MEASURED = "not measured"


def rank_of(ranked: Sequence[int], answers: Collection[int]) -> Rank:
    return next((place for place, ticket in enumerate(ranked, 1) if ticket in answers), None)


def reciprocal(ranks: Sequence[Rank]) -> list[float]:
    return [1 / rank if rank else 0.0 for rank in ranks]


def hits(ranks: Sequence[Rank], k: int) -> list[float]:
    return [float(rank is not None and rank <= k) for rank in ranks]


def summary(ranks: Sequence[Rank]) -> dict[str, float]:
    columns = {f"hit@{k}": hits(ranks, k) for k in CUTS} | {"mrr": reciprocal(ranks)}
    return {name: round(float(np.mean(values)), 3) for name, values in columns.items()}


def compare(ranks: dict[str, list[Rank]]) -> dict[str, dict[str, Any]]:
    """Each row's scores, with the interval of its gap to the first row on the same questions."""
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
    """The 95% bootstrap interval of the mean difference, question by question."""
    differences = np.subtract(after, before)
    means = np.random.default_rng(0).choice(differences, (2000, len(differences))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return round(float(low), 3), round(float(high), 3)


def wilson(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share (Wilson, 1927), which stays honest at zero findings."""
    z = 1.96
    centre = (count + z * z / 2) / (total + z * z)
    spread = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return round(max(0.0, centre - spread), 4), round(min(1.0, centre + spread), 4)


def share_of(marks: Sequence[bool], unit: str = "texts") -> dict[str, Any] | str:
    if not marks:
        return NOT_MEASURED
    count, total = sum(marks), len(marks)
    return {unit: count, "of": total, "share": round(count / total, 4), "interval": wilson(count, total)}
