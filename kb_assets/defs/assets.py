"""An asset and a job for each step of the registry, with its checks."""

import inspect
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

import dagster as dg
from pydantic import create_model

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.defs import partitions
from kb_assets.defs.checks import result_of, show_verdicts
from kb_assets.defs.common import Base, as_failure, asset_key, safely
from kb_assets.defs.metadata import column_metadata, of_step
from kb_assets.defs.runs import AHEAD_OF_LOADS, is_of_a_load
from kb_assets.errors import KbError, attempt
from kb_assets.pipeline.bruto import intake, people
from kb_assets.pipeline.bruto.listing import fetch_ahead
from kb_assets.pipeline.pronto import open_tickets, suggestions
from kb_assets.pipeline.runner import run_and_check, run_task
from kb_assets.pipeline.step import Counts, Monitor, Step
from kb_assets.pipeline.steps import STEPS
from kb_assets.privacy.erasure.removal import apply_pending


def _run(
    step: Step, context: dg.AssetExecutionContext, base: Database, config: dg.Config
) -> tuple[Counts, list[Counts | KbError]] | None:
    """Give the step's counts and each check's outcome; or None if the rules changed while the run waited."""
    task = partitions.task_of(step, context.partition_key if partitions.partitions_of(step) else None)
    launch = context.instance.get_records_for_run(context.run.run_id, limit=1).records[0]
    run = partial(
        run_task,
        base,
        run_id=context.run.run_id,
        by_sensor="dagster/sensor_name" in context.run.tags,
        launched_at=datetime.fromtimestamp(launch.timestamp, UTC),
    )
    # An erasure counts and rewrites what is stored, so it goes before the source is read.
    if not step.inputs:
        with base.connect(Role.JOB) as job:
            apply_pending(job, base.settings)
        # New tickets get their notes meanwhile. The read itself meets any failure again, and reports it.
        if not (is_of_a_load(context.run) or config.model_dump(exclude_defaults=True)):
            attempt(partial(fetch_ahead, base))
    counts, outcomes = run_and_check(run, step, task, **config.model_dump(exclude_defaults=True))
    if partitions.is_superseded(context.instance, context.run, base, task.rules, [counts, *outcomes]):
        return None
    if isinstance(counts, KbError):
        raise counts
    # This precedes the results, so that a green range does not hide a red one even for a moment.
    _update_ui(step, context.instance, base)
    return counts, outcomes


def _update_ui(step: Step, instance: dg.DagsterInstance, base: Database) -> None:
    with base.connect(Role.JOB) as job:
        if not step.inputs:  # The intake may have cut new ranges.
            partitions.refresh(instance, job, base.settings)
        show_verdicts(instance, job, step)


def _asset(step: Step) -> dg.AssetsDefinition:
    def materialize(
        context: dg.AssetExecutionContext, base: Base, config: dg.Config
    ) -> Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult | dg.Output[None]]:
        if not (done := safely(lambda: _run(step, context, base, config))):
            context.log.info("The rules have changed, so nothing was done. The new version is now on offer.")
            # Dagster demands each check's output, but not its evaluation.
            yield from (dg.Output(None, name) for name in context.assets_def.check_specs_by_output_name)
            return
        counts, outcomes = done
        yield dg.MaterializeResult(metadata=of_step(step, counts))
        yield from map(result_of, step.checks, outcomes)
        if step.checks:  # Any evaluation but this run's own now points at an older materialization.
            safely(lambda: _update_ui(step, context.instance, base))
        for outcome in outcomes:
            if isinstance(outcome, KbError):
                raise as_failure(outcome)

    # Dagster reads an asset's configuration from this annotation.
    materialize.__annotations__["config"] = _config_of(step)
    partitions_def = partitions.partitions_of(step)
    # Checks on partitioned assets are a preview, which is why Dagster is pinned exactly.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        checks = [
            dg.AssetCheckSpec(
                check.name,
                asset=asset_key(step.name),
                description=check.description,
                blocking=check.blocking,
                partitions_def=partitions_def,
            )
            for check in step.checks
        ]
    return dg.asset(
        key=asset_key(step.name),
        deps=map(asset_key, step.inputs),
        partitions_def=partitions_def,
        group_name=step.name.split("/")[0],
        description=step.description,
        metadata=column_metadata(step.name),
        kinds={"postgres"},
        check_specs=checks,
        # A run under superseded rules ends well and materializes nothing: the new version's run does its work.
        output_required=False,
    )(materialize)


def _config_of(step: Step) -> type[dg.Config]:
    _, *options = inspect.signature(step.run).parameters.values()
    fields: dict[str, Any] = {option.name: (option.annotation, option.default) for option in options}
    return create_model("Options", __base__=dg.Config, **fields)


def _monitor(step: Step, monitor: Monitor) -> dg.AssetChecksDefinition:
    @dg.asset_check(asset=asset_key(step.name), name=monitor.name, description=monitor.description)
    def look(base: Base) -> dg.AssetCheckResult:
        return result_of(monitor, attempt(lambda: monitor.run(base)))

    return look


ASSETS = [_asset(step) for step in STEPS.values()]
MONITORS = [_monitor(step, monitor) for step in STEPS.values() for monitor in step.monitors]
# Each step has a job of its own, since a job holds one partitions definition.
JOBS = {
    name: dg.define_asset_job(name.replace("/", "_") + "_job", name, description=step.description)
    for name, step in STEPS.items()
}
INTAKE_JOB = JOBS[intake.STEP.name]
# A run for each of these steps, behind those of the closed tickets, would take minutes.
ARRIVAL_JOB = dg.define_asset_job(
    "chegada_job",
    [step.name for step in (intake.STEP, people.STEP, open_tickets.STEP, suggestions.STEP)],
    description="Takes new tickets from the source to their private notes, in one run.",
    tags=AHEAD_OF_LOADS,
)
HEALTH_JOB = dg.define_asset_job(
    "saude_job",
    dg.AssetSelection.checks(*MONITORS),
    description="The checks that need no step to run, such as freshness and quarantine.",
)
