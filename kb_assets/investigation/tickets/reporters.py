"""Whose tickets they are: one person's batch is one voice, and an account that passes on many people's is not."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kb_assets.investigation.core import rates
from kb_assets.investigation.tickets.reports import Report

Mask = NDArray[np.bool_]
# A reporter is capped and not counted once: on a desk with few people, their number cannot rise much in any incident.
_QUOTA = rates.FEWEST_TICKETS - 1  # So that no rise is made of one person's unusual week.
_RECENT_WEEKS = 8
_SHARED = 0.2  # An account that opens this share of an ordinary week may be a channel.
_DESERTED = 0.25


class Reporters:
    """The people behind some weeks' tickets. A ticket that is nobody's, or a shared account's, stands for itself."""

    def __init__(self, reports: Sequence[Report], week: NDArray[np.int_], last: int) -> None:
        self._week = week
        places: dict[int, list[int]] = defaultdict(list)
        for place, report in enumerate(reports):
            if report.reporter is not None:
                places[report.reporter].append(place)
        totals = np.bincount(week, minlength=last + 1)
        has_customers = len({report.customer for report in reports} - {None}) > 1
        self.shared_tickets: set[int] = set()
        self.person = np.full(len(reports), -1)  # It numbers the people, and is -1 for nobody.
        self._quotas: list[int] = []
        for own in places.values():
            counts = np.bincount(week[own], minlength=last + 1)
            customers = {reports[place].customer for place in own}
            is_a_contact = has_customers and len(customers) == 1 and None not in customers
            if not is_a_contact and _is_a_channel(counts, totals):
                self.shared_tickets.update(reports[place].id for place in own)
            else:
                self.person[own] = len(self._quotas)
                self._quotas.append(max(_QUOTA, int(2 * _usual(counts))))

    def within_quota(self) -> Mask:
        """Thin each person's week evenly, down to three tickets or to twice what they usually open."""
        weeks: dict[tuple[int, int], list[int]] = defaultdict(list)
        for place in np.flatnonzero(self.person >= 0).tolist():
            weeks[int(self.person[place]), int(self._week[place])].append(place)
        kept = np.ones(len(self.person), dtype=bool)
        for (person, _), own in weeks.items():
            kept[own] = np.arange(len(own)) * self._quotas[person] % len(own) < self._quotas[person]
        return kept

    def count(self, mask: Mask) -> int:
        return len(set(self.person[mask].tolist()) - {-1})

    def most_by_one(self, mask: Mask) -> int:
        return int((self.busiest(mask) & mask).sum())

    def busiest(self, mask: Mask) -> Mask:
        """Select, in every week, the tickets of the person who opened most of these."""
        counts = Counter(self.person[mask & (self.person >= 0)].tolist())
        return np.isin(self.person, [person for person, _ in counts.most_common(1)])


def _usual(counts: NDArray[np.int_]) -> float:
    return float(np.median(counts[:-1][-_RECENT_WEEKS:])) if len(counts) > 1 else 0.0


def _is_a_channel(counts: NDArray[np.int_], totals: NDArray[np.int_]) -> bool:
    """Whether an account carries much of the desk week after week, or has just taken everyone else's place."""
    usual, others = _usual(totals), totals[-1] - counts[-1]
    is_regular = _usual(counts) >= max(_SHARED * usual, 1)
    return bool(is_regular or (others < _DESERTED * usual and counts[-1] > others))
