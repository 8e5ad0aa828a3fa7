"""What a lead sees: helpfulness by week, the cases that help and that do not, and the gaps in the base."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from kb_assets.db.queries import queries
from kb_assets.search.searcher import Searcher
from kb_assets.serving.lead.gaps import Gap, find_gaps

_SQL = queries("feedback")
_CASES = queries("cases")
_LISTED = 20


@dataclass(frozen=True)
class Week:
    week: date
    questions: int
    nothing_similar: int
    judged: int
    helped: int  # Judged questions for which some suggestion helped.
    weaker_helped: int  # Questions for which a weaker case helped: a sign that too few cases pass.


@dataclass(frozen=True)
class JudgedCase:
    ticket: int
    key: str | None
    title: str
    helped: int
    did_not_help: int


@dataclass(frozen=True)
class RetiredCase:
    ticket: int
    key: str | None
    title: str
    by: str
    since: datetime


@dataclass(frozen=True)
class Notes:
    posted: int
    used: int  # Those of which an agent then cited or linked a case.


@dataclass(frozen=True)
class Insights:
    weeks: list[Week]
    most_reused: list[JudgedCase]
    least_helpful: list[JudgedCase]
    retired: list[RetiredCase]
    unanswered: list[Gap]
    notes: Notes

    @property
    def quoted(self) -> list[int]:
        judged = [case.ticket for case in (*self.most_reused, *self.least_helpful)]
        asked = [each.ticket for gap in self.unanswered for each in gap.open_tickets]
        return [*judged, *(case.ticket for case in self.retired), *asked]


def gather(searcher: Searcher, days: int) -> Insights:
    service, since = searcher.service, datetime.now(UTC) - timedelta(days=days)
    period = {"since": since, "zone": searcher.settings.timezone.key, "limit": _LISTED}
    verdicts = service.all(tuple[int, int, int], _SQL["by_case"], period)
    retired = {n: (by, at) for n, by, at in service.all(tuple[int, str, datetime], _SQL["retired"])}
    ids = {"ids": [*retired, *(ticket for ticket, _, _ in verdicts)]}
    served = {row[0]: row for row in searcher.reader.all(tuple[int, str | None, str], _CASES["titles"], ids)}
    judged = [JudgedCase(*served[ticket], yes, no) for ticket, yes, no in verdicts if ticket in served]
    helpful = (case for case in judged if case.helped)
    unhelpful = (case for case in judged if case.did_not_help > case.helped and case.ticket not in retired)
    return Insights(
        weeks=service.all(Week, _SQL["by_week"], period),
        most_reused=sorted(helpful, key=lambda c: (-c.helped, c.ticket))[:_LISTED],
        least_helpful=sorted(unhelpful, key=lambda c: (c.helped - c.did_not_help, c.ticket))[:_LISTED],
        retired=[RetiredCase(*served[ticket], *retired[ticket]) for ticket in retired if ticket in served],
        unanswered=find_gaps(searcher, days),
        notes=service.one(Notes, queries("notes")["use"], period),
    )
