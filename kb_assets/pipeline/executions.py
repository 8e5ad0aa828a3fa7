"""The record of what has run, from which the history-wide steps know when to start over."""

from typing import NamedTuple

from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.step import Counts, StepContext

_SQL = queries("control")


class Execution(NamedTuple):
    id: int
    falha: str | None
    contagens: Counts
    succeeded: bool


def latest_run(connection: Connection, step: str | None = None) -> Execution | None:
    """The last run of one step or check, or of any."""
    return connection.first(Execution, _SQL["latest_run"], {"step": step})


def progress_mark(job: Connection) -> int:
    """A number that moves whenever a step succeeds."""
    return job.one(int, _SQL["last_success"])


def work_since(connection: Connection, mark: int) -> Counts:
    """The sums of what the steps after a `progress_mark` counted."""
    return dict(connection.all(tuple[str, int], _SQL["work_since"], {"id": mark}))


def served_tickets(job: Connection) -> int:
    return job.one(int, _SQL["served_tickets"])


def must_start_over(job: Connection, step: str, rules: int | None = None, served: bool = True) -> bool:
    """Whether a history-wide step was never done, saw a tenth more or less history, or ran under other `rules`.

    Its history is the `served` tickets, or else the masked ones.
    """
    done = job.first(tuple[int, bool], _SQL["last_done"], {"step": step, "served": served})
    return not done or done[1] or rules not in (None, done[0])


def mark_done(context: StepContext, tickets: int) -> None:
    context.job.execute(_SQL["mark_done"], {**context.scope, "tickets": tickets})


def start_over(job: Connection, *steps: str) -> None:
    """Make these history-wide steps due; with none named, all of them."""
    job.execute(_SQL["forget_done"], {"steps": list(steps) or None})
