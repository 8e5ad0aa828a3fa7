"""What every step runs inside: its locks, its row in `controle.execucao`, and its batches of tickets."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError, without_text
from kb_assets.layers import rules as versions
from kb_assets.layers.steps import Counts, Stage, Step, Task
from kb_assets.search.kit import read_rules
from kb_assets.settings import Language

_SQL = queries("control")
_BATCH_TICKETS = 250
_BATCH_BYTES = 4_000_000


@dataclass(frozen=True)
class Work:
    database: Database
    job: Connection
    task: Task
    rules: OperatorRules
    execution: int

    @property
    def language(self) -> Language:
        language: Language = one(self.job, _SQL["base"]).idioma
        return language

    @property
    def scope(self) -> dict[str, Any]:
        """The parameters that most statements of a step take."""
        return {"range": self.task.id_range, "rules": self.task.rules, "step": self.task.step.value}

    def carry(self, start: Stage, end: Stage, process: Callable[[list[int]], None]) -> int:
        """Take the range's tickets at `start` to `end`. A batch is a transaction, so a killed step resumes."""
        done = 0
        for ids in self._batches(start):
            with self.job.transaction():
                process(ids)
                self.job.execute(
                    _SQL["advance"],
                    {**self.scope, "ids": ids, "stage": end.value, "execution": self.execution},
                )
            done += len(ids)
        return done

    def totals(self, statement: str) -> Counts:
        row = one(self.job, statement, self.scope)
        return {name: int(value) for name, value in row._asdict().items()}

    def _batches(self, stage: Stage) -> Iterator[list[int]]:
        ids: list[int] = []
        size = 0
        for ticket in self.job.execute(_SQL["waiting"], {**self.scope, "stage": stage.value}).fetchall():
            if ids and (len(ids) == _BATCH_TICKETS or size + ticket.tamanho > _BATCH_BYTES):
                yield ids
                ids, size = [], 0
            ids.append(ticket.id)
            size += ticket.tamanho
        if ids:
            yield ids


def perform(database: Database, task: Task, body: Callable[[Work], Counts], run: str | None = None) -> Counts:
    """Run one step. Whatever goes wrong comes out as a `KbError` with no ticket text and no cause chained."""
    try:
        with database.connect(Role.JOB) as job, ExitStack() as locks:
            # The evaluation only reads, so it keeps no range waiting.
            shared = task.step.by_range or task.step is Step.EVALUATE
            locks.enter_context(holding(job, Lock.BASE, shared=shared))
            if task.id_range:
                locks.enter_context(holding(job, Lock.RANGE, task.id_range))
            rules = read_rules(database.settings.rules_file)
            _check(database, job, task, rules)
            started = {"run": run, "step": task.step.value, "range": task.id_range, "rules": task.rules}
            return _recorded(Work(database, job, task, rules, one(job, _SQL["start"], started).id), body)
    except Exception as error:
        failure = without_text(error)
    raise failure


def _check(database: Database, job: Connection, task: Task, rules: OperatorRules) -> None:
    if task.step is not Step.INTAKE and not one(job, _SQL["base"]):
        raise database.no_base()
    if task.step.by_rules and task.rules != versions.current_version(job, rules):
        raise KbError(
            "stale_rules",
            f"Rules version {task.rules} is not the current one, so nothing was written. "
            "Materialize the newest version, which `kb load` or the sensor issues.",
        )
    if task.step.by_range and not one(job, _SQL["id_range"], {"range": task.id_range}):
        raise KbError(
            "unknown_range", f"There is no range {task.id_range}. Choose one that `kb status` lists."
        )


def _recorded(work: Work, body: Callable[[Work], Counts]) -> Counts:
    finish = {"id": work.execution, "failure": None, "counts": Jsonb({})}
    try:
        counts = body(work)
    except Exception as error:
        if work.job.info.transaction_status is psycopg.pq.TransactionStatus.IDLE:
            work.job.execute(_SQL["finish"], {**finish, "failure": without_text(error).code})
        raise
    work.job.execute(_SQL["finish"], {**finish, "counts": Jsonb(counts)})
    return counts
