"""Folds the tickets of one problem and one fix into one suggestion, so that a second cause has room.

Fixes are compared by their letters. Vectors do not tell a reworded fix from another fix on the same subject.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb_assets.search.likeness import likeness_table

_SAME_PROBLEM = 0.8
_RELATED_PROBLEM = 0.12
# Pairs of how alike the problems and the solutions must be. A fix told in wholly other words stays apart,
# since nothing tells it from another fix.
_SAME_CASE = ((_RELATED_PROBLEM, 0.55), (0.4, 0.25))


class Told(NamedTuple):
    problem: str
    solution: str  # Empty when the case has no usable one.
    passes: bool = False


def fold(cases: Sequence[Told]) -> list[list[int]]:
    """Group the places of `cases`, which come best first. The best with a usable solution leads its group."""
    problems = likeness_table([case.problem for case in cases])
    solutions = likeness_table([case.solution for case in cases])
    # Two cases that both answer the question have related problems, however each was told.
    passing = np.array([case.passes for case in cases])
    problems = np.maximum(problems, _RELATED_PROBLEM * np.outer(passing, passing))

    is_same = np.any([(problems >= problem) & (solutions >= fix) for problem, fix in _SAME_CASE], axis=0)
    same_case, same_problem = _like_each(is_same), _like_each(problems >= _SAME_PROBLEM)

    groups: list[list[int]] = []
    for place, case in enumerate(cases):
        by_fix, by_problem = same_case[place] if case.solution else same_problem[place], same_problem[place]
        # A case may be the link between two groups that were apart until now.
        joined = [
            group
            for group in groups
            if not (by_fix if cases[group[0]].solution else by_problem).isdisjoint(group)
        ]
        first, *others = joined or [[]]
        if not joined:
            groups.append(first)
        for other in others if case.solution else ():
            groups.remove(other)
            first += other
        first.append(place)
        first.sort(key=lambda member: (not cases[member].solution, member))
    return groups


def _like_each(is_alike: NDArray[np.bool_]) -> list[set[int]]:
    return [set(row.nonzero()[0].tolist()) for row in is_alike]
