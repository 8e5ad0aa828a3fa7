"""The cases that customers confirmed, and the event that announces each."""

import re
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from kb_assets.cleaning.extraction import extract_again
from kb_assets.conversation.core.state import protocol_of
from kb_assets.conversation.store import CASE_EVENTS, NEW_CASE
from kb_assets.db import activity
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.db.whatsapp import addresses
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.question_cleaner import QuestionCleaner, open_cleaner
from kb_assets.search.shown.links import link_to
from kb_assets.ticket import id_for

_SQL = queries("new_cases")
_TICKET = re.compile(r"#?\w[\w-]{0,39}", re.ASCII)
_ANNOUNCED = {"id", "protocol", "client", "conversation", "message_ref", "confirmed_at", "proposed", "person"}
State = Literal[
    "no_destination",
    "waiting",
    "failed",
    "undelivered",
    "maybe_opened",
    "opened",
    "delivered",
    "taken",
    "received",
]


class ConfirmedCase(BaseModel):
    """`fields` are the customer's own words, with personal data."""

    id: UUID
    protocol: str
    client: str
    conversation: str
    message_ref: str
    confirmed_at: datetime
    fields: dict[str, str]
    proposed: list[str]
    person: bool  # The customer asked for a person, and skipped the rest of the form.
    waiting: bool  # Neither delivered nor marked as taken.
    failure: str | None
    ticket: str | None  # Its number or key in the helpdesk.
    maybe_opened: bool  # An attempt got no answer, so the helpdesk may have its ticket.
    event: str | None  # What waits in the outbox, which tells where the case goes.
    next_attempt_at: datetime | None
    ended: Literal["taken", "delivered"] | None = Field(exclude=True)  # Retention drops the record of it.
    state: State = "waiting"
    url: str | None = None
    whatsapp: str | None = None  # The phone or user id of its sender, for staff alone.

    @property
    def given(self) -> dict[str, str]:
        """Give the fields for staff to read. One who asked for a person never said that it "can wait"."""
        return {
            name: text for name, text in self.fields.items() if not (self.person and name in self.proposed)
        }


def cases(
    cleaner: QuestionCleaner,
    client: str | None,
    waiting: bool = False,
    limit: int = 50,
    offset: int = 0,
    case: str | None = None,
    has_webhook: bool = False,
    service: Connection | None = None,
) -> list[ConfirmedCase]:
    """List one customer's cases, or everyone's, newest first. Today's secret rules are applied once more.

    `case` is an id or a protocol. The server's settings lack the webhook, so it says that there is one with
    `has_webhook`. `service` is the caller's own connection, which may have a limit.
    """
    wanted = {
        "client": client,
        "waiting": waiting,
        "limit": limit,
        "offset": offset,
        "digits": case and _digits(case),
    }
    rows = (service or cleaner.service).all(
        dict[str, object], _SQL["cases"], {**wanted, "kinds": CASE_EVENTS}
    )
    found = [ConfirmedCase.model_validate({**row, "protocol": ""}) for row in rows]
    senders = {} if client else addresses(service or cleaner.service, (each.conversation for each in found))
    for each in found:
        each.whatsapp = senders.get(each.conversation)
        each.protocol = protocol_of(each.id)
        each.fields = {name: extract_again(text, cleaner.rules).text for name, text in each.fields.items()}
        each.state = _state(each, has_webhook or bool(cleaner.settings.webhook_url))
        if each.state == "no_destination":
            each.next_attempt_at = None
        if each.ticket:
            each.url = link_to(cleaner.settings, id_for(each.ticket), each.ticket.removeprefix("#"))
    return found


def log_reading(service: Connection, who: activity.Actor, shown: list[ConfirmedCase]) -> None:
    """They have no ticket of the base yet, so the log names them by protocol."""
    if shown:
        activity.record(service, who, "new_case.read", subject=", ".join(case.protocol for case in shown))


def _state(case: ConfirmedCase, has_webhook: bool) -> State:
    if case.ended == "taken":
        return "taken"
    if case.ticket:
        return "opened"
    if not case.waiting:
        return case.ended or "received"
    if case.maybe_opened:
        return "maybe_opened"
    if case.event == NEW_CASE and not has_webhook:
        return "no_destination"
    if not case.next_attempt_at:  # Its retries have ended, or the webhook is off.
        return "undelivered"
    return "failed" if case.failure else "waiting"


def mark_taken(database: Database, protocol: str, ticket: str | None = None) -> None:
    """Mark a case as entered in the helpdesk by hand, so that it is no longer sent and may expire."""
    if ticket is not None and not _TICKET.fullmatch(ticket := ticket.strip()):
        raise KbError("bad_usage", "--ticket takes a ticket's number or key, such as 4812 or SUP-12.")
    with database.connect(Role.JOB) as job, job.transaction():
        digits = _digits(protocol)
        if not job.execute(
            _SQL["mark_taken"], {"kinds": CASE_EVENTS, "digits": digits, "ticket": ticket}
        ).rowcount:
            raise KbError("not_found", "No waiting case has that protocol. See `kb chat cases`.")
        activity.record(
            job, activity.operator(), "new_case.take", subject=protocol_of(UUID(digits.ljust(32, "0")))
        )


def _digits(protocol: str) -> str:
    return protocol.strip().lower().replace("-", "")


def _event(database: Database, subject: str) -> outbox.Event | None:
    with open_cleaner(database) as cleaner:
        if not (found := cases(cleaner, None, case=subject)):
            return None
    (case,) = found

    def body(cleared: list[bool]) -> dict[str, Any]:
        fields = {
            name: case.fields[name] if ok else None for name, ok in zip(case.fields, cleared, strict=True)
        }
        data = case.model_dump(mode="json", include=_ANNOUNCED)
        channel = "whatsapp" if case.whatsapp else "chat"  # The phone stays where an erasure reaches it.
        return {**data, "channel": channel, "fields": fields, "demo": cleaner.is_demo}

    return outbox.Event(Purpose.NEW_CASE, [Passage(text) for text in case.fields.values()], body)


EVENTS: outbox.Events = {NEW_CASE: outbox.to_webhook(_event)}
