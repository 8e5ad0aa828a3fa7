"""Folds the tickets of one problem and one fix into one suggestion, so that a second cause has room.

Fixes are compared by their letters. Vectors do not tell a reworded fix from another fix on the same subject.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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

    same_case = np.any([(problems >= problem) & (solutions >= fix) for problem, fix in _SAME_CASE], axis=0)
    same_case, same_problem = same_case.tolist(), (problems >= _SAME_PROBLEM).tolist()

    def belongs(place: int, group: list[int]) -> bool:
        is_same = same_case if cases[place].solution and cases[group[0]].solution else same_problem
        return any(is_same[place][member] for member in group)

    groups: list[list[int]] = []
    for place in range(len(cases)):
        # A case may be the link between two groups that were apart until now.
        joined = [group for group in groups if belongs(place, group)][: None if cases[place].solution else 1]
        members = [*(member for group in joined for member in group), place]
        merged = sorted(members, key=lambda member: (not cases[member].solution, member))
        groups = sorted([*(group for group in groups if group not in joined), merged], key=min)
    return groups
