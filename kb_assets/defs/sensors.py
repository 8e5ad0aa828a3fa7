"""The sensors: one notices that the source has changed, and one follows the planner as `kb load` does."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from kb_assets.db.locks import Lock, is_held
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.defs import partitions
from kb_assets.defs.assets import Base
from kb_assets.defs.jobs import INTAKE_JOB, JOBS, job_name
from kb_assets.defs.urgent import NOT_BEGUN
from kb_assets.errors import KbError, without_text
from kb_assets.layers import planner
from kb_assets.layers.adoption import adopt_home
from kb_assets.layers.origin import new_mark

_BUSY = dg.SkipReason("Other work is under way.")


def _ten_minutes() -> int:
    return int(datetime.now(UTC).timestamp() // 600)


def _is_busy(instance: dg.DagsterInstance, job: Connection) -> bool:
    # A started run shows as a lock, which cannot outlive it as its status can.
    queued = dg.RunsFilter(statuses=NOT_BEGUN, created_after=datetime.now(UTC) - timedelta(hours=1))
    return is_held(job, Lock.LOAD, Lock.BASE) or bool(instance.get_runs_count(queued))


@dg.sensor(
    job=INTAKE_JOB,
    minimum_interval_seconds=15,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Reads a file again when it has changed, and a database from its watermark on.",
)
def source_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    try:
        with base.connect(Role.JOB) as job:
            if is_held(job, Lock.LOAD) or _is_reading(context.instance):
                return _BUSY
            mark, is_due = new_mark(job, base.settings, context.cursor)
    except Exception as error:
        return dg.SkipReason(str(without_text(error)))
    context.update_cursor(mark)
    if not is_due:
        return dg.SkipReason(
            "The source has changed and will be read shortly." if mark else "The source is as it was."
        )
    # The key repeats for ten minutes, which is how soon a failed read is tried again.
    return dg.RunRequest(
        run_key=f"{mark} {_ten_minutes()}",
        run_config={"ops": {"bruto__entrada": {"config": {"changes_only": True}}}},
    )


def _is_reading(instance: dg.DagsterInstance) -> bool:
    """A read may be waiting for the base's lock. The age bounds the harm of a run whose process died."""
    recent = datetime.now(UTC) - timedelta(minutes=30)
    statuses = [*NOT_BEGUN, dg.DagsterRunStatus.STARTED]
    return bool(
        instance.get_runs_count(
            dg.RunsFilter(job_name=INTAKE_JOB.name, statuses=statuses, created_after=recent)
        )
    )


@dg.sensor(
    jobs=JOBS,
    minimum_interval_seconds=5,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Requests the earliest stale step, range by range, and issues a new rules version when it is due.",
)
def planner_sensor(context: dg.SensorEvaluationContext, base: Base) -> list[dg.RunRequest] | dg.SkipReason:
    try:
        with base.connect(Role.JOB) as job:
            if _is_busy(context.instance, job):
                return _BUSY
            rules = adopt_home(job, base.settings)
            partitions.register(context.instance, job, rules)
            tasks, mark = planner.plan(job, rules), planner.progress_mark(job)
    except KbError as error:
        return dg.SkipReason(str(error))
    # The key repeats until some step succeeds, so a failing step is tried again every ten minutes.
    return [
        dg.RunRequest(
            run_key=f"{task.step} {partitions.key_of(task)} {mark} {_ten_minutes()}",
            job_name=job_name(task.step),
            partition_key=partitions.key_of(task),
        )
        for task in tasks
    ] or dg.SkipReason("Nothing is stale.")
