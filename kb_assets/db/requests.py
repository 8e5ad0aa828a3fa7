"""The officer's requests. The server stores one, and the job, which has the credential for it, carries it out."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic_core import to_jsonable_python

from kb_assets.db import activity
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("requests")

State = Literal["waiting", "done", "failed"]


@dataclass(frozen=True)
class Request:
    id: UUID
    kind: str
    by: str
    ticket: int | None
    asked_at: datetime
    ended_at: datetime | None
    state: State
    result: dict[str, Any] | None
    failure: str | None  # A reason code.
    unattended: bool = False  # It waits, and nothing is carrying requests out.


def submit(service: Connection, who: activity.Actor, kind: str, ticket: int | None = None) -> Request:
    with service.transaction():
        request = service.one(UUID, _SQL["submit"], {"kind": kind, "by": who.name, "ticket": ticket})
        activity.record(service, who, f"request.{kind}", [] if ticket is None else [ticket], request)
    return read(service, request)


def read(connection: Connection, request: UUID) -> Request:
    wanted = {"id": request, "unattended": not is_attended(connection)}
    if not (found := connection.first(Request, _SQL["one"], wanted)):
        raise KbError("not_found", "There is no such request.")
    return found


def finish(job: Connection, request: UUID, result: dict[str, Any] | None, failure: str | None = None) -> None:
    """End a request and delete its identifiers. Called in a handler's transaction, it commits with the work."""
    job.execute(_SQL["finish"], {"id": request, "result": as_json(result), "failure": failure})


def as_json(result: object) -> Jsonb | None:
    return None if result is None else Jsonb(to_jsonable_python(result, fallback=str))


def expire(connection: Connection) -> None:
    connection.execute(_SQL["expire"])


def waiting(connection: Connection) -> int:
    return connection.one(int, _SQL["waiting"])


def is_attended(connection: Connection) -> bool:
    """Whether the sensor has looked for requests lately, or something is carrying them out now."""
    return connection.one(bool, _SQL["is_watched"]) or is_held(connection, Lock.REQUESTS)


def watch(job: Connection) -> bool:
    """Note that the sensor is alive, and say whether it should start a run."""
    job.execute(_SQL["watch"])
    expire(job)
    return bool(job.first(bool, _SQL["is_due"])) and not is_held(job, Lock.REQUESTS)
