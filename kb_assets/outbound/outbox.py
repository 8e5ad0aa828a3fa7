"""What must leave for the webhook or the helpdesk: queued in the transaction that causes it, and sent at least once."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, holding_if_free
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import without_text
from kb_assets.outbound import endpoint, webhook
from kb_assets.outbound.gate import Gate, open_gate, post
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.settings import Settings

_SQL = queries("outbox")
_FIRST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(hours=1)
_FAILURES_IN_A_ROW = 3  # Then that kind's receiver is taken to be down, and the rest wait for the next run.
_BAD_SIGNATURE = ("webhook_http_400", "webhook_http_401", "webhook_http_403")


class Queued(NamedTuple):
    id: UUID
    kind: str
    subject: str
    queued_at: datetime
    attempts: int
    refusals: int  # By the webhook, since it was queued or sent again.
    failure: str | None


class Delivery(NamedTuple):
    """One attempt. No other process delivers to its receiver meanwhile."""

    database: Database
    job: Connection
    open_gate: Callable[[], Gate]
    event: Queued

    @property
    def subject(self) -> str:
        return self.event.subject

    @property
    def gate(self) -> Gate:
        """It opens at first use. A broken rules.toml keeps it shut, and the news of that must still leave."""
        return self.open_gate()

    @property
    def is_waiting(self) -> bool:
        """A run can be long, and meanwhile `kb chat take` may have settled this one."""
        return bool(self.job.first(UUID, _SQL["still_waiting"], {"id": self.event.id}))


class Sender(NamedTuple):
    send: Callable[
        [Delivery], bool
    ]  # False when there is nothing to send any more. If it raises, it is retried.
    is_on: Callable[[Connection, Settings], bool] = lambda job, settings: True  # Until then, its events wait.


Events = Mapping[str, Sender]  # By kind.


class Event(NamedTuple):
    purpose: Purpose
    passages: Sequence[Passage]
    body: Callable[[list[bool]], dict[str, Any]]  # Told which of the passages may leave.


def to_webhook(read: Callable[[Database, str], Event | None]) -> Sender:
    """`read` makes the event from its subject, or gives None when there is nothing to send any more."""

    def send(delivery: Delivery) -> bool:
        if not (event := read(delivery.database, delivery.subject)) or not delivery.is_waiting:
            return False
        origin = webhook.target(delivery.database.settings).origin
        call_webhook(delivery, event.body(delivery.gate.clear(origin, event.purpose, event.passages)))
        return True

    return Sender(send, endpoint.is_open)


def call_webhook(delivery: Delivery, data: dict[str, Any]) -> None:
    """Any text in `data` must have been cleared by the gate."""
    job, settings, event = delivery.job, delivery.database.settings, delivery.event
    target = webhook.target(settings)
    # A receiver may compare the whole header with one signature, so a second is added only once that is refused.
    both = endpoint.read(job, settings).took_both_keys
    if both is None or event.failure in _BAD_SIGNATURE:
        both = event.refusals % 2 == 1
    keys = [target.key, target.libraries_key] if both and target.libraries_key else [target.key]
    post(target.url, *webhook.signed(keys, str(event.id), event.kind, event.queued_at, data))
    endpoint.note_success(job, len(keys) > 1)


def queue(connection: Connection, kind: str, subject: str, wait: timedelta = timedelta()) -> None:
    connection.execute(_SQL["queue"], {"kind": kind, "subject": subject, "wait": wait})


def due(job: Connection, settings: Settings, events: Events) -> list[Queued]:
    kinds = [kind for kind, sender in events.items() if sender.is_on(job, settings)]
    return job.all(Queued, _SQL["due"], {"kinds": kinds})


def deliver(
    database: Database, events: Events, seconds: float = math.inf, *, in_a_step: bool = False
) -> dict[str, int]:
    """Send the events that are due. What is not begun within `seconds` waits for the next run.

    Nothing waits for another process's calls to the webhook, and a step leaves alone one that is in trouble.
    """
    settings, deadline = database.settings, time.monotonic() + seconds
    counts = Counter(delivered=0, delivery_failures=0)
    for_webhook = {kind: sender for kind, sender in events.items() if kind in webhook.KINDS}
    for_helpdesk = {kind: sender for kind, sender in events.items() if kind not in for_webhook}
    with database.connect(Role.JOB) as job, ExitStack() as stack:
        gate = cache(lambda: stack.enter_context(open_gate(database)))

        def send_due(senders: Events) -> None:
            deliveries = [Delivery(database, job, gate, event) for event in due(job, settings, senders)]
            counts.update(_send_each(deliveries, senders, deadline))

        if due(job, settings, for_helpdesk):
            with holding(job, Lock.OUTBOX):
                send_due(for_helpdesk)
        if for_webhook and settings.webhook_url and not (in_a_step and endpoint.read(job, settings).pauses):
            with holding_if_free(job, Lock.WEBHOOK) as is_free:
                if is_free:
                    endpoint.adopt(job, settings)
                    send_due(for_webhook)
    return dict(counts)


def _send_each(deliveries: list[Delivery], senders: Events, deadline: float) -> Iterator[str]:
    """Make the attempts, and yield the name under which each is counted."""
    failures = Counter[str]()
    for delivery in deliveries:
        job, kind = delivery.job, delivery.event.kind
        if time.monotonic() >= deadline:
            return
        is_on = senders[kind].is_on(job, delivery.database.settings)  # The last reply may have changed that.
        if failures[kind] == _FAILURES_IN_A_ROW or not (is_on and delivery.is_waiting):
            continue
        try:
            sent = senders[kind].send(delivery)
        except Exception as error:
            _note_failure(delivery, error)
            failures[kind] += 1
            yield "delivery_failures"
        else:
            job.execute(_SQL["settled"], {"id": delivery.event.id, "sent": sent})
            failures[kind] = 0
            if sent:
                yield "delivered"


def _note_failure(delivery: Delivery, error: Exception) -> None:
    """Only the webhook's refusals ever end. A note must be removed, and a fault of ours is not the receiver's."""
    job, event = delivery.job, delivery.event
    if isinstance(error, webhook.NotTaken):
        endpoint.note_refusal(job, delivery.database.settings, event.id, event.refusals, error)
    else:
        wait = min(_FIRST_WAIT * 2 ** min(event.attempts, 10), _LONGEST_WAIT)
        job.execute(_SQL["failed"], {"id": event.id, "wait": wait, "failure": without_text(error).code})
