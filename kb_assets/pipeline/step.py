"""What a step declares about itself, and what it is given when it runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar, cast

from more_itertools import constrained_batches

from kb_assets.cleaning.engine.memory import remembering
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.settings import Language

Counts = dict[str, Any]  # Numbers, reason codes or tables of numbers; never text.
Made = TypeVar("Made")

_SQL = queries("control")
_BATCH_TICKETS = 250
_BATCH_BYTES = 4_000_000
_WORTH_A_VACUUM = 500


class Stage(StrEnum):
    """How far a ticket has come. The order is that of the type `controle.etapa`."""

    READ = "lido"
    EXTRACTED = "extraido"
    MASKED = "mascarado"
    CLEANED = "limpo"
    AUDITED = "auditado"
    PUBLISHED = "publicado"
    EMBEDDED = "vetorizado"


class Task(NamedTuple):
    """One partition of a step, or of its check."""

    step: str
    id_range: str | None = None
    rules: int | None = None


@dataclass(frozen=True)
class StepContext:
    database: Database
    job: Connection  # The job's connection, in autocommit mode.
    task: Task
    rules: OperatorRules
    execution: int  # The id of this run's row in `controle.execucao`.
    stages: tuple[Stage, Stage] | None = None
    by_sensor: bool = False
    made: dict[object, Any] = field(default_factory=dict)

    @property
    def language(self) -> Language:
        return loaded_base(self.database, self.job).idioma

    @property
    def scope(self) -> dict[str, object]:
        """The parameters that most statements of a step take."""
        return {"range": self.task.id_range, "rules": self.task.rules, "step": self.task.step}

    def once(self, make: Callable[["StepContext"], Made]) -> Made:
        """Give what `make` gives, which must not depend on the range: the ranges of one run share it."""
        if make not in self.made:
            self.made[make] = make(self)
        return cast(Made, self.made[make])

    def advance(self, process: Callable[[list[int]], None]) -> int:
        """Take the range's tickets to the step's next stage. A batch is a transaction, so a killed step resumes."""
        assert self.stages
        start, end = self.stages
        done = 0
        for ids in self._batches(start):
            with self.job.transaction(), remembering():
                process(ids)
                self.job.execute(
                    _SQL["advance"],
                    {**self.scope, "ids": ids, "stage": end.value, "execution": self.execution},
                )
            done += len(ids)
        # The range has a stage too, so that each step materializes it under new rules that touch none of its tickets.
        self.job.execute(_SQL["advance_range"], {**self.scope, "start": start.value, "end": end.value})
        # Each stage leaves a dead row for each ticket, faster than autovacuum comes.
        if done >= _WORTH_A_VACUUM:
            self.job.execute(_SQL["vacuum_tickets"])
        return done

    def totals(self, statement: str) -> Counts:
        return self.job.one(dict[str, int], statement, self.scope)

    def _batches(self, stage: Stage) -> Iterator[list[int]]:
        sizes = dict(self.job.all(tuple[int, int], _SQL["waiting"], {**self.scope, "stage": stage.value}))
        # A ticket that is over the limit by itself gets a batch of its own.
        batches = constrained_batches(sizes, _BATCH_BYTES, _BATCH_TICKETS, sizes.__getitem__, strict=False)
        return map(list, batches)


@dataclass(frozen=True)
class Check:
    """Judges a step's result, on the same partition and right after it."""

    name: str
    description: str
    run: Callable[[StepContext], Counts]
    advice: Callable[[Counts], str | None]  # What to do about these counts; None when they pass.
    blocking: bool = False  # Whether a failure stops what follows in the same Dagster run.
    recorded_as: str | None = None  # Its name in `controle.execucao`; by default "STEP/NAME".
    stages: tuple[Stage, Stage] | None = None


@dataclass(frozen=True)
class Monitor:
    """A check that runs every 15 seconds apart from its step, and so also while the step cannot run."""

    name: str
    description: str
    run: Callable[[Database], Counts]
    advice: Callable[[Counts], str | None]
    only_warns: bool = False


@dataclass(frozen=True)
class Step:
    name: str  # The asset's key, as "LAYER/TABLE".
    description: str
    # These are asset keys, so that steps need not import each other.
    inputs: tuple[str, ...]
    # It takes a `StepContext`. Its keyword parameters are the asset's configuration in Dagster.
    run: Callable[..., Counts]
    by_range: bool = False  # Each id range is a partition; otherwise the step runs alone, on the history.
    by_rules: bool = True  # A new rules version runs it again.
    # A step with `stages` is due where tickets wait at the first. One with `is_due` is asked, given the rules
    # version. Any other is due until it has succeeded since its inputs last did.
    # `is_due` may read only `controle`, and must turn false once the step has run. A new stage needs a migration of
    # the type `controle.etapa`.
    stages: tuple[Stage, Stage] | None = None
    is_due: Callable[[Connection, int], bool] | None = None
    checks: tuple[Check, ...] = ()
    monitors: tuple[Monitor, ...] = ()

    def check_name(self, check: Check) -> str:
        return check.recorded_as or f"{self.name}/{check.name}"

    @property
    def parts(self) -> dict[str, "Step | Check"]:
        """The step and then its checks, under the names that their runs are recorded by."""
        return {self.name: self, **{self.check_name(check): check for check in self.checks}}

    def task(self, id_range: str | None, rules: int) -> Task:
        return Task(self.name, id_range, rules if self.by_rules else None)
