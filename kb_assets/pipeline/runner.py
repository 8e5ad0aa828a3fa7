"""Runs one task: under its locks, and with its row in `controle.execucao`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import psycopg
from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.operator_rules import OperatorRules, read_rules
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError, attempt, without_text
from kb_assets.pipeline.ranges import range_names
from kb_assets.pipeline.rules_version import current_version
from kb_assets.pipeline.step import Counts, Step, StepContext, Task
from kb_assets.pipeline.steps import step_of
from kb_assets.workers import collect_seldom

_SQL = queries("control")
_RUNS = queries("runs")


class Session(NamedTuple):
    job: Connection
    made: dict[object, Any]


@contextmanager
def shared_session(database: Database) -> Iterator[Session]:
    """Let several ranges' tasks share what they make. Under its lock, the directory and the rules cannot change."""
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE, shared=True):
        yield Session(job, {})


def run_task(
    database: Database,
    task: Task,
    run_id: str | None = None,
    by_sensor: bool = False,
    launched_at: datetime | None = None,
    session: Session | None = None,
    **config: object,
) -> Counts:
    """Whatever goes wrong comes out as a `KbError`, with no ticket text and no cause chained."""
    step = step_of(task.step)
    part = step.parts[task.step]
    collect_seldom()
    try:
        with (
            nullcontext(session.job) if session else database.connect(Role.JOB) as job,
            # A check of the whole history only reads it, so it keeps no range waiting, only its own twin.
            holding(job, Lock.BASE, shared=step.by_range or part is not step),
            holding(job, Lock.RANGE, task.id_range or task.step),
        ):
            rules = read_rules(database.settings.rules_file)
            _check_partition(database, job, step, task, rules)
            if (
                launched_at
                and not config
                and (done := _done_by_a_twin(job, step, task, launched_at)) is not None
            ):
                return {**done, "reused": 1}
            execution = job.one(int, _SQL["start"], {"run": run_id, **task._asdict()})
            made = session.made if session else {}
            context = StepContext(database, job, task, rules, execution, part.stages, by_sensor, made)
            try:
                counts = part.run(context, **config)
            except Exception as error:
                if job.info.transaction_status is psycopg.pq.TransactionStatus.IDLE:
                    _finish(context, {}, without_text(error).code)
                raise
            _finish(context, counts)
            return counts
    except Exception as error:
        failure = without_text(error)
    raise failure


def run_and_check(
    run: Callable[..., Counts], step: Step, task: Task, **config: object
) -> tuple[Counts | KbError, list[Counts | KbError]]:
    """Give the outcome of `run` on a task and, if that succeeded, on each of the step's checks."""
    counts = attempt(partial(run, task, **config))
    checks = () if isinstance(counts, KbError) else step.checks
    return counts, [attempt(partial(run, task._replace(step=step.check_name(check)))) for check in checks]


def _check_partition(
    database: Database, job: Connection, step: Step, task: Task, rules: OperatorRules
) -> None:
    if step.inputs:
        loaded_base(database, job)
    if step.by_rules and task.rules != current_version(job, rules):
        raise KbError(
            "stale_rules",
            f"Rules version {task.rules} is not the current one, so nothing was written. "
            "Materialize the newest version, which `kb load` or the sensor issues.",
        )
    if step.by_range and task.id_range not in range_names(job):
        raise KbError(
            "unknown_range", f"There is no range {task.id_range}. Choose one that `kb status` lists."
        )


def _done_by_a_twin(job: Connection, step: Step, task: Task, launched_at: datetime) -> Counts | None:
    """Give the counts of another run that did this very task while this one waited."""
    is_check = task.step != step.name
    # A step with stages finds for itself that no ticket waits.
    if step.parts[task.step].stages or (not is_check and step.is_due and step.is_due(job, task.rules or 0)):
        return None
    inputs = [step.name] if is_check else list(step.inputs)
    facts = {**task._asdict(), "inputs": inputs, "launched_at": launched_at}
    # With no input, only the source could tell whether there is anything new.
    twin = job.first(dict[str, Counts], _RUNS["done_by_a_twin"], facts) if inputs else None
    return twin["contagens"] if twin else None


def _finish(context: StepContext, counts: Counts, failure: str | None = None) -> None:
    context.job.execute(
        _SQL["finish"], {"id": context.execution, "failure": failure, "counts": Jsonb(counts)}
    )
