"""Sensors that open an investigation on a volume spike or a failed check. Dagster sees ids, counts and codes."""

from time import time

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs.assets import Base
from kb_assets.defs.safely import safely
from kb_assets.errors import without_text
from kb_assets.investigation import watch

_RETRY_SECONDS = 3600
_LOADING = dg.SkipReason("A load is under way.")


class EventConfig(dg.Config):
    event: str = "spike"  # Or a check's name; a sensor adds when it began.


@dg.op
def investigar(context: dg.OpExecutionContext, base: Base, config: EventConfig) -> None:
    context.add_output_metadata(safely(lambda: watch.look_into(base, config.event)))


@dg.job(description="Opens an investigation. Read its trail with `kb investigate show`.")
def investigacao_job() -> None:
    investigar()


def _request(event: str) -> dg.RunRequest:
    return dg.RunRequest(
        run_key=f"{event} {time() // _RETRY_SECONDS}",
        run_config={"ops": {"investigar": {"config": {"event": event}}}},
    )


def _is_loading(base: Database) -> bool:
    """Half a load looks like a spike, or like a step that never ended."""
    with base.connect(Role.INSPECTOR) as inspector:
        return is_held(inspector, Lock.LOAD, Lock.BASE)


@dg.sensor(
    job=investigacao_job,
    minimum_interval_seconds=300,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Opens an investigation when the week up to the newest ticket has surely more tickets than usual.",
)
def spike_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    try:
        if _is_loading(base):
            return _LOADING
        if (mark := watch.progress(base)) == context.cursor:
            return dg.SkipReason("No ticket has changed.")
        if event := watch.new_spike(base):
            return _request(event)
    except Exception as error:
        return dg.SkipReason(str(without_text(error)))
    context.update_cursor(mark)
    return dg.SkipReason("There is no new spike.")


@dg.sensor(
    job=investigacao_job,
    minimum_interval_seconds=60,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Opens one investigation for each check or step that has begun to fail.",
)
def failed_check_sensor(base: Base) -> list[dg.RunRequest] | dg.SkipReason:
    try:
        if _is_loading(base):
            return _LOADING
        return [_request(event) for event in watch.new_failures(base)] or dg.SkipReason("No new failure.")
    except Exception as error:
        return dg.SkipReason(str(without_text(error)))
