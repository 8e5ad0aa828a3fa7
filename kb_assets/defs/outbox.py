"""Retries of the webhook."""

from time import time

import dagster as dg

from kb_assets.conversation import new_cases
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs.assets import Base
from kb_assets.defs.safely import safely
from kb_assets.defs.urgent import AHEAD_OF_LOADS, ALREADY_WAITING, is_waiting
from kb_assets.errors import without_text
from kb_assets.layers import outbox, suggestions

EVENTS: outbox.Events = {**new_cases.EVENTS, **suggestions.EVENTS}
_SECONDS = 30


@dg.op
def entregar(context: dg.OpExecutionContext, base: Base) -> None:
    context.add_output_metadata(safely(lambda: outbox.deliver(base, EVENTS)))


@dg.job(description="Sends the events that wait for KB_WEBHOOK_URL.", tags=AHEAD_OF_LOADS)
def entrega_job() -> None:
    entregar()


@dg.sensor(
    job=entrega_job,
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Sends the webhook's events, and again with growing waits when it fails.",
)
def outbox_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    if not base.settings.webhook_url:
        return dg.SkipReason("KB_WEBHOOK_URL is not set.")
    try:
        with base.connect(Role.JOB) as job:
            is_due = outbox.is_due(job, EVENTS) and not is_held(job, Lock.OUTBOX)
    except Exception as error:
        return dg.SkipReason(str(without_text(error)))
    if not is_due:
        return dg.SkipReason("No event is due.")
    if is_waiting(context.instance, entrega_job):
        return ALREADY_WAITING
    return dg.RunRequest(run_key=str(time() // _SECONDS))
