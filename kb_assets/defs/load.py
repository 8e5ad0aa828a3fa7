"""`kb load`: checks first, then the planner's tasks as Dagster runs, side by side on every core."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

from kb_assets.db import requests
from kb_assets.db.base import recorded_base
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.roles import Role
from kb_assets.defs import checks, partitions, planning, runs, together
from kb_assets.defs.assets import JOBS
from kb_assets.defs.build import build_definitions, open_instance
from kb_assets.errors import KbError, attempt, without_text
from kb_assets.models.spec import Spec
from kb_assets.outbound import outbox
from kb_assets.outbound.routes import is_on, route_named
from kb_assets.pipeline import doctor, executions, planner
from kb_assets.pipeline.bruto import intake
from kb_assets.pipeline.notes import posting
from kb_assets.pipeline.pronto import cards, suggestions
from kb_assets.pipeline.step import Counts, Task
from kb_assets.pipeline.vetor.embedders import fetch_again, want
from kb_assets.pipeline.watching import record, verdicts
from kb_assets.privacy.officer.runner import carry_out
from kb_assets.settings import Settings
from kb_assets.sources.registry import locate
from kb_assets.sources.source import SourceOptions
from kb_assets.workers import worker_pool

# Told of each step as it starts; None while another load is waited for.
Watcher = Callable[[str | None], None]
# Without this the UI does not list a run under its job.
_LOCATION_TAG = {".dagster/repository": "__repository__@kb_assets"}
_DELIVERY_SECONDS = 30
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    """Runs a task as a Dagster run, in this process and with no daemon."""

    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings)
        self.instance = open_instance(self._database)
        self._definitions = build_definitions(settings)

    def run(self, task: Task, config: Mapping[str, object] | None = None) -> KbError | None:
        """Give the run's failure, if any. A check that does not pass is a verdict, recorded in `controle`."""
        operation = {"ops": {task.step.replace("/", "__"): {"config": config}}} if config else {}
        return self._execute(JOBS[task.step].name, task.step, operation, partitions.key_of(task))

    def run_together(self, tasks: list[Task]) -> KbError | None:
        return self._execute(together.faixas_job.name, tasks[0].step, together.run_config(tasks))

    def _execute(
        self, name: str, step: str, config: Mapping[str, object], partition: str | None = None
    ) -> KbError | None:
        job, run_id = self._definitions.resolve_job_def(name), str(uuid4())
        with runs.alive(self._database, run_id):
            result = job.execute_in_process(
                run_config={**_QUIET, **config},
                instance=self.instance,
                partition_key=partition,
                run_id=run_id,
                tags={**runs.LOAD_TAG, **_LOCATION_TAG},
                raise_on_error=False,
            )
        for event in result.get_step_failure_events():
            failure = event.step_failure_data.user_failure_data
            if failure and "reason" in failure.metadata:
                return KbError(str(failure.metadata["reason"].value), failure.description or "")
        if result.success or any(not check.passed for check in result.get_asset_check_evaluations()):
            return None
        return KbError("run_failed", f"Run {result.run_id} of {step} failed. See it with `kb ui`.")


_runners_of_worker: dict[Path, Runner] = {}


@dataclass(frozen=True)
class Load:
    source: str | None = None  # None: the one last loaded.
    read_source: bool = True
    allow_removals: bool = False
    refit: bool = False
    options: SourceOptions = field(default_factory=SourceOptions)


def check_before_load(settings: Settings, load: Load) -> tuple[Database, list[str]]:
    """Fail now, not after hours of cleaning, on whatever is wrong at the start. Also give the warnings."""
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
    """Whether `source` is the base's own, and work waits. A mistyped path must start nothing."""
    database = Database(settings)
    base = recorded_base(database)
    if not base or (source and locate(source) != base.fonte):
        return False
    with database.connect(Role.JOB) as job:
        return bool(planner.next_tasks(job, planning.prepare(job, settings)) or requests.waiting(job))


def run_load(database: Database, load: Load, watch: Watcher = lambda step: None) -> Counts:
    """Bring the base up to date; return the sums of what the steps counted."""
    settings = database.settings
    with database.connect(Role.JOB) as job, ExitStack() as stack:
        runner = Runner(settings)
        stack.enter_context(runner.instance)
        if is_held(job, Lock.LOAD):
            watch(None)
        stack.enter_context(holding(job, Lock.LOAD))
        runs.close_dead_runs(runner.instance, job)
        start = executions.progress_mark(job)
        answered = carry_out(database)  # First, since an erasure must not wait for the source.
        if load.read_source:
            watch(intake.STEP.name)
            config = {
                "source": load.source and locate(load.source),
                "allow_removals": load.allow_removals,
                "options": load.options.model_dump(mode="json", exclude_none=True),
            }
            _raise_first([runner.run(Task(intake.STEP.name), config)])
        outbox.deliver(database, posting.EVENTS)  # A note on a withdrawn case must not wait for the steps.
        fetch_again(job)
        if load.refit:
            executions.start_over(job)
        pool = cache(lambda: stack.enter_context(worker_pool(settings.workers)))
        for tasks in planning.stale_tasks(job, settings):
            partitions.register(runner.instance, job)
            watch(tasks[0].step)
            light, alone = planner.split_light(job, tasks)
            if light and runner.run_together(light):
                alone = tasks  # Only a range's own run shows in the UI which one fails.
            if len(alone) < 2 or settings.workers == 1:
                _raise_first(map(runner.run, alone))
            else:
                _raise_first(pool().map(partial(_run_in_worker, settings), alone))
        outbox.deliver(database, posting.EVENTS)
        checks.show_verdicts(runner.instance, job)
        return executions.work_since(job, start) | answered


@contextmanager
def reporting_checks(settings: Settings, load: Load) -> Iterator[None]:
    """After a load, even one that could not start, do for the checks and the webhook what the daemon would."""
    try:
        yield
    except Exception as error:
        if not without_text(error).code.startswith("database_"):
            attempt(partial(_report_checks, settings, load))  # The load's own failure is the one to tell.
        raise
    _report_checks(settings, load)


def _report_checks(settings: Settings, load: Load) -> None:
    database = Database(settings)
    with database.connect(Role.JOB) as job:
        skipped = () if load.read_source else ("source_readable",)
        record.record(job, settings, verdicts.of_monitors(database, skipped))
    events = {**record.EVENTS, suggestions.EVENT: suggestions.EVENTS[suggestions.EVENT]}
    outbox.deliver(database, events, _DELIVERY_SECONDS)


@contextmanager
def task_runner(database: Database) -> Iterator[Callable[[Task], None]]:
    """Run tasks outside the planner's order. The load's lock is held a run at a time, so a load can cut in."""
    runner = Runner(database.settings)
    with database.connect(Role.JOB) as job, runner.instance:

        def run(task: Task) -> None:
            with holding(job, Lock.LOAD):
                rules = partitions.refresh(runner.instance, job, database.settings)
                _raise_first([runner.run(task._replace(rules=rules))])

        yield run


def _run_in_worker(settings: Settings, task: Task) -> KbError | None:
    if settings.home not in _runners_of_worker:
        _runners_of_worker[settings.home] = Runner(settings)
    return _runners_of_worker[settings.home].run(task)


def _raise_first(outcomes: Iterable[KbError | None]) -> None:
    """Let every range finish before reporting a failure, so that the next load has less to do."""
    for failure in list(outcomes):
        if failure:
            raise failure
