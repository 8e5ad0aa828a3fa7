"""Deliveries to the webhook and the helpdesk, and their retries."""

import dagster as dg

from kb_assets.conversation import alerts, new_cases, tickets
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs.common import Base, safely, sensor
from kb_assets.defs.runs import AHEAD_OF_LOADS, request_run
from kb_assets.outbound import outbox
from kb_assets.pipeline.pronto import suggestions
from kb_assets.pipeline.watching import record

EVENTS: outbox.Events = {
    **alerts.EVENTS,
    **new_cases.EVENTS,
    **tickets.EVENTS,
    **suggestions.EVENTS,
    **record.EVENTS,
}
_RUN_SECONDS = 60  # The helpdesk's events go first in each run, so a slow webhook delays them no longer.


@dg.op
def entregar(context: dg.OpExecutionContext, base: Base) -> None:
    context.add_output_metadata(safely(lambda: outbox.deliver(base, EVENTS, _RUN_SECONDS)))


@dg.job(description="Sends the events that wait for the webhook or the helpdesk.", tags=AHEAD_OF_LOADS)
def entrega_job() -> None:
    entregar()


@sensor(10, job=entrega_job)
def outbox_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    """Sends what waits in the outbox, and again with growing waits when that fails."""
    with base.connect(Role.JOB) as job:
        if not outbox.due(job, base.settings, EVENTS) or is_held(job, Lock.OUTBOX, Lock.WEBHOOK):
            return dg.SkipReason("No event is due.")
    return request_run(context.instance, entrega_job.name, seconds=30)
