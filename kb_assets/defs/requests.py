"""The officer's requests. After one, `planner_sensor` publishes again and `outbox_sensor` removes the notes."""

import dagster as dg

from kb_assets.db import requests
from kb_assets.db.roles import Role
from kb_assets.defs.common import Base, safely, sensor
from kb_assets.defs.runs import AHEAD_OF_LOADS, request_run
from kb_assets.privacy.officer.runner import carry_out


@dg.op
def atender(context: dg.OpExecutionContext, base: Base) -> None:
    context.add_output_metadata(safely(lambda: carry_out(base)))


@dg.job(description="Carries out the data-protection officer's requests.", tags=AHEAD_OF_LOADS)
def pedidos_job() -> None:
    atender()


@sensor(5, job=pedidos_job)
def requests_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    """Carries out the officer's requests, and again with growing waits when a run is cut short."""
    with base.connect(Role.JOB) as job:
        if not requests.watch(job):
            return dg.SkipReason("No request is due.")
    return request_run(context.instance, pedidos_job.name, seconds=10)
