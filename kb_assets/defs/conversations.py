"""The conversational channel in Dagster: the resumption of pending turns, and its figures."""

from time import time
from typing import Any

import dagster as dg

from kb_assets.conversation import resuming, traffic
from kb_assets.db.roles import Role
from kb_assets.defs.assets import Base
from kb_assets.defs.columns import column_metadata
from kb_assets.defs.safely import safely
from kb_assets.defs.urgent import AHEAD_OF_LOADS, ALREADY_WAITING, is_waiting
from kb_assets.errors import without_text

_ASSET = "servico/conversas"
_SECONDS = 15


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


@dg.sensor(
    job=retomada_job,
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Resumes the turns that a model failed to read, and again with growing waits.",
)
def pending_turns_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    try:
        with base.connect(Role.SERVICE) as service:
            if not resuming.is_due(service):
                return dg.SkipReason("No turn is due.")
    except Exception as error:
        return dg.SkipReason(str(without_text(error)))
    if is_waiting(context.instance, retomada_job):
        return ALREADY_WAITING
    return dg.RunRequest(run_key=str(time() // _SECONDS))


REPORT_JOB = dg.define_asset_job("servico_conversas_job", [conversas])
JOBS: list[Any] = [retomada_job, REPORT_JOB]
