"""Runs one task as a Dagster run, in this process and with no daemon."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.defs.build import build_definitions, open_instance
from kb_assets.defs.jobs import job_name
from kb_assets.defs.partitions import key_of
from kb_assets.errors import KbError
from kb_assets.layers.steps import Task
from kb_assets.settings import Settings

LOAD_TAG = {"kb/started_by": "kb load"}
# Without this the UI does not list a run under its job.
_LOCATION_TAG = {".dagster/repository": "__repository__@kb_assets"}
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.instance = open_instance(Database(settings))
        # Otherwise Dagster logs in anew for each query, some fifty times a run.
        self.instance.optimize_for_webserver(statement_timeout=0, pool_recycle=600, max_overflow=4)
        self._definitions = build_definitions(settings)

    def run(self, task: Task, config: Mapping[str, Any] | None = None) -> KbError | None:
        """The run's failure, if any. A check that does not pass is a verdict, recorded in `controle`."""
        operation = {"ops": {task.step.replace("/", "__"): {"config": config}}} if config else {}
        result = self._definitions.resolve_job_def(job_name(task.step)).execute_in_process(
            run_config={**_QUIET, **operation},
            instance=self.instance,
            partition_key=key_of(task),
            tags={**LOAD_TAG, **_LOCATION_TAG},
            raise_on_error=False,
        )
        for event in result.get_step_failure_events():
            failure = event.step_failure_data.user_failure_data
            if failure and "reason" in failure.metadata:
                return KbError(str(failure.metadata["reason"].value), failure.description or "")
        if result.success or any(not check.passed for check in result.get_asset_check_evaluations()):
            return None
        return KbError("run_failed", f"Run {result.run_id} of {task.step} failed. See it with `kb ui`.")

    def close_abandoned_runs(self) -> None:
        """Call it with the load lock held: any unfinished run of a load is then one whose process died."""
        unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
        for run in self.instance.get_runs(dg.RunsFilter(statuses=unfinished, tags=LOAD_TAG)):
            self.instance.report_run_failed(run, "Its process ended before it did.")
