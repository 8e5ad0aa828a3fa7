"""Whether the tickets of a hypothesis rose this week by more than chance and relabelling can explain."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import scipy

from kb_assets.investigation.core import rates
from kb_assets.investigation.tickets.reports import CUSTOMER, LABELS, TERM, VERSION, Factors, is_code
from kb_assets.investigation.tickets.weeks import Mask, Rise, Weeks

_KINDS = len(LABELS) + 1
_ESTABLISHED_WEEKS = 6
_NET_RISE = rates.ALPHA / 2  # It may be shown in either of two ways.


class Verdict(NamedTuple):
    rise: Rise
    p: float  # It allows for everything that was tried.
    tried: int
    displaces: bool  # Its tickets may only be the usual ones under a new label or wording.
    passes: bool


def without(factors: Factors, kind: str) -> Factors:
    return {other: value for other, value in factors.items() if other != kind}


def judge(weeks: Weeks, factors: Factors) -> Verdict:
    """Test whether the tickets with these factors rose, as found by the scan that shows it most surely."""
    group, among = weeks.matching(factors), weeks.counted(factors)
    rise = weeks.rise(group, among)
    corrected = []
    for kind in factors:
        scan = weeks.scan(kind)
        # A combination is one of all the combinations that could have been made.
        tried = int(np.prod([weeks.scan(each).tried for each in factors]))
        placebos = [max(p * scan.tried / tried, 1e-300) for p in scan.placebos]
        corrected.append((min(1.0, _KINDS * rates.allow_for_trials(rise.p, tried, placebos)), tried))
    p, tried = min(corrected)
    passes, displaces = rise.is_sizeable and p <= rates.ALPHA, False
    if passes and (displaces := _displaces(weeks, factors, rise)):
        # Then it is a cause only if there are more tickets in all.
        alpha = _NET_RISE / (tried / weeks.scan(VERSION).tried if VERSION in factors else 1)
        is_news = factors.keys() != {VERSION} or _jumped(weeks, factors[VERSION])
        passes = (is_news and net_rise(weeks, factors).p <= alpha) or (
            VERSION in factors and movers(weeks, factors).p_more <= alpha
        )
    return Verdict(rise, p, tried, displaces, passes)


def net_rise(weeks: Weeks, factors: Factors) -> Rise:
    """Measure the wider rise, which relabelling cannot cause: like tickets on any version, or the whole desk."""
    wider = weeks.matching(without(factors, VERSION)) if VERSION in factors else weeks.everything
    return weeks.rise(wider, weeks.counted(without(factors, VERSION) if VERSION in factors else {}))


def excess(weeks: Weeks, factors: Factors, within: Mask | None = None) -> float:
    """Count the tickets that these factors add. Those that merely moved to a version are not added."""
    among = weeks.counted(factors) if within is None else weeks.counted(factors) & within
    own = weeks.rise(weeks.matching(factors), among).excess
    if VERSION not in factors or not is_spreading(weeks, factors[VERSION]):
        return own
    return min(own, weeks.rise(weeks.matching(without(factors, VERSION)), among).excess)


def is_spreading(weeks: Weeks, version: str) -> bool:
    """Whether a version is new, or was gaining ground before this week."""
    counts = weeks.series(weeks.having(VERSION, version) & weeks.first)[:-1]
    totals = weeks.series(weeks.labelled(VERSION) & weeks.first)[:-1]
    recent = -_ESTABLISHED_WEEKS // 2
    old, late = slice(-2 * _ESTABLISHED_WEEKS, recent), slice(recent, None)
    gaining = rates.more_often(counts[late].sum(), totals[late].sum(), counts[old].sum(), totals[old].sum())
    # On a small desk neither test has much power, but a version that the first weeks lack came out since.
    return bool(counts[old].sum() < 2 or gaining < 0.05 or not counts[: max(len(counts) // 4, 1)].any())


def _jumped(weeks: Weeks, version: str) -> bool:
    """Tell whether a version rose against the last two weeks. Against half a year, a current one always has."""
    counts, totals = (
        weeks.series(weeks.first & mask) for mask in (weeks.having(VERSION, version), weeks.labelled(VERSION))
    )
    before, of = counts[-3:-1].sum(), totals[-3:-1].sum()
    return rates.more_often(counts[-1], totals[-1], before, of) <= 0.05 and bool(before <= of / 2)


def _displaces(weeks: Weeks, factors: Factors, rise: Rise) -> bool:
    if VERSION in factors and is_spreading(weeks, factors[VERSION]):
        return True
    if is_code(factors.get(TERM, "")) or CUSTOMER in factors:
        return False
    return net_rise(weeks, factors).excess < rise.excess / 2 and (
        VERSION in factors or _rest_fell(weeks, factors)
    )


def _rest_fell(weeks: Weeks, factors: Factors) -> bool:
    rest = weeks.series(weeks.counted(factors) & ~weeks.matching(factors))
    return 1 - rates.rise_in_total(rest[:-1], rest[-1] + 1)[1] < 0.02


class Movers(NamedTuple):
    p_more: float  # The p-value of customers on the version filing more than usual, beside the others.
    p_stayers_rose: float


def movers(weeks: Weeks, factors: Factors) -> Movers:
    """A difference in differences. A customer's version is that of its first ticket of the week."""
    group = weeks.matching(without(factors, VERSION)) & weeks.first
    habit = weeks.values_in(group & ~weeks.now, CUSTOMER)
    level = rates.level_of(weeks.series(group)[:-1]).mean
    scale = level / max(int((group & ~weeks.now).sum()), 1)
    filed: Counter[str] = Counter()
    has_moved: dict[str, bool] = {}
    for report in weeks.of(group & weeks.now):
        if report.customer:
            filed[report.customer] += 1
            if report.version:
                has_moved.setdefault(report.customer, report.has(VERSION, factors[VERSION]))
    # A customer is seen only because it filed once, so only the tickets after that one tell anything.
    # The busiest on the version is left out: one customer is a cause of its own.
    busiest = max((each for each in has_moved if has_moved[each]), key=filed.__getitem__, default=None)
    seen, usual, if_busy = Counter[bool](), defaultdict[bool, float](float), defaultdict[bool, float](float)
    busy = max(1.0, int((group & weeks.now).sum()) / level)
    for customer, moved in has_moved.items():
        if customer != busiest:
            rate = (habit[customer] + 1) * scale
            seen[moved] += filed[customer] - 1
            usual[moved] += _after_the_first(rate)
            if_busy[moved] += _after_the_first(rate * busy)
    if not (usual[True] and usual[False]):
        return Movers(1.0, 1.0)
    more = scipy.stats.binom.sf(seen[True] - 1, seen.total(), if_busy[True] / sum(if_busy.values()))
    return Movers(float(more), float(rates.tail(seen[False], usual[False], 30.0)))


def _after_the_first(rate: float) -> float:
    """The mean of a Poisson count that is known to be at least one, less that one."""
    return float(rate / -np.expm1(-rate) - 1)
