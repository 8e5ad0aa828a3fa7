"""The sensor that carries stale work through the layers, following the planner as `kb load` does."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs import partitions
from kb_assets.defs.assets import Base
from kb_assets.defs.jobs import JOBS, job_name
from kb_assets.errors import KbError
from kb_assets.layers import planner
from kb_assets.layers.rules import ensure_version
from kb_assets.search.kit import read_rules

_ABOUT_TO_RUN = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]


@dg.sensor(
    jobs=JOBS,
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Requests the earliest stale step, range by range, and issues a new rules version when it is due.",
)
def planner_sensor(context: dg.SensorEvaluationContext, base: Base) -> list[dg.RunRequest] | dg.SkipReason:
    now = datetime.now(UTC)
    # A started run shows as a lock, which cannot outlive it as its status can.
    queued = dg.RunsFilter(statuses=_ABOUT_TO_RUN, created_after=now - timedelta(hours=1))
    try:
        with base.connect(Role.JOB) as job:
            if is_held(job, Lock.LOAD, Lock.BASE) or context.instance.get_runs_count(queued):
                return dg.SkipReason("Other work is under way.")
            rules = ensure_version(job, read_rules(base.settings.rules_file))
            partitions.register(context.instance, job, rules)
            tasks, mark = planner.next_tasks(job, rules), planner.progress_mark(job)
    except KbError as error:
        return dg.SkipReason(str(error))
    # The key repeats until some step succeeds or the hour turns, so a failing step is retried hourly.
    return [
        dg.RunRequest(
            run_key=f"{task.step} {partitions.key_of(task)} {mark} {now:%Y%m%d%H}",
            job_name=job_name(task.step),
            partition_key=partitions.key_of(task),
        )
        for task in tasks
    ] or dg.SkipReason("Nothing is stale.")
