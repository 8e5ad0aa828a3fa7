"""`pronto/sugestao`: the answers for the newest open tickets, and their events for the webhook and the helpdesk."""

from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.hashing import hash64
from kb_assets.outbound import outbox
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.pipeline.notes import posting, state
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.search.open_tickets import ANSWER, OpenTicket, answer_for, search_for
from kb_assets.search.searcher import Searcher, open_searcher
from kb_assets.search.shown.suggestions import Answer, Suggestion
from kb_assets.ticket import is_derived

EVENT = "suggestions.ready"
_SQL = queries("open_tickets")
_CORRECTIONS = queries("corrections")
_DELIVERY_SECONDS = 30  # This step holds the base, so a slow receiver is left to the sensor.
_TEXTS = ("duplicate_keys", "key", "title", "excerpt", "solution", "why", "matched", "url", "card")
_LINKS = {"citations", "why_cases"}
# Cards, links and articles are not stored here, but read with each answer.
_NOT_STORED: Any = {
    "articles": True,
    **{cases: {"__all__": {"card", *_LINKS}} for cases in ("suggestions", "weaker")},
}
_NOT_SENT: Any = {"question": True, "weaker": True, "articles": True, "suggestions": {"__all__": _LINKS}}


def suggest_for_open(context: StepContext) -> Counts:
    job, database = context.job, context.database
    newest = dict(job.all(tuple[int, bool], _SQL["to_suggest"]))
    job.execute(_SQL["drop_other_answers"], {"ids": list(newest)})
    due = [ticket for ticket, is_due in newest.items() if is_due]
    with open_searcher(database) as staff:
        for ticket in (job.one(OpenTicket, _SQL["one"], {"id": number}) for number in due):
            answers = {True: search_for(staff, ticket)}
            # The customer's own login searches, since a filter would still count other customers' citations.
            client = None if ticket.sensivel else ticket.cliente
            if client and (reader := database.connect_as_known_customer(staff.service, client)):
                with reader:
                    answers[False] = search_for(Searcher(reader, staff.cleaner), ticket)
            _save(job, ticket, answers, push=bool(database.settings.webhook_url))
    sent = outbox.deliver(database, EVENTS, _DELIVERY_SECONDS, in_a_step=True)
    return {"open_suggested": len(due), **sent, **context.totals(_SQL["answers"])}


def _save(job: Connection, ticket: OpenTicket, answers: dict[bool, Answer], push: bool) -> None:
    with job.transaction():
        job.execute(_SQL["hold_retirements"])
        job.execute(_CORRECTIONS["hold"])
        for is_staff, answer in answers.items():
            # Withdrawal, retirement and erasure find a stored answer by these, so none may be missing.
            quoted = (*answer.suggestions, *answer.weaker)
            cases = [number for each in quoted for number in (each.ticket, *each.duplicates)]
            stored = Jsonb(ANSWER.dump_python(answer, mode="json", exclude=_NOT_STORED))
            facts = {"id": ticket.chamado, "client": ticket.cliente, "staff": is_staff}
            job.execute(_SQL["save_answer"], {**facts, "cases": cases, "answer": stored})
        job.execute(_CORRECTIONS["drop_outdated_answers"], {"id": ticket.chamado})
        shown = hash64(repr(sorted(each.ticket for each in answers[True].suggestions)))
        if job.first(bool, _SQL["mark_suggested"], {"id": ticket.chamado, "pushed": shown if push else None}):
            outbox.queue(job, EVENT, str(ticket.chamado))
        if answers[True].suggestions:
            posting.queue_if_due(job, ticket.chamado)


def _event(database: Database, subject: str) -> outbox.Event | None:
    """The helpdesk has the question, so only the answer goes. A case that the gate stops goes without its text.

    Weaker cases stay behind, since a receiver may show whatever it gets as a suggestion.
    """
    with open_searcher(database) as searcher:
        if not (found := answer_for(searcher, int(subject))):
            return None
    ticket, answer, _ = found
    # The helpdesk knows a ticket with a text id only by that.
    own_key = [Passage(ticket.chave)] if ticket.chave and is_derived(ticket.chamado) else []

    def body(cleared: list[bool]) -> dict[str, Any]:
        fields = ANSWER.dump_python(answer, mode="json", exclude=_NOT_SENT)
        for suggestion, may_leave in zip(fields["suggestions"], cleared, strict=False):
            suggestion |= {"withheld": False} if may_leave else {**dict.fromkeys(_TEXTS), "withheld": True}
        key = ticket.chave if own_key and cleared[-1] else None
        return {"ticket": ticket.chamado, "key": key, "client": ticket.cliente, **fields}

    return outbox.Event(Purpose.WEBHOOK, [_passage(each) for each in answer.suggestions] + own_key, body)


def _passage(case: Suggestion) -> Passage:
    texts = (
        case.key,
        *case.duplicate_keys.values(),
        case.title,
        case.excerpt,
        case.solution,
        *case.why,
        *(case.card.texts if case.card else ()),
    )
    return Passage("\n".join(filter(None, texts)), case.ticket)


EVENTS: outbox.Events = {EVENT: outbox.to_webhook(_event), **posting.EVENTS}
STEP = Step(
    "pronto/sugestao",
    "Solved cases for the newest 200 open tickets, for staff and for each customer that has a key; "
    "what changed is pushed to the webhook, and a new ticket gets its private note if notes are on.",
    inputs=("pronto/aberto", "vetor/indice"),
    run=suggest_for_open,
    is_due=lambda job, rules: any(is_due for _, is_due in job.all(tuple[int, bool], _SQL["to_suggest"])),
    monitors=(state.MONITOR,),
)
