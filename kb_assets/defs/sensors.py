"""The sensors that keep the base current and the UI truthful, and those that open an investigation."""

from time import time

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.roles import Role
from kb_assets.defs import checks, partitions, runs, together
from kb_assets.defs.assets import ARRIVAL_JOB, INTAKE_JOB, JOBS
from kb_assets.defs.common import Base, safely, sensor
from kb_assets.investigation import watch
from kb_assets.pipeline import planner
from kb_assets.pipeline.executions import progress_mark
from kb_assets.pipeline.source_watch import awaits_a_note, new_mark
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.watching import record, verdicts

_BUSY = dg.SkipReason("Other work is under way.")
_RETRY_SECONDS = 600
_INVESTIGATION_RETRY_SECONDS = 3600


def _is_under_way(instance: dg.DagsterInstance, job: str | None = None) -> bool:
    """Whether a run that `source_sensor` asked for is unfinished. The daily read of an API may take hours."""
    its_own = dg.RunsFilter(
        job_name=job, statuses=runs.UNFINISHED, tags={"dagster/sensor_name": "source_sensor"}
    )
    return bool(instance.get_runs_count(its_own))


# It is apart from the planner's sensor, so that a step which keeps failing holds up no withdrawal.
@sensor(15, jobs=[INTAKE_JOB, ARRIVAL_JOB])
def source_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    """Reads a file again when it has changed, and a database or an API from its watermark on."""
    reading = dg.RunsFilter(job_name=INTAKE_JOB.name, statuses=runs.UNFINISHED)
    with base.connect(Role.JOB) as job:
        is_reading = is_held(job, Lock.BASE) and context.instance.get_runs_count(reading)
        if is_held(job, Lock.LOAD) or is_reading or _is_under_way(context.instance):
            return _BUSY
        mark, is_due = new_mark(job, base.settings, context.cursor)
        is_arrival = bool(mark and is_due and awaits_a_note(job, mark))
        rules = partitions.refresh(context.instance, job, base.settings) if is_arrival else None
    context.update_cursor(mark)
    if not is_due:
        return dg.SkipReason("The source will be read shortly." if mark else "The source is as it was.")
    # The key repeats for ten minutes, which is how soon a failed read is tried again.
    return dg.RunRequest(
        run_key=f"{mark} {time() // _RETRY_SECONDS}",
        job_name=(ARRIVAL_JOB if is_arrival else INTAKE_JOB).name,
        partition_key=partitions.key_of(Task(ARRIVAL_JOB.name, rules=rules)),
        run_config={"ops": {"bruto__entrada": {"config": {"changes_only": True}}}},
    )


@sensor(5, jobs=[*JOBS.values(), together.faixas_job])
def planner_sensor(context: dg.SensorEvaluationContext, base: Base) -> list[dg.RunRequest] | dg.SkipReason:
    """Requests the earliest stale step, range by range, and issues a new rules version when it is due."""
    waiting = dg.RunsFilter(statuses=runs.NOT_BEGUN)
    with base.connect(Role.JOB) as job:
        # A started run shows as a lock, which cannot outlive it as its status can.
        if is_held(job, Lock.LOAD, Lock.BASE) or context.instance.get_runs_count(waiting):
            return _BUSY
        if _is_under_way(context.instance, ARRIVAL_JOB.name):  # It holds no lock between its steps.
            return _BUSY
        rules = partitions.refresh(context.instance, job, base.settings)
        tasks, mark = planner.plan(job, rules), progress_mark(job)
        light, alone = planner.split_light(job, tasks)
    # The key repeats until some step succeeds, so a failing step is tried again every ten minutes.
    moment = f"{mark} {time() // _RETRY_SECONDS}"
    requests = [
        dg.RunRequest(
            run_key=f"{task.step} {partitions.key_of(task)} {moment}",
            job_name=JOBS[task.step].name,
            partition_key=partitions.key_of(task),
        )
        for task in alone
    ]
    if light:
        key, name = f"{light[0].step} v{rules} {moment}", together.faixas_job.name
        requests.append(dg.RunRequest(run_key=key, job_name=name, run_config=together.run_config(light)))
    return requests or dg.SkipReason("Nothing is stale.")


@sensor(15)
def checks_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.SkipReason:
    """Reports each check whose verdict has changed without a run, such as that on rules.toml or the source."""
    with base.connect(Role.JOB) as job:
        record.note_daemon(job)
        monitors = verdicts.of_monitors(base)
        record.record(job, base.settings, monitors)
        checks.show_verdicts(context.instance, job)
        checks.show_monitors(context.instance, job, monitors)
    return dg.SkipReason("The checks are up to date.")


@sensor(60)
def abandoned_runs_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.SkipReason:
    """Marks as failed each run whose process has died."""
    with base.connect(Role.JOB) as job:
        return dg.SkipReason(f"Closed {runs.close_dead_runs(context.instance, job)} abandoned runs.")


class EventConfig(dg.Config):
    event: str = "spike"  # Or a check's name; a sensor adds when it began.


@dg.op
def investigar(context: dg.OpExecutionContext, base: Base, config: EventConfig) -> None:
    context.add_output_metadata(safely(lambda: watch.look_into(base, config.event)))


@dg.job(description="Opens an investigation. Read its trail with `kb investigate show`.")
def investigacao_job() -> None:
    investigar()


def _investigate(event: str) -> dg.RunRequest:
    return dg.RunRequest(
        run_key=f"{event} {time() // _INVESTIGATION_RETRY_SECONDS}",
        run_config={"ops": {"investigar": {"config": {"event": event}}}},
    )


def _is_loading(base: Database) -> bool:
    """Half a load looks like a spike, or like a step that never ended."""
    with base.connect(Role.INSPECTOR) as inspector:
        return is_held(inspector, Lock.LOAD, Lock.BASE)


@sensor(300, job=investigacao_job)
def spike_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.RunRequest | dg.SkipReason:
    """Opens an investigation when the week up to the newest ticket has surely more tickets than usual."""
    if _is_loading(base):
        return _BUSY
    if (mark := watch.progress(base)) == context.cursor:
        return dg.SkipReason("No ticket has changed.")
    if event := watch.new_spike(base):
        return _investigate(event)
    context.update_cursor(mark)
    return dg.SkipReason("There is no new spike.")


@sensor(60, job=investigacao_job)
def failed_check_sensor(base: Base) -> list[dg.RunRequest] | dg.SkipReason:
    """Opens one investigation for each check or step that has begun to fail."""
    if _is_loading(base):
        return _BUSY
    return [_investigate(event) for event in watch.new_failures(base)] or dg.SkipReason("No new failure.")
