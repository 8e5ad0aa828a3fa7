"""The two partition dimensions, and the translation between their keys and the planner's tasks."""

import dagster as dg

from kb_assets.db.queries import Connection
from kb_assets.errors import KbError
from kb_assets.layers.ranges import range_names
from kb_assets.layers.steps import Step, Task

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
        return Task(step)
    if not step.by_rules:
        return Task(step, key)
    id_range, _, rules = key.rpartition("|")
    if not rules.removeprefix("v").isdecimal():
        raise KbError(
            "stale_rules", "That is not a rules version. Materialize the newest one that is listed."
        )
    return Task(step, id_range or None, int(rules.removeprefix("v")))


def register(instance: dg.DagsterInstance, job: Connection, rules: int) -> None:
    """Tell Dagster of the ranges and the rules version that `controle` holds."""
    instance.add_dynamic_partitions("faixa", range_names(job))
    instance.add_dynamic_partitions("regras", [f"v{rules}"])
