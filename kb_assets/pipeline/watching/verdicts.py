"""What each check and monitor says now."""

from collections.abc import Container
from functools import partial

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError, attempt
from kb_assets.pipeline.limpo import leak_audit
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Check, Counts, Step
from kb_assets.pipeline.steps import STEPS

Outcome = Counts | KbError  # The error is of one that could not finish.
UNFINISHED_CHECK = "The check could not finish. Materialize this partition to see why."
MONITORS = [(step, monitor) for step in STEPS.values() for monitor in step.monitors]
_SQL = queries("runs")


def of_check(job: Connection, step: Step, check: Check) -> dict[str | None, Outcome]:
    """Give the outcome by range, or under None. A partition that waits for its check has none."""
    names = {**step.task(None, latest_version(job))._asdict(), "check": step.check_name(check)}
    ended = job.all(tuple[str | None, str | None, Counts], _SQL["verdicts"], names)
    found: dict[str | None, Outcome] = {id_range: counts for id_range, _, counts in ended}
    if check is leak_audit.CHECK:  # A release, a deletion or a new range changes its verdict without a run.
        found = dict(job.all(tuple[str, Counts], _SQL["audits_now"]))
    return found | {id_range: KbError(code, UNFINISHED_CHECK) for id_range, code, _ in ended if code}


def of_monitors(database: Database, skipped: Container[str] = ()) -> dict[str, Outcome]:
    return {
        each.name: attempt(partial(each.run, database)) for _, each in MONITORS if each.name not in skipped
    }
