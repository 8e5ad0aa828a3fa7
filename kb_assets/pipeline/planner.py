"""Says what is stale, from `controle` alone. `kb load` and the sensor both follow it."""

from collections.abc import Sequence

from kb_assets.db.base import read_base
from kb_assets.db.leak_reports import withdraw_reported
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline import withdrawal
from kb_assets.pipeline.ranges import range_names
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Step, Task
from kb_assets.pipeline.steps import STEPS
from kb_assets.pipeline.vetor import index

_SQL = queries("control")
_AUDIT = queries("audit")
_FEW_TICKETS = 100


def next_tasks(job: Connection, rules: int) -> list[Task]:
    """The tasks of the first step that is due. They can run side by side; ask again when they are done."""
    if not read_base(job):
        return []
    waiting = job.all(tuple[str, str], _SQL["waiting_ranges"])
    for step in STEPS.values():
        if due := _due_ranges(job, step, rules, waiting):
            return [step.task(id_range, rules) for id_range in due]
    return []


def due_ranges(job: Connection, step: Step) -> Sequence[str | None]:
    """Where one step is due, whatever the steps before it still have to do."""
    return _due_ranges(job, step, latest_version(job), job.all(tuple[str, str], _SQL["waiting_ranges"]))


def _due_ranges(
    job: Connection, step: Step, rules: int, waiting: list[tuple[str, str]]
) -> Sequence[str | None]:
    """None stands for the whole history."""
    if step.stages:
        starts = {part.stages[0] for part in step.parts.values() if part.stages}
        return list(dict.fromkeys(id_range for stage, id_range in waiting if stage in starts))
    ranges: Sequence[str | None] = range_names(job) if step.by_range else [None]
    if step.is_due:
        return ranges if step.is_due(job, rules) else []
    facts = {"inputs": list(step.inputs), "parts": list(step.parts)}
    return [
        id_range
        for id_range in ranges
        if job.one(bool, _SQL["is_behind"], {**facts, **step.task(id_range, rules)._asdict()})
    ]


def split_light(job: Connection, tasks: list[Task]) -> tuple[list[Task], list[Task]]:
    """Part a step's tasks into those with so little to do that one run should take them all, and the others."""
    if len(tasks) < 2 or not (step := STEPS[tasks[0].step]).stages:
        return [], tasks
    starts = [part.stages[0].value for part in step.parts.values() if part.stages]
    ranges = job.all(
        str, _SQL["light_ranges"], {"stages": starts, "parts": list(step.parts), "few": _FEW_TICKETS}
    )
    light = [task for task in tasks if task.id_range in ranges]
    return (light, [task for task in tasks if task not in light]) if len(light) > 1 else ([], tasks)


def plan(job: Connection, rules: int) -> list[Task]:
    """`next_tasks`, for whoever carries them out: when there are none, the base is noted as up to date."""
    withdraw_reported(job)
    # The audit does this as it ends, but it may have been killed just before.
    for id_range in job.all(str, _AUDIT["barred_ranges"]):
        withdrawal.withdraw_outdated(job, id_range)
    index.refit_if_verdicts_teach(job)
    base = read_base(job)
    tasks = next_tasks(job, rules)
    if base and not tasks:
        job.execute(_SQL["caught_up"], {"read_at": base.lida_em})
    return tasks
