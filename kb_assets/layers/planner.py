"""Says what is stale, from `controle` alone. `kb load` and the sensor both follow it."""

from collections import defaultdict

from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers.steps import Stage, Step, Task

_SQL = queries("control")
# The stage at which a ticket counts for each history-wide step.
_COUNTS_FROM = {Step.TEMPLATES: Stage.MASKED, Step.MODEL: Stage.PUBLISHED, Step.INDEX: Stage.PUBLISHED}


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
    return (
        ranges(Step.EXTRACT, Stage.READ)
        or ranges(Step.MASK, Stage.EXTRACTED)
        or history_wide(Step.TEMPLATES)
        or ranges(Step.JUDGE, Stage.MASKED, Stage.CLEANED)
        or ranges(Step.PUBLISH, Stage.AUDITED)
        or (history_wide(Step.MODEL, otherwise=published.lacks_model) if published.tickets else [])
        or ranges(Step.EMBED, Stage.PUBLISHED)
        or history_wide(Step.INDEX, otherwise=base.indice_pendente)
    )


def is_due(job: Connection, step: Step, rules: int | None = None) -> bool:
    """Whether a history-wide step was never done, saw a tenth less history, or ran under other `rules`."""
    done = one(job, _SQL["last_done"], {"step": step.value, "stage": _COUNTS_FROM[step].value})
    return not done or done.grown or rules not in (None, done.regras)


def request_refit(job: Connection) -> None:
    job.execute(_SQL["forget_done"], {"steps": [step.value for step in _COUNTS_FROM]})


def progress_mark(job: Connection) -> int:
    """A number that moves whenever a step succeeds."""
    return int(one(job, _SQL["last_success"]).id)
