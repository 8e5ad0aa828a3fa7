"""Whether the tickets of a hypothesis rose this week by more than chance and relabelling can explain."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from kb_assets.investigation.core import rates
from kb_assets.investigation.tickets.reports import CUSTOMER, LABELS, TERM, VERSION, Factors, is_code
from kb_assets.investigation.tickets.weeks import Mask, Rise, Weeks

_KINDS = len(LABELS) + 1
_ESTABLISHED_WEEKS = 6
_NET_RISE = 0.005


class Verdict(NamedTuple):
    rise: Rise
    p: float  # Allowing for everything that was tried.
    tried: int
    displaces: bool  # Its tickets may only be the usual ones under a new label or wording.
    passes: bool


def without(factors: Factors, kind: str) -> Factors:
    return {other: value for other, value in factors.items() if other != kind}


def judge(weeks: Weeks, factors: Factors, found_by: str | None = None) -> Verdict:
    """`found_by` is the kind whose scan would have found it; by default, whichever does so most surely."""
    group, among = weeks.matching(factors), weeks.counted(factors)
    rise = weeks.rise(group, among)
    corrected = []
    for kind in [found_by] if found_by else factors:
        scan = weeks.scan(kind)
        # A combination is one of all the combinations that could have been made.
        tried = int(np.prod([weeks.scan(each).tried for each in factors]))
        placebos = [max(p * scan.tried / tried, 1e-300) for p in scan.placebos]
        corrected.append((min(1.0, _KINDS * rates.allow_for_trials(rise.p, tried, placebos)), tried))
    p, tried = min(corrected)
    passes, displaces = rise.is_sizeable and p <= rates.ALPHA, False
    if passes and (displaces := _displaces(weeks, factors, rise)):
        # Then it is a cause only if there are more tickets in all.
        net = net_rise(weeks, factors)
        passes = net.p <= _NET_RISE or (VERSION in factors and movers(weeks, factors).p_more <= _NET_RISE)
    return Verdict(rise, p, tried, displaces, passes)


def net_rise(weeks: Weeks, factors: Factors) -> Rise:
    """Of the tickets that could have taken its label: the same ones on any version, or else the whole desk."""
    wider = weeks.matching(without(factors, VERSION)) if VERSION in factors else weeks.everything
    return weeks.rise(wider, weeks.counted(factors))


def excess(weeks: Weeks, factors: Factors, within: Mask | None = None) -> float:
    """The tickets that it adds. Those that merely moved to a version are not added."""
    among = weeks.counted(factors) if within is None else weeks.counted(factors) & within
    own = weeks.rise(weeks.matching(factors), among).excess
    if VERSION not in factors or not is_spreading(weeks, factors[VERSION]):
        return own
    return min(own, weeks.rise(weeks.matching(without(factors, VERSION)), among).excess)


def is_spreading(weeks: Weeks, version: str) -> bool:
    """Whether a version is new, or was gaining ground before this week."""
    counts = weeks.series(weeks.having(VERSION, version) & weeks.first)[:-1]
    totals = weeks.series(weeks.labelled(VERSION) & weeks.first)[:-1]
    old, late = (
        slice(-2 * _ESTABLISHED_WEEKS, -_ESTABLISHED_WEEKS // 2),
        slice(-_ESTABLISHED_WEEKS // 2, None),
    )
    gaining = rates.more_often(counts[late].sum(), totals[late].sum(), counts[old].sum(), totals[old].sum())
    return bool(counts[old].sum() < 2 or gaining < 0.05)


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
    p_more: float  # That customers on the version file more than their habit, beside those who are not on it.
    p_stayers_rose: float


def movers(weeks: Weeks, factors: Factors) -> Movers:
    """A difference in differences. A customer's version is that of its first ticket of the week."""
    group = weeks.matching(without(factors, VERSION)) & weeks.first
    habit = weeks.values_in(group & ~weeks.now, CUSTOMER)
    scale = rates.level_of(weeks.series(group)[:-1]).mean / max(int((group & ~weeks.now).sum()), 1)
    filed: Counter[str] = Counter()
    has_moved: dict[str, bool] = {}
    for report in weeks.of(group & weeks.now):
        if report.customer:
            filed[report.customer] += 1
            if report.version:
                has_moved.setdefault(report.customer, report.has(VERSION, factors[VERSION]))
    # A customer is seen only because it filed once, so only the tickets after that one tell anything.
    seen, usual = {True: 0, False: 0}, {True: 0.0, False: 0.0}
    for customer, moved in has_moved.items():
        rate = (habit[customer] + 1) * scale
        seen[moved] += filed[customer] - 1
        usual[moved] += rate / -np.expm1(-rate) - 1
    if not all(usual.values()):
        return Movers(1.0, 1.0)
    busy = max(1.0, (seen[False] + 1) / (usual[False] + 1))
    more = rates.tail(seen[True], usual[True] * busy, min(seen[False] + 3.0, 30))
    return Movers(float(more), float(rates.tail(seen[False], usual[False], 30.0)))
