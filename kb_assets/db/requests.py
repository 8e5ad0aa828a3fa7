"""The officer's requests. The server stores one, and the job, which has the credential for it, carries it out."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from kb_assets.db import activity
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("requests")


@dataclass(frozen=True)
class Request:
    id: UUID
    kind: str
    by: str
    ticket: int | None
    asked_at: datetime
    ended_at: datetime | None
    state: Literal["waiting", "done", "failed"]
    result: dict[str, Any] | None
    failure: str | None  # A reason code.


def submit(service: Connection, who: activity.Actor, kind: str, ticket: int | None = None) -> Request:
    with service.transaction():
        request = service.one(UUID, _SQL["submit"], {"kind": kind, "by": who.name, "ticket": ticket})
        activity.record(service, who, f"request.{kind}", [] if ticket is None else [ticket], request)
    return read(service, request)


def read(connection: Connection, request: UUID) -> Request:
    if not (found := connection.first(Request, _SQL["one"], {"id": request})):
        raise KbError("not_found", "There is no such request.")
    return found
