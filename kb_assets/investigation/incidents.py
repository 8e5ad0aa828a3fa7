"""Known incidents: approved causes that no lead has closed, on the tickets and the searches that match them.

They are for staff. An incident is worded from tickets that its reader can see, and carries no count.
It is matched at each reading, so nothing goes stale. Whether customers are told is for a lead to decide.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from kb_assets.db.database import Database
from kb_assets.investigation.causes import WITHDRAWN, Finding
from kb_assets.investigation.core.trail import Hypothesis
from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.ledger import Ledger
from kb_assets.investigation.store import Trail
from kb_assets.investigation.tickets.reports import TERM, Report, is_code
from kb_assets.investigation.tickets.weeks import WEEK
from kb_assets.investigation.wording import Wording
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher, open_searcher
from kb_assets.serving import answers, open_report


@dataclass(frozen=True)
class Incident:
    investigation: int | None  # None for a reader who may not open it.
    summary: str
    factors: dict[str, str]
    approved_by: str
    approved_at: datetime


@dataclass(frozen=True, kw_only=True)
class WithIncidents:
    incidents: list[Incident]


@dataclass(frozen=True, kw_only=True)
class ListedTicket(WithIncidents, answers.OpenTicket): ...


# These keep their bases' names, by which generated clients know them from the OpenAPI schema.
@dataclass(frozen=True, kw_only=True)
class AnsweredTicket(WithIncidents, answers.AnsweredTicket): ...


@dataclass(frozen=True, kw_only=True)
class Answered(WithIncidents, answers.Answered): ...


@dataclass(frozen=True, kw_only=True)
class AnsweredAgain(WithIncidents, answers.AnsweredAgain): ...


@dataclass(frozen=True, kw_only=True)
class Reported(WithIncidents, open_report.Suggested): ...


def on_tickets(searcher: Searcher, tickets: Sequence[int]) -> dict[int, list[Incident]]:
    found: dict[int, list[Incident]] = {ticket: [] for ticket in tickets}
    ledger = Ledger(searcher, None)
    if not searcher.scope.is_staff or not (trails := ledger.open_incidents()):
        return found
    reports = list(BaseDesk(searcher).by_id(list(tickets)).values())
    for trail in trails:
        if finding := ledger.finding(trail, reports):
            for report in reports:
                if finding.reaches(report) and _is_in_time(report, trail, finding) and finding.fits(report):
                    _add(found[report.id], ledger, trail, finding)
    return found


def on_report(database: Database, client: str | None, limit: int) -> list[Reported]:
    """Gather the report of open tickets. One customer's may be handed to that customer, so it has no incident."""
    entries = open_report.gather(database, client, limit)
    with open_searcher(database) as staff:
        known = {} if client else on_tickets(staff, [each.ticket.ticket for each in entries])
    return [Reported(**vars(each), incidents=known.get(each.ticket.ticket, [])) for each in entries]


def on_question(
    searcher: Searcher, question: Question, cleaned: str, for_an_assistant: bool = False
) -> list[Incident]:
    """Match a pasted text by its words, and by the filters in place of a ticket's labels.

    The text spells out no cause, or a guess could find the words of another customer's incident.
    """
    found: list[Incident] = []
    ledger, limit = Ledger(searcher, None), searcher.scope.customers or ()
    if not searcher.scope.is_staff or not (trails := ledger.open_incidents()):
        return found
    customer = searcher.cleaner.stored_customer(question.client) or (limit[0] if len(limit) == 1 else None)
    if limit and customer and customer not in limit:  # The answer would tell whom else an incident covers.
        return found
    report = Report(0, datetime.now(UTC), customer, question.module, question.version, text=cleaned)
    for trail in trails:
        if (finding := ledger.finding(trail)) and TERM in finding.factors:
            is_in_reach = finding.reaches(report) if customer else bool(finding.reports)
            if (
                is_in_reach
                and finding.fits(report)
                and (not for_an_assistant or _may_leave(searcher, finding))
            ):
                _add(found, ledger, trail, finding)
    return found


def _may_leave(searcher: Searcher, finding: Finding) -> bool:
    """A cause is in its tickets' words, so the gate must let one of those tickets go, and records which."""
    passages = (Passage(" ".join(finding.factors.values()), each.id) for each in finding.reports)
    return any(searcher.gate.clear("mcp", Purpose.ASSISTANT, [each])[0] for each in passages)


def _is_in_time(report: Report, trail: Trail, finding: Finding) -> bool:
    """An error code names its fault on any date. A label or a word does only from the week of the rise."""
    until = trail.investigation.subject.until
    return is_code(finding.factors.get(TERM, "")) or bool(until and report.opened_at > until - WEEK)


def _add(found: list[Incident], ledger: Ledger, trail: Trail, finding: Finding) -> None:
    """A cause that was approved in several weeks is shown once, for the latest."""
    assert trail.decision
    finding = replace(finding, factors={k: v for k, v in finding.factors.items() if v != WITHDRAWN})
    if all(replace(finding, factors=each.factors).signature != finding.signature for each in found):
        summary = Wording("portuguese").hypothesis(Hypothesis(factors=finding.factors))
        number = trail.id if ledger.may_open(trail) else None
        found.append(Incident(number, summary, finding.factors, trail.decision.by, trail.decision.at))
