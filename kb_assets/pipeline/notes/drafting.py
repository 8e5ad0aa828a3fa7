"""What a ticket's note would quote, or why it gets none. It writes nothing, so the dry run is this alone."""

from datetime import datetime, timedelta
from typing import NamedTuple

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.outbound.gate import Gate
from kb_assets.outbound.passage import Passage
from kb_assets.pipeline.bruto.own_notes import pointed_to
from kb_assets.search.open_tickets import OpenTicket
from kb_assets.search.shown.links import link_to
from kb_assets.search.shown.suggestions import Answer
from kb_assets.sources.api.helpdesk import Helpdesk, MayQuote
from kb_assets.sources.api.note import Quoted, reference_of
from kb_assets.ticket import CLOSED_STATUSES, Ticket

_SQL = queries("notes")
_MOST_CASES = 3
_MOST_DUPLICATES = 4  # Each one that is tried costs calls to the helpdesk.
_LONGEST_SOLUTION = 1200
_SAME_OPENING = timedelta(days=1)  # No two zones differ by this much.

REASONS = {
    "nothing_similar": "No solved case is similar.",
    "nothing_quotable": "Each similar case is sensitive, has no solution, is cited already, or may not be shown there.",
    "not_private": "A note there cannot be proved private. `kb doctor` or `kb notes preview` says why.",
    "ticket_refused": "The helpdesk does not show the ticket to this account.",
    "other_ticket": "The helpdesk has another ticket under that id, so it is not the source.",
    "not_open": "The ticket has been closed, or made confidential.",
    "has_a_note": "The ticket has a note already.",
    "note_dropped": "The helpdesk accepted the note and kept nothing. In Redmine, the role leaves out that tracker.",
    "not_posted": "The helpdesk did not take the note, and it is no longer due.",
}


class Case(NamedTuple):
    chamado: int
    chave: str | None
    titulo: str
    solucao: str
    aberto_em: datetime

    @property
    def passage(self) -> Passage:
        return Passage(
            "\n".join(filter(None, (self.chave, self.titulo, _shortened(self.solucao)))), self.chamado
        )


class Draft(NamedTuple):
    cases: dict[Case, Quoted]
    reason: str | None = None  # A key of `REASONS`, when there are no cases.
    cause: str | None = None  # What the connector says of that reason.


def quotable(job: Connection, ids: list[int]) -> dict[int, Case]:
    return {case.chamado: case for case in job.all(Case, _SQL["quotable"], {"ids": ids})}


def draft(job: Connection, gate: Gate, helpdesk: Helpdesk, stored: OpenTicket, answer: Answer) -> Draft:
    """The base may be hours behind, so the helpdesk is asked about the ticket and each case once more."""
    if not answer.suggestions:
        return Draft({}, "nothing_similar")
    if not (ticket := helpdesk.read(stored.chamado)):
        return Draft({}, "ticket_refused")
    if reason := _unfit(ticket, stored):
        return Draft({}, reason)
    try:
        may_quote = helpdesk.prove_private(ticket)
    except KbError as error:
        if error.code != "not_private":
            raise
        return Draft({}, error.code, error.message)
    cases: dict[Case, Quoted] = {}
    cited = set(pointed_to(ticket))
    # Filtering the staff's answer is safe here, since a note shows no count or reason that tells of other customers.
    for suggestion in answer.suggestions:
        # Where the best of several alike may not be quoted, the next one stands for them.
        alike = [suggestion.ticket, *suggestion.duplicates[:_MOST_DUPLICATES]]
        found = quotable(job, alike)
        for case in (found[number] for number in alike if number in found):
            if not cited.isdisjoint((case.chamado, (case.chave or "").upper())):
                break
            if quoted := _quoted(gate, helpdesk, ticket, case, may_quote):
                cases[case] = quoted
                break
        if len(cases) == _MOST_CASES:
            break
    return Draft(cases, None if cases else "nothing_quotable")


def _unfit(ticket: Ticket, stored: OpenTicket) -> str | None:
    if abs(ticket.opened_at - stored.aberto_em) > _SAME_OPENING:
        return "other_ticket"
    if ticket.confidential or ticket.status in (*CLOSED_STATUSES, "rejected"):
        return "not_open"
    # A customer could type our heading, so only a private message counts.
    return (
        "has_a_note" if any(each.internal and reference_of(each.text) for each in ticket.messages) else None
    )


def _quoted(gate: Gate, helpdesk: Helpdesk, ticket: Ticket, case: Case, may_quote: MayQuote) -> Quoted | None:
    now = helpdesk.read(case.chamado)
    if not now or now.confidential or now.status not in CLOSED_STATUSES:
        return None
    is_linked = not {ticket.id, (ticket.key or "").upper()}.isdisjoint(pointed_to(now))
    is_another = abs(now.opened_at - case.aberto_em) > _SAME_OPENING
    if is_linked or is_another or not may_quote(now) or any(gate.screen([case.passage])):
        return None
    url = link_to(gate.settings, case.chamado, case.chave) or helpdesk.link(now)
    return Quoted(case.chave or f"#{case.chamado}", case.titulo, _shortened(case.solucao), url)


def _shortened(solution: str) -> str:
    if len(solution) <= _LONGEST_SOLUTION:
        return solution
    start = solution[:_LONGEST_SOLUTION]
    return f"{start.rpartition(' ')[0] or start} […] (continua no chamado)"
