"""Closes the runs whose process died. Left open, each would keep its place in Dagster's queue for ever."""

import json

import dagster as dg

from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs.assets import Base
from kb_assets.errors import KbError
from kb_assets.layers import planner

_WAITING = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]
_RUNNING = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


@dg.sensor(
    minimum_interval_seconds=120,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Marks as failed a run that holds no lock and has not moved since the last look.",
)
def abandoned_runs_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.SkipReason:
    try:
        with base.connect(Role.JOB) as job:
            if is_held(job, Lock.LOAD, Lock.BASE):
                return dg.SkipReason("Other work is under way.")
            progress = planner.progress_mark(job)
    except KbError as error:
        return dg.SkipReason(str(error))
    before, now, closed = json.loads(context.cursor or "{}"), {}, 0
    for run in context.instance.get_runs(dg.RunsFilter(statuses=[*_WAITING, *_RUNNING])):
        latest = context.instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        # While other steps succeed, a run that has not started may only be waiting its turn.
        state = [latest[0].storage_id if latest else 0, progress if run.status in _WAITING else 0]
        if before.get(run.run_id) == state:
            context.instance.report_run_failed(run, "Its process ended before it did.")
            closed += 1
        else:
            now[run.run_id] = state
    context.update_cursor(json.dumps(now))
    return dg.SkipReason(f"Closed {closed} abandoned runs.")
