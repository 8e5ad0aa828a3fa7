"""Customers' calls for staff: an emergency, or a request for a person. `Store` raises them with their turn.

An alert stores no text, so erasure reaches the words where they are. Retention spares one that nobody has attended,
or a night's emergency could go unseen.
"""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from kb_assets.cleaning.extraction import extract_again
from kb_assets.conversation.core.state import protocol_of
from kb_assets.conversation.store import ALERT
from kb_assets.db import activity
from kb_assets.db.queries import Connection, queries
from kb_assets.db.whatsapp import addresses
from kb_assets.errors import KbError
from kb_assets.outbound import endpoint, outbox
from kb_assets.search.question_cleaner import QuestionCleaner

Kind = Literal["emergency", "person"]
_SQL = queries("alerts")
_FEW = 3
_MESSAGES_SHOWN = 30  # The view gives one more, which tells that some are left out.


class Said(BaseModel):
    at: datetime
    text: str


class Alert(BaseModel):
    """`said` is the customer's own words, with personal data."""

    id: UUID
    code: str
    kind: Kind
    client: str
    conversation: str | None = Field(description="Null once it has expired.")
    raised_at: datetime
    last_asked_at: datetime
    times_asked: int
    attended_at: datetime | None
    protocol: str | None = Field(description="That of the new case that followed.")
    said: list[Said]
    said_more: bool = Field(description="Earlier messages are left out.")
    whatsapp: str | None = Field(default=None, description="The phone or user id of its sender.")


class Unattended(BaseModel):
    emergency: int
    person: int
    oldest_at: datetime | None
    changed_at: datetime | None = Field(description="When one of their conversations last moved.")


def unattended(service: Connection) -> Unattended:
    return Unattended.model_validate(service.one(dict[str, Any], _SQL["unattended"]))


def listing(
    service: Connection,
    cleaner: QuestionCleaner,
    who: activity.Actor,
    attended: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> list[Alert]:
    """List what `service` may see, most pressing first, and log the reading. Today's secret rules run again."""
    wanted = {"attended": attended, "limit": limit, "offset": offset, "few": _FEW}
    found = [_alert(row, cleaner) for row in service.all(dict[str, Any], _SQL["listing"], wanted)]
    senders = addresses(service, (each.conversation for each in found if each.conversation))
    for each in found:
        each.whatsapp = senders.get(each.conversation or "")
    if found:
        codes = ", ".join(sorted(each.code for each in found))
        activity.record_polled(cleaner.service, who, "alert.read", codes)  # A limit cannot read the log.
    return found


def _alert(row: dict[str, Any], cleaner: QuestionCleaner) -> Alert:
    newest_first = row.pop("said") or []
    return Alert(
        **row,
        code=_code_of(row["id"]),
        protocol=row["case"] and protocol_of(row["case"]),
        said=[
            Said(at=each["at"], text=extract_again(each["text"], cleaner.rules).text)
            for each in reversed(newest_first[:_MESSAGES_SHOWN])
        ],
        said_more=len(newest_first) > _MESSAGES_SHOWN,
    )


def attend(service: Connection, who: activity.Actor, alert: UUID, seen_as: Kind | None) -> None:
    """Mark an alert as attended, unless it has become an emergency unseen. A second time changes nothing."""
    with service.transaction():
        if not (kind := service.first(str, _SQL["lock"], {"id": alert})):
            raise KbError("not_found", "There is no such alert.")
        if (seen_as, kind) == ("person", "emergency"):
            raise KbError("alert_changed", "This alert has become an emergency. Read it again.")
        attend_matching(service, who, str(alert))


def attend_matching(
    service: Connection, who: activity.Actor, alert: str | None, client: str | None = None
) -> int:
    """Mark the unattended alert with this id or code, or all of a customer's, and count them."""
    with service.transaction():
        marked = service.all(
            UUID, _SQL["attend"], {"alert": alert and alert.strip().lower(), "client": client}
        )
        for each in marked:
            activity.record(service, who, "alert.attend", subject=_code_of(each))
    return len(marked)


def _code_of(alert: UUID) -> str:
    return alert.hex[:8]


def _send(delivery: outbox.Delivery) -> bool:
    """The event has no text, so it needs no gate. One whose alert has been attended would wake someone in vain."""
    facts = delivery.job.first(dict[str, Any], _SQL["announced"], {"id": delivery.subject})
    if not facts or not delivery.database.settings.webhook_alerts:
        return False
    outbox.call_webhook(delivery, facts)
    return True


EVENTS: outbox.Events = {ALERT: outbox.Sender(_send, endpoint.is_open)}
