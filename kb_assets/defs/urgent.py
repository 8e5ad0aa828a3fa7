"""For the short jobs that a customer or an agent is waiting on."""

from datetime import UTC, datetime, timedelta

import dagster as dg

AHEAD_OF_LOADS = {"dagster/priority": "10"}  # A load queues a run for each range, at priority 0.
ALREADY_WAITING = dg.SkipReason("A run is waiting to start.")
NOT_BEGUN = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]


def is_waiting(instance: dg.DagsterInstance, job: dg.JobDefinition) -> bool:
    """The age bounds the harm of a run that will never start."""
    recent = datetime.now(UTC) - timedelta(hours=1)
    return bool(
        instance.get_runs_count(dg.RunsFilter(job_name=job.name, statuses=NOT_BEGUN, created_after=recent))
    )
