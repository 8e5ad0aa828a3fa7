"""One run for the ranges in which a step has little to do, since a run costs more than a few tickets do."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import dagster as dg

from kb_assets.db.roles import Role
from kb_assets.defs import metadata, partitions
from kb_assets.defs.checks import show_verdicts
from kb_assets.defs.common import Base, as_failure, asset_key, safely
from kb_assets.errors import KbError
from kb_assets.pipeline.runner import run_and_check, run_task, shared_session
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.steps import STEPS


class RangesConfig(dg.Config):
    step: str
    ranges: list[str]
    rules: int = 0


def run_config(tasks: list[Task]) -> dict[str, object]:
    config = {
        "step": tasks[0].step,
        "ranges": [task.id_range for task in tasks],
        "rules": tasks[0].rules or 0,
    }
    return {"ops": {materializar.name: {"config": config}}}


@dg.op(out={})
def materializar(
    context: dg.OpExecutionContext, base: Base, config: RangesConfig
) -> Iterator[dg.AssetMaterialization]:
    step = STEPS[config.step]

    def show_checks() -> None:
        with base.connect(Role.JOB) as job:
            show_verdicts(context.instance, job, step)

    outcomes = []
    with ExitStack() as stack:
        session = safely(lambda: stack.enter_context(shared_session(base)))
        by_sensor = "dagster/sensor_name" in context.run.tags
        run = partial(run_task, base, run_id=context.run_id, by_sensor=by_sensor, session=session)
        for task in (step.task(id_range, config.rules) for id_range in config.ranges):
            counts, verdicts = run_and_check(run, step, task)
            outcomes += [counts, *verdicts]
            if isinstance(counts, KbError):
                continue
            yield dg.AssetMaterialization(
                asset_key(step.name),
                metadata=metadata.of_step(step, counts),
                partition=partitions.key_of(task),
            )
    if safely(lambda: partitions.is_superseded(context.instance, context.run, base, config.rules, outcomes)):
        return
    safely(show_checks)
    for outcome in outcomes:
        if isinstance(outcome, KbError):
            raise as_failure(outcome)


@dg.job(description="Materializes one step in several ranges that have few tickets waiting.")
def faixas_job() -> None:
    materializar()
