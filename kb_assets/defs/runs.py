"""Which runs are waiting, which are alive, and the one way in which a dead run is closed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import dagster as dg
from dagster import DagsterRunStatus as Status

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries

_SQL = queries("runs")
_PATIENCE = timedelta(minutes=3)  # A process needs some time to start, and only then shows that it is alive.

LOAD_TAG = {"kb/started_by": "kb load"}
AHEAD_OF_LOADS = {"dagster/priority": "10"}  # A load queues a run for each range, at priority 0.
NOT_BEGUN = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING]
UNFINISHED = [*NOT_BEGUN, Status.STARTED, Status.CANCELING]


def request_run(instance: dg.DagsterInstance, job: str, seconds: int) -> dg.RunRequest | dg.SkipReason:
    """Ask for a run of the job, unless one is waiting, and at most once in so many seconds."""
    if instance.get_runs_count(dg.RunsFilter(job_name=job, statuses=NOT_BEGUN)):
        return dg.SkipReason("A run is waiting to start.")
    return dg.RunRequest(run_key=str(datetime.now(UTC).timestamp() // seconds))


def is_of_a_load(run: dg.DagsterRun) -> bool:
    return LOAD_TAG.items() <= run.tags.items()


@contextmanager
def alive(database: Database, run_id: str) -> Iterator[None]:
    """Keep a session open under the run's id. It ends with the process, on whichever machine that is."""
    with closing(database.open_job()) as job:
        job.execute(_SQL["name_session"], {"run": run_id})
        yield


def close_dead_runs(instance: dg.DagsterInstance, job: Connection) -> int:
    """Mark as failed the runs that no process works on. Left open, each would block the queue for ever."""
    launched = dg.RunsFilter(statuses=[status for status in UNFINISHED if status is not Status.QUEUED])
    records = instance.get_run_records(launched, ascending=True)
    sessions = job.all(str, _SQL["session_names"])
    dead, is_behind_a_live_run = [], False
    for record in records:
        if record.dagster_run.run_id in sessions:
            is_behind_a_live_run = True
        elif not _may_yet_start(instance, record, is_behind_a_live_run):
            dead.append(record.dagster_run.run_id)
    # They are read again, because a run may have ended well since the first reading.
    runs = instance.get_runs(dg.RunsFilter(run_ids=dead, statuses=UNFINISHED)) if dead else []
    for run in runs:
        instance.report_run_failed(run, "Its process ended before it did.")
    return len(runs)


def _may_yet_start(instance: dg.DagsterInstance, record: dg.RunRecord, is_behind_a_live_run: bool) -> bool:
    run, lately = record.dagster_run, datetime.now(UTC) - _PATIENCE
    if is_of_a_load(run):
        return False  # `kb load` opens the session before it creates the run.
    events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    if (events[0].timestamp if events else record.update_timestamp.timestamp()) > lately.timestamp():
        return True
    # In Celery's queue a run waits its turn for as long as the runs before it are moving.
    earlier = dg.RunsFilter(created_before=record.create_timestamp, updated_after=lately)
    return run.status in NOT_BEGUN and (is_behind_a_live_run or bool(instance.get_runs_count(earlier)))
