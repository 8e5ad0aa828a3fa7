"""The daily backup, and the check that it restores. They exist only with KB_BACKUP_DIR."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from kb_assets.db.backup import records
from kb_assets.defs.common import Base, asset_key, safely, sensor
from kb_assets.errors import KbError, attempt
from kb_assets.privacy import backups
from kb_assets.settings import Settings

_ASSET, _CHECK = asset_key(records.BACKUP), "restores"
_NO_REAL_BASE = dg.SkipReason("There is no base yet, or only the demo.")


@dg.asset(key=_ASSET, group_name="copia", description="The newest backup in KB_BACKUP_DIR.", kinds={"file"})
def copia(context: dg.AssetExecutionContext, base: Base) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(
        metadata=_shown(safely(lambda: backups.back_up(base, run=context.run.run_id)))
    )


@dg.asset_check(asset=copia, name=_CHECK, description="The newest backup is recent, and restores whole.")
def restores(context: dg.AssetCheckExecutionContext, base: Base) -> dg.AssetCheckResult:
    outcome = attempt(lambda: backups.verify(base, run=context.run.run_id))
    if isinstance(outcome, KbError):
        return dg.AssetCheckResult(
            passed=False, description=outcome.message, metadata={"reason": outcome.code}
        )
    return dg.AssetCheckResult(passed=True, metadata=_shown(outcome))


def _shown(facts: records.Facts) -> dict[str, Any]:
    made_at = dg.MetadataValue.timestamp(datetime.fromtimestamp(facts["backup_made_at"], UTC))
    return {name: value for name, value in facts.items() if name != "path_hash"} | {"backup_made_at": made_at}


JOB = dg.define_asset_job(
    "copia_base_job", [copia], description="Backs the base up, and restores the file to try it."
)


@sensor(300)
def backup_sensor(context: dg.SensorEvaluationContext, base: Base) -> dg.SensorResult | dg.SkipReason:
    """Turns the backup's check red when the file is absent or too old, and shows what `kb db verify` found."""
    if not backups.is_worth_keeping(base):
        return _NO_REAL_BASE
    last = backups.watch(base)
    if not last or last.run or context.cursor == last.ended_at.isoformat():
        return dg.SkipReason("The check shows its last outcome.")
    # The UI shows an evaluation only if it points at the latest materialization.
    made = context.instance.fetch_materializations(_ASSET, limit=1).records
    targets = (
        Target(storage_id=each.storage_id, run_id=each.run_id, timestamp=each.timestamp) for each in made
    )
    evaluation = dg.AssetCheckEvaluation(
        target_materialization_data=next(targets, None),
        asset_key=_ASSET,
        check_name=_CHECK,
        passed=not last.failure,
        description=last.failure and records.advice(records.CHECK, last.failure),
        metadata={"reason": last.failure} if last.failure else _shown(last.facts),
    )
    return dg.SensorResult(asset_events=[evaluation], cursor=last.ended_at.isoformat())


def definitions(settings: Settings) -> dg.Definitions:
    if not settings.backup_dir:
        return dg.Definitions()

    @dg.schedule(
        name="backup",
        job=JOB,
        cron_schedule=f"{settings.backup_time.minute} {settings.backup_time.hour} * * *",
        execution_timezone=settings.timezone.key,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def daily(base: Base) -> dg.RunRequest | dg.SkipReason:
        """Writes a backup to KB_BACKUP_DIR, checks that it restores, and deletes the oldest."""
        # When the base cannot be asked, the run goes ahead, so that its failure is seen.
        return _NO_REAL_BASE if attempt(lambda: backups.is_worth_keeping(base)) is False else dg.RunRequest()

    return dg.Definitions(assets=[copia], asset_checks=[restores], schedules=[daily], sensors=[backup_sensor])
