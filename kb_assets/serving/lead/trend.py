"""Whether a problem's share of the desk's tickets has changed, by an exact binomial test."""

from typing import Literal, NamedTuple

import scipy  # It loads `special` at its first use, so a program starts without it.

Direction = Literal["rising", "steady", "falling"]

_BY_CHANCE = 0.01
_LEAST_RATIO = 1.5
_FEWEST_TO_RISE = 4
_FEWEST_EXPECTED = 5  # With fewer, even a doubling would pass for chance.


class Volume(NamedTuple):
    """Tickets in the recent period, and in the one before it."""

    recent: int
    earlier: int


class Trend(NamedTuple):
    direction: Direction | None  # None when the counts cannot tell.
    excess: float = 0  # Recent tickets above those expected, in standard deviations.

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts from the surest rise to the surest fall."""
        return {"rising": 0, "falling": 2}.get(self.direction or "", 1), -self.excess


def trend_of(problem: Volume, desk: Volume) -> Trend:
    """With no change, each of the problem's tickets is recent with the same chance as any of the desk's."""
    tickets = sum(problem)
    if not (tickets and desk.recent and desk.earlier):
        return Trend(None)
    chance = desk.recent / sum(desk)
    excess = (problem.recent - tickets * chance) / (tickets * chance * (1 - chance)) ** 0.5
    now, before = problem.recent / desk.recent, problem.earlier / desk.earlier
    if now >= _LEAST_RATIO * before:
        is_sure = scipy.special.bdtrc(problem.recent - 1, tickets, chance) < _BY_CHANCE
        return Trend("rising" if is_sure and problem.recent >= _FEWEST_TO_RISE else None, excess)
    if before >= _LEAST_RATIO * now:
        is_sure = scipy.special.bdtr(problem.recent, tickets, chance) < _BY_CHANCE
        return Trend("falling" if is_sure else None, excess)
    return Trend("steady" if tickets * min(chance, 1 - chance) >= _FEWEST_EXPECTED else None, excess)
