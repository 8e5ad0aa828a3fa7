"""The retention job. It deletes Dagster's own old runs, and has `privacy` delete the base's rows."""

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.defs.common import Base, safely
from kb_assets.pipeline.step import Counts
from kb_assets.privacy import retention

_ENDED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
_PAGE = 500


def expire(instance: dg.DagsterInstance, database: Database) -> Counts:
    days = database.settings.log_days
    counts = retention.expire(database)
    return {**counts, "runs_deleted": 0 if days is None else _delete_old_runs(instance, days)}


def _delete_old_runs(instance: dg.DagsterInstance, days: int) -> int:
    """The last success of each partition stays: without it the UI would show the partition as missing."""
    kept, old, cursor = set(), [], None
    before = retention.cutoff(days)
    while records := instance.get_run_records(dg.RunsFilter(statuses=_ENDED), limit=_PAGE, cursor=cursor):
        for record in records:
            run = record.dagster_run
            assets = frozenset(run.asset_selection or ())
            partition = run.job_name, run.tags.get("dagster/partition"), assets
            if run.is_success and partition not in kept:
                kept.add(partition)
            elif record.create_timestamp <= before:
                old.append(run.run_id)
        cursor = records[-1].dagster_run.run_id
    for run_id in old:
        instance.delete_run(run_id)
    return len(old)


@dg.op
def expirar(context: dg.OpExecutionContext, base: Base) -> None:
    context.add_output_metadata(safely(lambda: expire(context.instance, base)))


@dg.job(
    description="Deletes what has outlived KB_BRUTO_DAYS, KB_LOG_DAYS, KB_CONVERSATION_DAYS or KB_ACTIVITY_DAYS."
)
def retencao_job() -> None:
    expirar()
