"""A desk in memory, for the pure parts."""

from collections import Counter
from datetime import datetime

from kb_assets.investigation.core.loop import investigate
from kb_assets.investigation.core.planner import MostInformative
from kb_assets.investigation.core.stops import Budget
from kb_assets.investigation.core.trail import Criterion, Investigation, Standard, Subject
from kb_assets.investigation.tickets.reports import Match, Report
from kb_assets.investigation.tickets.scope import TicketScope

STANDARD = Standard(weights=dict(zip(Criterion, (0.35, 0.30, 0.20, 0.15), strict=True)), threshold=0.9)
BUDGET = Budget(steps=20, seconds=60, tokens=1000)


class MemoryDesk:
    def __init__(self, tickets):
        reports = (
            Report(
                each["id"],
                datetime.fromisoformat(each["opened_at"]),
                *map(each.get, ("client", "module", "version")),
                each["title"],
                (each.get("description") or "")[:1500],
                each["status"] == "open",
                reporter=hash(each["author"]["login"]) if "login" in (each.get("author") or {}) else None,
            )
            for each in tickets
        )
        self.reports = sorted(reports, key=lambda report: report.opened_at)

    def between(self, after, until):
        return [report for report in self.reports if after < report.opened_at <= until]

    def matching(self, factors, until):
        return [r for r in self.reports if r.opened_at <= until and all(r.has(*f) for f in factors.items())]

    def daily_totals(self, until):
        return Counter(report.opened_at.date() for report in self.reports if report.opened_at <= until)

    def links(self, tickets):
        return []

    def similar(self, ticket):
        return Match([], False)


def examine(desk, until, approved=()):
    investigation = Investigation(subject=Subject(kind="spike", until=until), standard=STANDARD)
    investigate(investigation, TicketScope(investigation, desk, approved), MostInformative(), BUDGET)
    return investigation
