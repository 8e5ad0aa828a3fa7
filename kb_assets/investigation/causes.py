"""Which tickets a cause covers, and when two investigations have found the same one."""

from collections.abc import Sequence
from dataclasses import dataclass

from kb_assets.investigation.core.trail import Hypothesis, Subject
from kb_assets.investigation.tickets.phrases import found_in
from kb_assets.investigation.tickets.reports import CUSTOMER, TERM, Factors, Report, key_of
from kb_assets.investigation.tickets.weeks import WEEK, is_about

WITHDRAWN = "[REMOVIDO]"
Customers = frozenset[str] | None  # None is the whole desk.


def contains(wider: Customers, other: Customers) -> bool:
    return wider is None or (other is not None and other <= wider)


def meet(one: Customers, other: Customers) -> bool:
    return one is None or other is None or not one.isdisjoint(other)


@dataclass(frozen=True)
class Finding:
    """A trail's leading cause, as far as the reader's tickets spell it out."""

    factors: Factors
    topic: Hypothesis | None
    scope: Customers
    tickets: frozenset[int]  # As stored, with those that the reader cannot see.
    reports: Sequence[Report]

    @property
    def signature(self) -> Factors:
        return {kind: key_of(kind, value) for kind, value in self.factors.items()}

    @property
    def is_whole(self) -> bool:
        return WITHDRAWN not in self.factors.values()

    def reaches(self, report: Report) -> bool:
        return self.scope is None or report.customer in self.scope

    def fits(self, report: Report) -> bool:
        """Whether a ticket has the cause. One that has its term may lack a module or a version, as new ones do."""
        if TERM in self.factors:
            return _has_term(report, self.factors[TERM]) and all(
                report.has(kind, value) or (kind != CUSTOMER and not report.label(kind))
                for kind, value in self.factors.items()
                if kind != TERM
            )
        has_labels = all(report.has(kind, value) for kind, value in self.factors.items())
        return has_labels and (not self.topic or is_about(report, self.topic))


def _has_term(report: Report, term: str) -> bool:
    """People write "pix 4471" for PIX-4471, and "boletos" for "boleto"."""
    return term != WITHDRAWN and (report.has(TERM, term) or bool(found_in(report, term)))


def same_occasion(one: Subject, other: Subject) -> bool:
    """Whether two weeks overlap, or two questions about the platform are about one event."""
    if one.until and other.until:
        return abs(one.until - other.until) < WEEK
    return (one.kind, one.check, one.run) == (other.kind, other.check, other.run)


def same_cause(one: Finding, other: Finding) -> bool:
    """Whether two findings name the same factors, or share a kind of factor and mostly the same tickets.

    The factors alone will not do, since a topic, a ticket or one more day can add or drop one of them.
    """
    if not meet(one.scope, other.scope) or one.factors.keys().isdisjoint(other.factors):
        return False
    if one.is_whole and one.signature == other.signature:
        return True
    if one.tickets and one.tickets == other.tickets:  # This holds even after they have all left the base.
        return True
    fitting = [
        [b.fits(report) for report in a.reports if b.reaches(report)] for a, b in ((one, other), (other, one))
    ]
    return all(2 * sum(each) > len(each) for each in fitting)
