"""Says what is stale, from `controle` alone. `kb load` and the sensor both follow it."""

from collections import defaultdict
from typing import Any

from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers import withdrawal
from kb_assets.layers.steps import Stage, Step, Task

_SQL = queries("control")
_AUDIT = queries("audit")
_OPEN = queries("open_tickets")
_CARDS = queries("cards")
_SERVING = queries("feedback")
_VERDICTS_WORTH_A_FIT = 50
_HISTORY_WIDE = (Step.TEMPLATES, Step.MODEL, Step.INDEX)


def next_tasks(job: Connection, rules: int) -> list[Task]:
    """The tasks of the earliest stale step. They can run side by side; ask again when they are done."""
    base = one(job, _SQL["base"])
    if base is None:
        return []
    waiting: dict[Stage, list[str]] = defaultdict(list)
    for row in job.execute(_SQL["stale_ranges"]):
        waiting[Stage(row.etapa)].append(row.faixa)

    def ranges(step: Step, *stages: Stage) -> list[Task]:
        names = dict.fromkeys(name for stage in stages for name in waiting[stage])
        return [Task(step, name, rules if step.by_rules else None) for name in names]

    def history_wide(step: Step, otherwise: bool = False) -> list[Task]:
        return [Task(step, None, rules)] if otherwise or is_due(job, step, rules) else []

    if base.pessoas_lidas != base.pessoas_gravadas:
        return [Task(Step.PEOPLE)]
    published = one(job, _SQL["published"])
    check = latest_run(job, Step.EVALUATE)
    if one(job, _OPEN["due"], {"rules": rules}):
        return [Task(Step.OPEN, None, rules)]
    return (
        ranges(Step.EXTRACT, Stage.READ)
        or ranges(Step.MASK, Stage.EXTRACTED)
        or history_wide(Step.TEMPLATES)
        or ranges(Step.CLEAN, Stage.MASKED, Stage.CLEANED)
        or ranges(Step.PUBLISH, Stage.AUDITED)
        or (history_wide(Step.MODEL, otherwise=published.lacks_model) if published.tickets else [])
        or ranges(Step.EMBED, Stage.PUBLISHED)
        or history_wide(Step.INDEX, otherwise=base.indice_pendente or bool(check and not check.succeeded))
        or [Task(Step.SUGGEST, None, rules)] * any(row.due for row in job.execute(_OPEN["to_suggest"]))
        or [Task(Step.CARDS, None, rules)] * one(job, _CARDS["is_due"]).due
    )


def is_due(job: Connection, step: Step, rules: int | None = None) -> bool:
    """Whether a history-wide step was never done, saw a tenth more or less history, or ran under other `rules`."""
    done = one(job, _SQL["last_done"], {"step": step.value, "served": step is not Step.TEMPLATES})
    return not done or done.moved or rules not in (None, done.regras)


def request_refit(job: Connection) -> None:
    job.execute(_SQL["forget_done"], {"steps": [step.value for step in _HISTORY_WIDE]})


def progress_mark(job: Connection) -> int:
    """A number that moves whenever a step succeeds."""
    return int(one(job, _SQL["last_success"]).id)


def latest_run(connection: Connection, step: Step | None = None) -> Any:
    """The last row of `controle.execucao`, for one step or for any."""
    return one(connection, _SQL["latest_run"], {"step": step and step.value})


def plan(job: Connection, rules: int) -> list[Task]:
    """`next_tasks`, for whoever carries them out: when there are none, the base is noted as up to date."""
    # The audit does this as it ends, but it may have been killed just before.
    for barred in job.execute(_AUDIT["barred_ranges"]).fetchall():
        withdrawal.withdraw_outdated(job, barred.faixa)
    if one(job, _SERVING["since_last_fit"], {"step": Step.INDEX.value}).verdicts >= _VERDICTS_WORTH_A_FIT:
        job.execute(_SQL["forget_done"], {"steps": [Step.INDEX.value]})
    base = one(job, _SQL["base"])
    tasks = next_tasks(job, rules)
    if base and not tasks:
        job.execute(_SQL["caught_up"], {"read_at": base.lida_em})
    return tasks
