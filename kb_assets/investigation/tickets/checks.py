"""Smaller questions about one hypothesis: a migration, one reporter, two separate witnesses, the same signature."""

from collections import Counter

import numpy as np

from kb_assets.investigation.core import rates
from kb_assets.investigation.core.trail import Hypothesis
from kb_assets.investigation.tickets.correlation import excess, is_spreading, movers, without
from kb_assets.investigation.tickets.reports import CUSTOMER, LABELS, TERM, VERSION, Factors, Report, key_of
from kb_assets.investigation.tickets.weeks import Rise, Weeks

_NEARLY_ALL = 0.75


def is_a_migration(weeks: Weeks, factors: Factors) -> bool:
    """Tell whether most of a version's tickets are the usual ones, moved, and nothing ties the rest to it."""
    if factors.keys() != {VERSION} or not is_spreading(weeks, factors[VERSION]):
        return False
    rest = weeks.series(weeks.first & weeks.topic & weeks.labelled(VERSION) & ~weeks.matching(factors))
    usual = weeks.series(weeks.first & weeks.topic & weeks.labelled(VERSION))[-9:-1].mean()
    claimed = weeks.rise(weeks.matching(factors), weeks.first).count
    lately = weeks.first & weeks.labelled(VERSION) & ~weeks.now & (weeks.week >= weeks.baseline - 2)
    was_common = (lately & weeks.matching(factors)).sum() > 0.3 * lately.sum()
    has_moved = was_common or rest[-1] < 0.4 * usual or excess(weeks, factors) < 0.4 * claimed
    if has_moved:
        return movers(weeks, factors).p_more > 0.01
    return _sticks_to_customers(weeks, factors[VERSION]) and movers(weeks, factors).p_more > 0.1


def _sticks_to_customers(weeks: Weeks, version: str) -> bool:
    """Whether a customer that has the version has it on all its tickets. Then its usual ones carry it too."""
    week = weeks.now & weeks.first & weeks.labelled(VERSION)
    filed, on_it = (weeks.values_in(mask, CUSTOMER) for mask in (week, week & weeks.having(VERSION, version)))
    alike = [on_it[customer] == filed[customer] for customer in on_it if filed[customer] > 1]
    return len(alike) >= 3 and sum(alike) >= 0.9 * len(alike)


def is_one_reporters(weeks: Weeks, factors: Factors) -> bool:
    """Whether one person opened most of the tickets that rose, and with theirs counted once there is no rise."""
    group = weeks.matching(factors)
    theirs = weeks.reporters.busiest(group & weeks.now)
    own = int((theirs & group & weeks.now).sum())
    if own < rates.FEWEST_TICKETS - 1 or 2 * own <= weeks.rise(group, weeks.everything).excess:
        return False
    others = group & weeks.now & ~theirs
    voices = weeks.reporters.count(others) + int((others & (weeks.reporters.person < 0)).sum())
    if own >= _NEARLY_ALL * (group & weeks.now).sum() and voices < rates.FEWEST_TICKETS - 1:
        return True  # A few tickets are a rise in anything new, so they must also be several people's.
    counted = weeks.counted(factors) & ~theirs
    places = np.flatnonzero(theirs & group)
    counted[places[np.unique(weeks.week[places], return_index=True)[1]]] = True
    rest = weeks.rise(group, counted)
    tried = (len(LABELS) + 1) * max(weeks.scan(kind).tried for kind in factors)
    return not (rest.is_sizeable and rest.p * tried <= rates.ALPHA)


def halves(weeks: Weeks, factors: Factors) -> tuple[str, list[tuple[list[int], Rise]]]:
    """Test a hypothesis apart in two groups of customers; for one customer, of reporters or else of days."""
    group = weeks.matching(factors) & weeks.first
    reports = weeks.of(group & weeks.now)
    is_one = CUSTOMER in factors or len({report.customer for report in weeks.of(weeks.now)}) == 1
    by_people = is_one and bool((weeks.reporters.person[group & weeks.now] >= 0).all())

    def source(report: Report) -> object:
        return report.reporter if by_people else report.opened_at.weekday() if is_one else report.customer

    # Each source goes to the lighter side: first by this week's tickets, then by the others.
    side: dict[object, int] = {}
    for tickets in (reports, weeks.reports):
        loads = [0, 0]
        for each, count in Counter(map(source, tickets)).most_common():
            loads[side.setdefault(each, int(loads[1] < loads[0]))] += count
    sides = np.array([side[source(report)] for report in weeks.reports])
    tested = [group & (sides == n) for n in (0, 1)]
    # The other side's rise must not pass for a busy week.
    rises = [weeks.rise(half, weeks.first & (half | ~group)) for half in tested]
    tickets_of = ([report.id for report in weeks.of(half & weeks.now)] for half in tested)
    by = "reporters" if by_people else "days" if is_one else "customers"
    return by, list(zip(tickets_of, rises, strict=True))


def same_signature(one: Hypothesis, other: Hypothesis) -> bool:
    """Tell whether two causes share their module, customer and terms. A version counts only if it is alone."""

    def labels(hypothesis: Hypothesis) -> Factors:
        signature = without(hypothesis.factors, VERSION) or hypothesis.factors
        return {kind: key_of(kind, value) for kind, value in without(signature, TERM).items()}

    def shares_term(a: Hypothesis, b: Hypothesis) -> bool:
        return TERM not in a.factors or key_of(TERM, a.factors[TERM]) in {key_of(TERM, t) for t in b.terms}

    return labels(one) == labels(other) and shares_term(one, other) and shares_term(other, one)
