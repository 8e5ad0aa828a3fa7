"""The conversational channel in Dagster: the resumption of pending turns, and its figures."""

from typing import Any

import dagster as dg

from kb_assets.conversation import resuming, traffic
from kb_assets.db.roles import Role
from kb_assets.defs.common import Base, safely, sensor
from kb_assets.defs.metadata import column_metadata
from kb_assets.defs.runs import AHEAD_OF_LOADS, request_run

_ASSET = "servico/conversas"


@dg.asset(
    key=_ASSET.split("/"),
    group_name="servico",
    description="The conversations' turns by route, the pending turns, and the model calls that the router saved.",
    metadata=column_metadata(_ASSET),
    kinds={"postgres"},
)
def conversas(base: Base) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(metadata=safely(lambda: traffic.report(base)))


@dg.op
def retomar(context: dg.OpExecutionContext, base: Base) -> None:
    context.add_output_metadata(safely(lambda: resuming.resume(base)))


@dg.job(description="Has each pending turn read by its own route, under its own key.", tags=AHEAD_OF_LOADS)
def retomada_job() -> None:
    retomar()


@sensor(10, job=retomada_job)
def pending_turns_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    """Resumes the pending turns that no `kb serve` has got to, as when all are stopped."""
    with base.connect(Role.SERVICE) as service:
        if not resuming.is_neglected(service):
            return dg.SkipReason("No turn is overdue.")
    return request_run(context.instance, retomada_job.name, seconds=15)


REPORT_JOB = dg.define_asset_job("servico_conversas_job", [conversas])
