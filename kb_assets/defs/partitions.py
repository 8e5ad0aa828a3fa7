"""The two partition dimensions, and the translation between their keys and the planner's tasks."""

from collections.abc import Iterable

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.defs import planning
from kb_assets.defs.runs import is_of_a_load
from kb_assets.errors import KbError
from kb_assets.pipeline.ranges import range_names
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Step, Task
from kb_assets.settings import Settings

RANGES = dg.DynamicPartitionsDefinition(name="faixa")
RULES = dg.DynamicPartitionsDefinition(name="regras")
RANGES_BY_RULES = dg.MultiPartitionsDefinition({"faixa": RANGES, "regras": RULES})


def partitions_of(step: Step) -> dg.DynamicPartitionsDefinition | dg.MultiPartitionsDefinition | None:
    if step.by_range:
        return RANGES_BY_RULES if step.by_rules else RANGES
    return RULES if step.by_rules else None


def key_of(task: Task) -> str | None:
    rules = None if task.rules is None else f"v{task.rules}"
    if task.id_range and rules:
        return dg.MultiPartitionKey({"faixa": task.id_range, "regras": rules})
    return task.id_range or rules


def task_of(step: Step, key: str | None) -> Task:
    if key is None:
        return Task(step.name)
    if not step.by_rules:
        return Task(step.name, key)
    id_range, _, rules = key.rpartition("|")
    if not rules.removeprefix("v").isdecimal():
        raise KbError("stale_rules", "That is not a rules version. Materialize the one that is listed.")
    return Task(step.name, id_range or None, int(rules.removeprefix("v")))


def register(instance: dg.DagsterInstance, job: Connection) -> None:
    """Offer the ranges that `controle` holds, and its current rules version alone."""
    current = f"v{latest_version(job)}"
    instance.add_dynamic_partitions("faixa", range_names(job))
    instance.add_dynamic_partitions("regras", [current])
    for other in set(instance.get_dynamic_partitions("regras")) - {current}:
        instance.delete_dynamic_partition("regras", other)


def refresh(instance: dg.DagsterInstance, job: Connection, settings: Settings) -> int:
    """Carry the home's rules into the base, and offer the partitions that follow. Gives the rules version."""
    rules = planning.prepare(job, settings)
    register(instance, job)
    return rules


def is_superseded(
    instance: dg.DagsterInstance,
    run: dg.DagsterRun,
    base: Database,
    rules: int | None,
    outcomes: Iterable[object],
) -> bool:
    """Whether a run met changed rules and may end well, since a newer version's run will do its work."""
    is_stale = any(isinstance(each, KbError) and each.code == "stale_rules" for each in outcomes)
    if not is_stale or is_of_a_load(run):  # `kb load` must stop, and say why.
        return False
    with base.connect(Role.JOB) as job:
        # The sensor may be off, so the new version is put on offer. A Celery worker may not issue one.
        if not base.settings.broker_url:
            refresh(instance, job, base.settings)
        return rules != latest_version(job)
