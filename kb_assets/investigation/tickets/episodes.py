"""A hypothesis over the whole history: whether it is a habit of the calendar, and when it happened before."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from kb_assets.investigation.core import rates
from kb_assets.investigation.tickets.reports import Report, is_code, not_repeated

_AROUND_WEEKS = 13
_PEAKS = 12
_APART_DAYS = 21  # An episode that ends nearer than this is the present one's beginning.
_MONTH, _YEAR = 30.44, 365.25
_MONTH_SLACK = 3
_AS_HIGH = 0.45


class Episode(NamedTuple):
    start: date
    expected: float
    tickets: list[int]


class Past:
    """Days are numbered from the first with a ticket; a week is named by its last day."""

    def __init__(
        self, reports: Sequence[Report], totals: dict[date, int], last: date, repeats: bool, by_words: bool
    ) -> None:
        self._start = min(totals)
        self._days = (last - self._start).days + 1
        ago = [(last - report.opened_at.date()).days for report in reports]
        firsts = not_repeated(reports, (n // 7 for n in ago), by_words)
        self._reports = [report for report, first in zip(reports, firsts, strict=True) if first]
        self._day = np.array([(r.opened_at.date() - self._start).days for r in self._reports], dtype=int)
        everyone = np.bincount(
            [(day - self._start).days for day in totals], list(totals.values()), self._days
        )
        # A flood of repeats can be a habit, though it is no episode.
        told = [(report.opened_at.date() - self._start).days for report in reports] if repeats else self._day
        self._own, self._told, self._all = (
            np.convolve(daily, np.ones(7))[: self._days]
            for daily in (*(np.bincount(days, minlength=self._days) for days in (self._day, told)), everyone)
        )

    def season(self, fewest_years: int) -> str | None:
        """Whether the same days of the month, of the quarter or of the year were as high before."""
        if sum(self._months(1, 2, 3)) >= 2:
            return "monthly"
        if sum(self._months(3, 6)) == 2:
            return "quarterly"
        years = [high for n in (1, 2) if (high := self._was_as_high(n * _YEAR, 7)) is not None]
        return "yearly" if len(years) >= fewest_years and all(years) else None

    def can_rule_out_a_habit(self) -> bool:
        """A habit is ruled out only by an earlier month in which these days were not as high."""
        return not all(self._months(1, 2, 3))

    def _months(self, *ago: int) -> list[bool]:
        """Tell for each of those months whether it was as high, skipping any that the history does not reach."""
        return [high for n in ago if (high := self._was_as_high(n * _MONTH, _MONTH_SLACK)) is not None]

    def _is_on_the_calendar(self, day: int) -> bool:
        """Whether a peak is a month or a quarter back. `day` may be up to six days early, as it starts a week."""
        return any(-_MONTH_SLACK <= self._days - 1 - n * _MONTH - day <= _MONTH_SLACK + 6 for n in (1, 3))

    def _was_as_high(self, days_ago: float, slack: int) -> bool | None:
        day = round(self._days - 1 - days_ago)
        near = slice(max(day - slack, 0), day + slack + 1)
        if day < 4 or not self._all[near].any():
            return None
        # It is measured against the rest of the desk, so that growth does not hide a habit.
        rest = np.maximum(self._all - self._told, 0)
        growth = (rest[-56:].mean() + 1) / (rest[max(day - 28, 0) : day + 28].mean() + 1)
        usual = float(np.median(self._told[-182:]))
        high = self._told[near].max()
        return bool(high >= 3 and high * growth - usual >= _AS_HIGH * (self._told[-1] - usual))

    def episodes(self, customers: int, now: Sequence[Report], may_be_seasonal: bool) -> list[Episode]:
        """Earlier weeks that pass the same test as this one, allowing for the number of weeks searched."""
        own = self._own[: max(self._days - _APART_DAYS, 0)].copy()
        searched = max(int(np.count_nonzero(self._all[::7])), 1)
        usual = self._all[: len(own)] * own.sum() / max(self._all[: len(own)].sum(), 1)
        height = np.where(own >= rates.FEWEST_TICKETS, (own - usual) / np.sqrt(usual + 1), 0)
        found = []
        for _ in range(_PEAKS):
            if height.max(initial=0) <= 0:
                break
            day = int(height.argmax())
            height[max(day - 14, 0) : day + 15] = 0
            around = [day + 7 * n for n in range(-_AROUND_WEEKS, _AROUND_WEEKS + 1) if abs(n) > 1]
            around = [each for each in around if 6 <= each < self._days - 7 and self._all[each]]
            if len(around) < rates.FEWEST_WEEKS or (may_be_seasonal and self._is_on_the_calendar(day)):
                continue
            mean, p = rates.rise_in_groups(
                self._own[around, None], self._all[around], self._own[[day]], self._all[day]
            )
            reports = [self._reports[n] for n in np.flatnonzero((self._day > day - 7) & (self._day <= day))]
            sources = {report.customer or report.id for report in reports}
            stands_out = (
                p[0] * searched <= rates.ALPHA and len(reports) >= 2 * mean[0] and len(sources) >= customers
            )
            excess = len(reports) - float(mean[0])
            by_one = max(Counter(r.reporter for r in reports if r.reporter is not None).values(), default=0)
            is_a_batch = by_one >= rates.FEWEST_TICKETS - 1 and 2 * by_one > excess
            if stands_out and not is_a_batch and not self._is_another_fault(reports, excess, now):
                start = self._start + timedelta(days=day - 6)
                found.append(Episode(start, float(mean[0]), [report.id for report in reports]))
        return sorted(found, reverse=True)

    def _is_another_fault(self, then: list[Report], excess: float, now: Sequence[Report]) -> bool:
        """Whether that week was about a word of its own, which this week is not about."""
        own = {report.id for report in (*then, *now)}
        others = [report for report in self._reports if report.id not in own]
        for term, count in Counter(term for report in then for term in report.terms).items():
            if count >= 0.6 * excess and sum(term in report.terms for report in now) <= 0.1 * len(now):
                usual = sum(term in report.terms for report in others)
                if is_code(term) or rates.more_often(count, len(then), usual, len(others)) < 1e-4:
                    return True
        return False
