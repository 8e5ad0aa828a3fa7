"""Opens confirmed cases as tickets. It reaches the connectors, so nothing that `kb serve` runs may import it."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from kb_assets.cleaning.suppression import PSEUDONYM
from kb_assets.conversation import new_cases
from kb_assets.conversation.configured import configured_graph
from kb_assets.conversation.core import ticket_text
from kb_assets.conversation.new_cases import ConfirmedCase
from kb_assets.conversation.store import NEW_CASE, NEW_TICKET
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.switches import Switch, Writing
from kb_assets.privacy.erasure.removal import is_demo
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.sources.api.note import NewTicket
from kb_assets.sources.registry import helpdesk_to_write

if TYPE_CHECKING:
    from kb_assets.sources.api.helpdesk import Helpdesk

_SQL = queries("tickets")
_KINDS = {"ticket": NEW_TICKET, "webhook": NEW_CASE}
_SEARCH_LAG = timedelta(minutes=10)  # A hosted helpdesk's search can take minutes to show a new ticket.


class LeftWaiting(NamedTuple):
    """The waiting cases that will not be opened."""

    cases: int
    doubtful: int  # The helpdesk may have these, so they never go to the webhook either.


class _Progress(NamedTuple):
    search_may_lag: bool
    tried_at: datetime | None
    tried_in: str | None  # The queue of that attempt, since a helpdesk may search only there.
    person: str | None  # The name behind its customer's pseudonym.


def turn_on(database: Database, queue: str | None = None) -> tuple[str, LeftWaiting]:
    """Have the cases confirmed from now on opened as tickets. Give the helpdesk's address too."""
    if queue is not None and not (queue := queue.strip()):
        raise KbError("bad_usage", "--queue is empty. Name where tickets are opened, or leave it out.")
    with database.connect(Role.JOB) as job:
        if is_demo(job):
            raise KbError(
                "demo_base",
                "The demo's cases are invented, so they open no ticket. Load your own history first.",
            )
        with helpdesk_to_write(database.settings, writes=False) as helpdesk:
            helpdesk.verify()
            # A search for no ticket fails if the connector cannot open any, or needs another queue.
            helpdesk.find_ticket(NewTicket("0" * 12, "", "", "", queue))
        Writing.TICKETS.turn_on(job, helpdesk.address.location, queue)
        return helpdesk.address.location, _follow_switch(job)


def turn_off(database: Database) -> LeftWaiting:
    with database.connect(Role.JOB) as job:
        Writing.TICKETS.turn_off(job)
        return _follow_switch(job)


def _follow_switch(job: Connection) -> LeftWaiting:
    with holding(job, Lock.OUTBOX):  # An attempt that is under way ends first.
        switch = _switch(job)
        _hand_back(job, switch)
        job.execute(_SQL["retry_now"], _KINDS)
        return job.one(LeftWaiting, _SQL["left_waiting"], {**_KINDS, "since": switch and switch.desde})


def _switch(job: Connection) -> Switch | None:
    """The demo can be loaded into a base whose switch is on."""
    return None if is_demo(job) else Writing.TICKETS.if_on(job)


def _hand_back(job: Connection, switch: Switch | None) -> None:
    job.execute(_SQL["hand_back"], {**_KINDS, "since": switch and switch.desde})


def _send(delivery: outbox.Delivery) -> bool:
    job, switch = delivery.job, _switch(delivery.job)
    _hand_back(job, switch)  # A confirmation can cross a change of the switch.
    with open_cleaner(delivery.database) as cleaner:
        found = new_cases.cases(cleaner, None, case=delivery.subject)
    if not (found and delivery.is_waiting):
        return False
    (case,) = found
    if case.ticket:
        return True
    progress = job.one(_Progress, _SQL["progress"], {"case": case.id, "lag": _SEARCH_LAG})
    # The reference is not the protocol, which a customer may well quote in another ticket.
    new = NewTicket(case.id.hex[-12:], _customer(case, progress), "", "", switch.fila if switch else None)
    sought = new._replace(queue=progress.tried_in) if progress.tried_at else new
    may_open = bool(switch and case.confirmed_at >= switch.desde)
    destination = switch.destino if switch else None
    with helpdesk_to_write(delivery.database.settings, destination, may_open) as helpdesk:
        # Even a first attempt looks, since a restored base may have forgotten one.
        if not (number := helpdesk.find_ticket(sought)):
            if progress.search_may_lag or not may_open:
                raise KbError(
                    "maybe_opened", "The helpdesk may have opened this ticket, and does not show it."
                )
            if not delivery.is_waiting:
                return False
            number = _open(job, helpdesk, case, progress, _written(delivery, helpdesk, case, new))
        job.execute(_SQL["opened"], {"case": case.id, "number": number})
    return True


def _customer(case: ConfirmedCase, progress: _Progress) -> str:
    if PSEUDONYM.fullmatch(name := progress.person or case.client):
        raise KbError("customer_erased", "The base no longer knows the name of this case's customer.")
    return name


def _written(
    delivery: outbox.Delivery, helpdesk: "Helpdesk", case: ConfirmedCase, new: NewTicket
) -> NewTicket:
    """Give the ticket its title and text, from what the gate lets out."""
    graph = configured_graph(delivery.database.settings)
    texts = [*case.given.values(), *filter(None, [case.message_ref])]
    cleared = delivery.gate.clear(helpdesk.address.location, Purpose.NEW_CASE, [*map(Passage, texts)])
    leaving = [text if ok else ticket_text.WITHHELD for text, ok in zip(texts, cleared, strict=True)]
    fields, reference = dict(zip(case.given, leaving, strict=False)), case.message_ref and leaving[-1]
    # Left in the problem, the mark would make a greeting after it the title.
    mark = f"{graph.notices.person_mark} " * case.person
    problem = fields.get(graph.problem, "").removeprefix(mark)
    return new._replace(
        title=mark + ticket_text.title(problem, case.protocol, delivery.gate.language),
        text=ticket_text.text(graph, fields, case.proposed, case.protocol, reference, bool(case.whatsapp)),
    )


def _open(
    job: Connection, helpdesk: "Helpdesk", case: ConfirmedCase, before: _Progress, new: NewTicket
) -> str:
    """The attempt is recorded before it is made, so that a crash leaves a doubt and never a second ticket."""
    job.execute(_SQL["trying"], {"case": case.id, "queue": new.queue})
    try:
        return helpdesk.open_ticket(new)
    except Exception:
        if not helpdesk.api.may_have_written:
            job.execute(_SQL["refused"], {"case": case.id, **before._asdict()})
        raise


# It is always on, since a case that was queued before the switch went off must still be settled.
EVENTS: outbox.Events = {NEW_TICKET: outbox.Sender(_send)}
