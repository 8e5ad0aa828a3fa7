"""Events for the operator's webhook: queued in the transaction that causes them, and sent at least once."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose

_SQL = queries("outbox")
_FIRST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(hours=1)
_FAILURES_IN_A_ROW = 3  # Then the receiver is taken to be down, and the rest wait for the next run.


class Event(NamedTuple):
    purpose: Purpose
    passages: Sequence[Passage]
    body: Callable[[list[bool]], dict[str, Any]]  # Told which of the passages may leave.


# For each type, how to read an event from its subject; None when there is nothing to send any more.
Events = Mapping[str, Callable[[Database, str], Event | None]]


def queue(connection: Connection, kind: str, subject: str) -> None:
    connection.execute(_SQL["queue"], {"kind": kind, "subject": subject})


def is_due(job: Connection, events: Events) -> bool:
    return bool(job.first(UUID, _SQL["due"], {"kinds": list(events)}))


def deliver(database: Database, events: Events, seconds: float = math.inf) -> dict[str, int]:
    """Send the events that are due. What is not begun within `seconds` waits for the next run."""
    counts = {"delivered": 0, "delivery_failures": 0}
    if not database.settings.webhook_url:
        return counts
    failures, deadline = 0, time.monotonic() + seconds
    with database.connect(Role.JOB) as job, holding(job, Lock.OUTBOX), open_gate(database) as gate:
        due = job.all(tuple[UUID, str, str, int], _SQL["due"], {"kinds": list(events)})
        for delivery, kind, subject, attempts in due:
            if time.monotonic() >= deadline:
                break
            try:
                event = events[kind](database, subject)
                # A run can be long, and meanwhile `kb chat take` may have settled this one.
                if not job.first(UUID, _SQL["still_waiting"], {"id": delivery}):
                    continue
                if event:
                    gate.post(str(delivery), kind, *event)
            except KbError as error:
                wait = min(_FIRST_WAIT * 2 ** min(attempts, 10), _LONGEST_WAIT)
                job.execute(_SQL["failed"], {"id": delivery, "wait": wait, "failure": error.code})
                counts["delivery_failures"] += 1
                if (failures := failures + 1) == _FAILURES_IN_A_ROW:
                    break
            else:
                job.execute(_SQL["settled"], {"id": delivery, "sent": bool(event)})
                counts["delivered"] += bool(event)
                failures = 0
    return counts
