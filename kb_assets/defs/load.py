"""`kb load`: checks first, then the planner's tasks as Dagster runs, side by side on every core."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.defs import partitions
from kb_assets.defs.runs import Runner
from kb_assets.errors import KbError
from kb_assets.layers import cards, doctor, planner, status
from kb_assets.layers.adoption import adopt_home
from kb_assets.layers.embedders import want
from kb_assets.layers.origin import recorded_base
from kb_assets.layers.steps import Counts, Step, Task
from kb_assets.models.routes import is_on, route_named
from kb_assets.models.spec import Spec
from kb_assets.settings import Settings
from kb_assets.sources.location import locate
from kb_assets.sources.port import SourceOptions
from kb_assets.workers import worker_pool

# Told of each step as it starts; None while another load is waited for.
Watcher = Callable[[Step | None], None]

_runners_of_worker: dict[Path, Runner] = {}


@dataclass(frozen=True)
class Load:
    source: str | None = None  # None: the one last loaded.
    read_source: bool = True
    allow_removals: bool = False
    refit: bool = False
    options: SourceOptions = field(default_factory=SourceOptions)


def check_before_load(settings: Settings, load: Load) -> tuple[Database, list[str]]:
    """Whatever can be wrong at the start is found now, not after the hours of cleaning. Also gives the warnings."""
    database = Database(settings)
    if is_on(settings, cards.ROUTE):
        route_named(settings, cards.ROUTE)
    if not load.read_source:
        if not recorded_base(database):
            raise database.no_base()
        return database, []
    doctor.restrict_env_file()
    warnings = []
    for check in doctor.examine(database, load.source, load.options, needs_source=True):
        if check.failure:
            raise check.failure
        if check.name != "memory":  # That one is told at the end, and only of a large history.
            warnings += check.warnings
    if settings.embedder:
        want(database, Spec.parse(settings.embedder), chosen=True)
    return database, warnings


def has_work_without_source(settings: Settings, source: str | None) -> bool:
    """Whether `source` is the base's own, and some step is stale. A mistyped path must start nothing."""
    database = Database(settings)
    base = recorded_base(database)
    if not base or (source and locate(source) != base.fonte):
        return False
    with database.connect(Role.JOB) as job:
        return bool(planner.next_tasks(job, adopt_home(job, settings)))


def run_load(database: Database, load: Load, watch: Watcher = lambda step: None) -> Counts:
    """Bring the base up to date; return the sums of what the steps counted."""
    settings = database.settings
    with database.connect(Role.JOB) as job, ExitStack() as stack:
        runner = Runner(settings)
        stack.enter_context(runner.instance)
        if is_held(job, Lock.LOAD):
            watch(None)
        stack.enter_context(holding(job, Lock.LOAD))
        runner.close_abandoned_runs()
        start = planner.progress_mark(job)
        if load.read_source:
            watch(Step.INTAKE)
            config = {
                "source": load.source and locate(load.source),
                "allow_removals": load.allow_removals,
                "options": load.options.model_dump(mode="json", exclude_none=True),
            }
            _raise_first([runner.run(Task(Step.INTAKE), config)])
        if load.refit:
            planner.request_refit(job)
        pool = cache(lambda: stack.enter_context(worker_pool(settings.workers)))
        while tasks := _plan(job, settings, runner):
            watch(tasks[0].step)
            if len(tasks) == 1 or settings.workers == 1:
                _raise_first(map(runner.run, tasks))
            else:
                _raise_first(pool().map(partial(_run_in_worker, settings), tasks))
        return status.work_since(job, start)


@contextmanager
def task_runner(database: Database) -> Iterator[Callable[[Task], None]]:
    """For tasks outside the planner's order. The load's lock is held a run at a time, so a load can cut in."""
    runner = Runner(database.settings)
    with database.connect(Role.JOB) as job, runner.instance:

        def run(task: Task) -> None:
            with holding(job, Lock.LOAD):
                partitions.register(runner.instance, job, adopt_home(job, database.settings))
                _raise_first([runner.run(task)])

        yield run


def _plan(job: Connection, settings: Settings, runner: Runner) -> list[Task]:
    rules = adopt_home(job, settings)
    partitions.register(runner.instance, job, rules)
    return planner.plan(job, rules)


def _run_in_worker(settings: Settings, task: Task) -> KbError | None:
    if settings.home not in _runners_of_worker:
        _runners_of_worker[settings.home] = Runner(settings)
    return _runners_of_worker[settings.home].run(task)


def _raise_first(outcomes: Iterable[KbError | None]) -> None:
    """Let every range finish before reporting a failure, so that the next load has less to do."""
    for failure in list(outcomes):
        if failure:
            raise failure
