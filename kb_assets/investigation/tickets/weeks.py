"""The week under examination and the half year before it, as counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kb_assets.investigation.core import rates
from kb_assets.investigation.core.rates import Column
from kb_assets.investigation.core.trail import TYPED, Hypothesis
from kb_assets.investigation.tickets.phrases import found_in
from kb_assets.investigation.tickets.reporters import Reporters
from kb_assets.investigation.tickets.reports import (
    CUSTOMER,
    LABELS,
    MODULE,
    TERM,
    VERSION,
    Factors,
    Report,
    key_of,
    not_repeated,
)

Mask = NDArray[np.bool_]
WEEK = timedelta(days=7)
BASELINE_WEEKS = 26
_PLACEBO_BASELINE = 6
_UBIQUITOUS = {False: 0.95, True: 0.4}  # The share above which a label, or a term, is not tried.


@dataclass(frozen=True)
class Rise:
    count: int
    expected: float
    p: float

    @property
    def excess(self) -> float:
        return self.count - self.expected

    @property
    def is_sizeable(self) -> bool:
        return self.count >= max(rates.FEWEST_TICKETS, rates.LEAST_RISE * self.expected)


class Scan(NamedTuple):
    """Every value of one kind, tried at once."""

    values: list[str]  # Those with a few tickets this week, the most surprising first.
    tried: int
    placebos: list[float]


class Weeks:
    def __init__(self, reports: Sequence[Report], until: datetime, topic: Hypothesis | None = None) -> None:
        """`reports` are in order of opening. Weeks end at `until`, and start with the first whole one."""
        self.until = until
        ago = [int((until - report.opened_at) / WEEK) for report in reports]
        self.baseline = min(_whole_weeks(ago), BASELINE_WEEKS)
        self.reports = [report for report, n in zip(reports, ago, strict=True) if n <= self.baseline]
        self.week = np.array([self.baseline - n for n in ago if n <= self.baseline], dtype=int)
        self.now: Mask = self.week == self.baseline
        self.everything: Mask = np.ones(len(self.reports), dtype=bool)
        # Where one customer is the whole desk, like tickets are its many users meeting one fault.
        self.has_customers = len({report.customer for report in self.reports} - {None}) > 1
        self.reporters = Reporters(self.reports, self.week, self.baseline)
        self.unbatched: Mask = self.reporters.within_quota()
        # A batch's surplus is read last, so that no ticket which counts is taken for a repeat of it.
        order = np.argsort(~self.unbatched, kind="stable")
        firsts = not_repeated([self.reports[n] for n in order], self.week[order].tolist(), self.has_customers)
        self.repeated: Mask = ~np.array(firsts, dtype=bool)[np.argsort(order)]
        self.first: Mask = self.unbatched & ~self.repeated  # These are the tickets that count.
        self.topic: Mask = np.array([not topic or is_about(each, topic) for each in self.reports], dtype=bool)
        self.asked = self.topic  # It stays the subject's tickets when the topic is widened.
        self._labelled = {
            kind: np.array([bool(report.label(kind)) for report in self.reports], dtype=bool)
            for kind in LABELS
        }
        self._scans: dict[str, Scan] = {}

    def widened(self) -> Self:
        """Give the same weeks with the whole desk as their topic."""
        wide = copy(self)
        wide.topic, wide._scans = self.everything, {}
        return wide

    def bears_on_the_subject(self, factors: Factors) -> bool:
        """Whether these factors hold half of the rise in the tickets that were asked about."""
        if self.asked is self.topic:
            return True
        own = self.rise(self.asked & self.matching(factors), self.everything).excess
        return own >= self.rise(self.asked, self.everything).excess / 2

    @cached_property
    def _places(self) -> dict[str, dict[str, list[int]]]:
        places: dict[str, dict[str, list[int]]] = {kind: defaultdict(list) for kind in (*LABELS, TERM)}
        for place, report in enumerate(self.reports):
            for kind in LABELS:
                if value := report.label(kind):
                    places[kind][key_of(kind, value)].append(place)
            for term in report.terms:
                places[TERM][term].append(place)
        return places

    def having(self, kind: str, value: str) -> Mask:
        mask = ~self.everything
        mask[self._places[kind].get(key_of(kind, value), [])] = True
        return mask

    def labelled(self, kind: str) -> Mask:
        return self._labelled.get(kind, self.everything)

    def matching(self, factors: Factors) -> Mask:
        mask = self.topic
        for kind, value in factors.items():
            mask = mask & self.having(kind, value)
        return mask

    def counted(self, factors: Factors) -> Mask:
        """Select the tickets that count for these factors. Repeats and batches count only for a customer."""
        counted = self.everything if CUSTOMER in factors else self.first
        # A ticket without a module may be this module's, so it is no sign that the others are busy.
        return counted & self.labelled(MODULE) if MODULE in factors else counted

    def of(self, mask: Mask) -> list[Report]:
        return [self.reports[place] for place in np.flatnonzero(mask)]

    def series(self, mask: Mask) -> Column:
        return np.bincount(self.week[mask], minlength=self.baseline + 1).astype(float)

    def rise(self, group: Mask, among: Mask) -> Rise:
        """Measure the rise of `group` within `among`. If it is all of `among`, only its own past is compared."""
        counts, totals = self.series(group & among), self.series(among)
        if not (among & ~group).any():
            return Rise(int(counts[-1]), *rates.rise_in_total(totals[:-1], totals[-1]))
        mean, p = rates.rise_in_groups(counts[:-1, None], totals[:-1], counts[-1:], totals[-1])
        return Rise(int(counts[-1]), float(mean[0]), float(p[0]))

    def values_in(self, mask: Mask, kind: str) -> Counter[str]:
        reports = self.of(mask)
        if kind == TERM:
            return Counter(term for report in reports for term in sorted(report.terms))
        return Counter(key_of(kind, value) for report in reports if (value := report.label(kind)))

    def written(self, kind: str, value: str) -> str:
        """A value as this week's tickets most often spell it."""
        key, reports = key_of(kind, value), self.of(self.having(kind, value) & self.now)[:50]
        if kind == TERM:
            forms = Counter(word for report in reports for term, word in report.spellings() if term == key)
        else:
            forms = Counter(report.label(kind) or value for report in reports)
        return forms.most_common(1)[0][0] if forms else value

    def scan(self, kind: str) -> Scan:
        if kind not in self._scans:
            self._scans[kind] = self._scan(kind)
        return self._scans[kind]

    def _scan(self, kind: str) -> Scan:
        among = self.counted({kind: ""})
        chosen, totals = among & self.topic, self.series(among)
        columns = {
            value: np.bincount(self.week[places][chosen[places]], minlength=self.baseline + 1)
            for value, places in sorted(self._places[kind].items())
            if len(places) >= rates.FEWEST_TICKETS
        }
        # A value with fewer tickets in all could not have passed, so it was not tried (Tarone, 1990).
        # Nor was one that nearly every ticket has always had, such as a form's own words.
        most = _UBIQUITOUS[kind == TERM] * (among & self.labelled(kind) & ~self.now).sum()
        values = [
            value
            for value, column in columns.items()
            if column.max() >= rates.FEWEST_TICKETS and column[:-1].sum() <= most
        ]
        table = np.array([columns[value] for value in values], dtype=float).reshape(-1, len(totals)).T

        def surprises(week: int) -> tuple[NDArray[np.intp], Column]:
            places = np.flatnonzero(table[week] >= rates.FEWEST_TICKETS)
            past, now = table[:week, places], table[week, places]
            return places, rates.rise_in_groups(past, totals[:week], now, totals[week])[1]

        places, p = surprises(self.baseline)
        # Each release makes a version new, so earlier weeks say nothing about chance there.
        earlier = () if kind == VERSION else range(_PLACEBO_BASELINE, self.baseline - 1)
        return Scan(
            [values[places[n]] for n in np.argsort(p, kind="stable")],
            max(len(columns), 1),
            [float(surprises(week)[1].min(initial=1)) for week in earlier],
        )


def is_about(report: Report, topic: Hypothesis) -> bool:
    if topic.factors:
        return all(report.has(kind, value) for kind, value in topic.factors.items())
    return bool(found_in(report, topic.facts.get(TYPED) or " ".join(topic.terms)))


def _whole_weeks(ago: list[int]) -> int:
    """Count the earlier weeks in which the desk was at work. A few stray old tickets do not make a history."""
    counts = np.bincount(ago, minlength=1)[1:]
    if not counts.any():
        return 0
    usual = float(np.median(counts[counts > 0][:8]))
    at_work = np.flatnonzero(counts >= usual / 5)
    oldest = int(at_work[-1]) + 1
    return oldest - 1 if oldest < BASELINE_WEEKS and counts[oldest - 1] < 0.7 * usual else oldest
