"""Makes the checks in the UI show what is true now, also where no run has said so."""

from collections.abc import Mapping

import dagster as dg
from dagster._core.definitions.asset_checks import asset_check_evaluation
from dagster._core.event_api import PartitionKeyFilter

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.defs import metadata
from kb_assets.defs.common import asset_key
from kb_assets.defs.partitions import key_of
from kb_assets.defs.runs import UNFINISHED
from kb_assets.errors import KbError
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Check, Counts, Monitor, Step
from kb_assets.pipeline.steps import STEPS
from kb_assets.pipeline.watching.verdicts import MONITORS, UNFINISHED_CHECK, Outcome, of_check

_SQL = queries("runs")


def result_of(check: Check | Monitor, outcome: Counts | KbError) -> dg.AssetCheckResult:
    """A check that could not finish is red too, and its description names the cause."""
    if isinstance(outcome, KbError):
        advice, shown = outcome.message, {"reason": outcome.code}
    else:
        advice, shown = check.advice(outcome) or "", metadata.of_check(outcome)
    only_warns = isinstance(check, Monitor) and check.only_warns
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not advice,
        description=advice or None,
        severity=dg.AssetCheckSeverity.WARN if only_warns else dg.AssetCheckSeverity.ERROR,
        metadata=shown,
    )


def show_monitors(instance: dg.DagsterInstance, job: Connection, outcomes: Mapping[str, Outcome]) -> None:
    for step, monitor in MONITORS:
        _Shown(instance, job, step, monitor).correct({None: outcomes[monitor.name]})


def show_verdicts(instance: dg.DagsterInstance, job: Connection, *steps: Step) -> None:
    """Bring the checks of these steps, or of all, in line with `controle`."""
    for step in steps or STEPS.values():
        for check in step.checks:
            # Dagster is read first, so that a run that ends meanwhile is not overruled by an older verdict.
            with holding(job, Lock.RANGE, f"verdicts of {check.name}"):
                _Shown(instance, job, step, check).correct(_verdicts(job, step, check))


def _verdicts(job: Connection, step: Step, check: Check) -> dict[str | None, Counts | KbError]:
    task = step.task(None, latest_version(job))
    found = of_check(job, step, check)
    return {key_of(task._replace(id_range=id_range)): outcome for id_range, outcome in found.items()}


class _Shown:
    """What Dagster holds of one check. It is given an event only where that is wrong or out of date."""

    def __init__(
        self, instance: dg.DagsterInstance, job: Connection, step: Step, check: Check | Monitor
    ) -> None:
        self._instance, self._job, self._check, self._log = instance, job, check, instance.event_log_storage
        self._key = dg.AssetCheckKey(asset_key(step.name), check.name)
        infos = self._log.get_asset_check_partition_info([self._key])
        self._partitions = {info.partition_key: info for info in infos}
        self._running = instance.get_run_ids(dg.RunsFilter(statuses=UNFINISHED))

    def correct(self, outcomes: dict[str | None, Counts | KbError]) -> None:
        results = {partition: self._result(partition, outcome) for partition, outcome in outcomes.items()}
        for partition, result in results.items():
            if self._differs(partition, result):
                self._report(partition, result)
        # Several of the UI's pages show only the newest evaluation of any partition, so that must be the worst.
        red = [partition for partition, result in results.items() if not result.passed]
        newest = self._log.get_latest_asset_check_execution_by_key([self._key]).get(self._key)
        worst = red or list(results)
        if worst and newest and newest.partition not in worst and (red or newest.run_id not in self._running):
            self._report(worst[0], results[worst[0]])

    def _result(self, partition: str | None, outcome: Counts | KbError) -> dg.AssetCheckResult:
        # `controle` keeps only a failure's code, but the run that failed told Dagster the whole message.
        if isinstance(outcome, KbError) and outcome.message == UNFINISHED_CHECK:
            told = (each for each in self._history(partition, 5) if each.description != UNFINISHED_CHECK)
            reason = dg.MetadataValue.text(outcome.code)
            same = (each.description for each in told if each.metadata.get("reason") == reason)
            return result_of(self._check, KbError(outcome.code, next(same, None) or UNFINISHED_CHECK))
        return result_of(self._check, outcome)

    def _history(self, partition: str | None, limit: int) -> list[dg.AssetCheckEvaluation]:
        only = PartitionKeyFilter(key=partition)
        records = self._log.get_asset_check_execution_history(self._key, limit, partition_filter=only)
        return [each.evaluation for each in records if isinstance(each.evaluation, dg.AssetCheckEvaluation)]

    def _differs(self, partition: str | None, result: dg.AssetCheckResult) -> bool:
        if not (info := self._partitions.get(partition)):
            return True
        if info.latest_planned_run_id in self._running:
            return False  # That run will tell.
        status = "SUCCEEDED" if result.passed else "FAILED"
        if not info.is_current or info.latest_execution_status.value != status:
            return True
        shown = [] if result.passed else self._history(partition, 1)
        return any(each.description != result.description for each in shown)

    def _report(self, partition: str | None, result: dg.AssetCheckResult) -> None:
        # The UI counts an evaluation only if it points at the partition's latest materialization.
        asset = self._key.asset_key
        which = dg.AssetRecordsFilter(asset, asset_partitions=[partition] if partition else None)
        target = None
        for made in self._instance.fetch_materializations(which, limit=1).records:
            target = asset_check_evaluation.AssetCheckEvaluationTargetMaterializationData(
                storage_id=made.storage_id, run_id=made.run_id, timestamp=made.timestamp
            )
        place = {"asset": asset.to_string(), "check": self._key.name, "partition": partition}
        self._job.execute(_SQL["forget_runless_evaluation"], place)
        self._instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(
                asset_key=asset,
                check_name=self._key.name,
                passed=result.passed,
                metadata=result.metadata,
                target_materialization_data=target,
                severity=result.severity,
                description=result.description,
                partition=partition,
            )
        )
