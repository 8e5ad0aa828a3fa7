"""What became of the replies: what Meta says later of each message, and the count for the operator."""

from datetime import datetime
from typing import NamedTuple

from kb_assets.db.locks import Lock, is_held
from kb_assets.db.queries import Connection, queries
from kb_assets.hashing import hash64
from kb_assets.outbound.whatsapp import reason_of

_SQL = queries("whatsapp_sending")


class Replies(NamedTuple):
    state: str
    reason: str | None
    replies: int
    oldest: datetime


class Sending(NamedTuple):
    sender_runs: bool
    replies: list[Replies]


def note_status(service: Connection, message_id: str, status: str, error_code: int | None) -> None:
    """Take in a status. One that repeats, or is about another program's message, changes nothing."""
    message = {"hash": hash64(message_id)}
    if status in ("delivered", "read"):
        service.execute(_SQL["delivered"], message)
    elif status == "failed":
        failure = {**message, "reason": reason_of(error_code), "notice": None, "wrote_at": None}
        service.execute(_SQL["failed_early"], failure)  # First, so that an answer in between is found below.
        if reply := service.first(int, _SQL["reply_of"], message):
            service.execute(_SQL["give_up"], {**failure, "id": reply})


def sending(service: Connection) -> Sending:
    return Sending(is_held(service, Lock.WHATSAPP_SENDER), service.all(Replies, _SQL["summary"]))
