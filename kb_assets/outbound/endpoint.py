"""What the base remembers of the webhook's endpoint, and what each reply means for it and for the event."""

import hashlib
import random
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from kb_assets.db import activity
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.outbound import webhook
from kb_assets.settings import Settings

_SQL = queries("outbox")
# The specification's example: ten attempts in a little over three days.
_WAITS = [timedelta(seconds=5), *(timedelta(minutes=n) for n in (5, 30, 120, 300, 600, 840, 1200, 1440))]
_JITTER = 0.1
_OVERLOADED = ("http_429", "http_502", "http_504", "timeout", "unreachable")
_FIRST_PAUSE = timedelta(seconds=30)
_LONGEST_PAUSE = timedelta(minutes=10)


class Endpoint(NamedTuple):
    disabled_at: datetime | None = None
    paused_until: datetime | None = None
    pauses: int = 0  # Since it last took an event.
    took_both_keys: bool | None = None


def _address(settings: Settings) -> dict[str, object]:
    url = settings.webhook_url
    return {
        "address": url and hashlib.sha256(url.get_secret_value().encode()).digest(),
        "kinds": webhook.KINDS,
    }


def read(connection: Connection, settings: Settings) -> Endpoint:
    return connection.first(Endpoint, _SQL["endpoint"], _address(settings)) or Endpoint()


def adopt(job: Connection, settings: Settings) -> None:
    """Follow KB_WEBHOOK_URL. Another URL starts with a clean record, and gets at once what is being retried."""
    job.execute(_SQL["endpoint_in_use"], _address(settings))
    if settings.webhook_url:
        job.execute(_SQL["adopt_endpoint"], _address(settings))


def is_open(job: Connection, settings: Settings) -> bool:
    state = read(job, settings)
    return bool(settings.webhook_url) and not (state.disabled_at or state.paused_until)


def note_success(job: Connection, with_both_keys: bool) -> None:
    job.execute(_SQL["endpoint_took"], {"both": with_both_keys})


def note_refusal(
    job: Connection, settings: Settings, event: UUID, earlier: int, reply: webhook.NotTaken
) -> None:
    """Disable or pause the endpoint if the reply asks for it, and set the event's next attempt, if it has one."""
    attempt = {"id": event, "failure": reply.code}
    with job.transaction():
        if reply.cause == "http_410":
            job.execute(_SQL["failed"], {**attempt, "wait": timedelta()})
            job.execute(_SQL["disable_endpoint"])
            activity.record(job, activity.PIPELINE, "webhook.stop")
            return
        if reply.asked_wait or reply.cause in _OVERLOADED:
            own = min(_FIRST_PAUSE * 2 ** min(read(job, settings).pauses, 10), _LONGEST_PAUSE)
            job.execute(_SQL["pause_endpoint"], {"wait": reply.asked_wait or own})
        wait = None
        if earlier < len(_WAITS):
            wait = max(_WAITS[earlier] * random.uniform(1, 1 + _JITTER), reply.asked_wait)
        job.execute(_SQL["refused"], {**attempt, "wait": wait})


def turn_on(job: Connection, settings: Settings) -> None:
    _check_is_set(settings)
    with job.transaction():
        adopt(job, settings)
        job.execute(_SQL["enable_endpoint"])
        activity.record(job, activity.operator(), "webhook.on")


def send_again(job: Connection, settings: Settings) -> int:
    """Make every failed event due, at the start of its schedule, and count them."""
    _check_is_set(settings)
    if read(job, settings).disabled_at:
        raise KbError("webhook_disabled", "The webhook answered 410 and is off. Run `kb webhook on` first.")
    with job.transaction():
        adopt(job, settings)
        job.execute(_SQL["enable_endpoint"])
        activity.record(job, activity.operator(), "webhook.resend")
        return job.execute(_SQL["send_again"], {"kinds": webhook.KINDS}).rowcount


def summary(connection: Connection, settings: Settings) -> dict[str, Any]:
    state = read(connection, settings)
    return {
        "origin": webhook.target(settings).origin if settings.webhook_url else None,
        "disabled_at": state.disabled_at,
        "paused_until": state.paused_until,
        "sends_checks": settings.webhook_checks,
        "sends_alerts": settings.webhook_alerts,
        "events": connection.all(dict, _SQL["by_kind"], {"kinds": webhook.KINDS}),
    }


def _check_is_set(settings: Settings) -> None:
    if not settings.webhook_url:
        raise KbError("no_webhook", "There is no webhook. Set KB_WEBHOOK_URL and KB_WEBHOOK_SECRET.")
    webhook.target(settings)
