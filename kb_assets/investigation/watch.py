"""What the sensors ask: is there an event that has no investigation yet? An event is named by dates and ids only."""

from datetime import date, timedelta

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.investigation import inquiry
from kb_assets.investigation.core import rates
from kb_assets.investigation.core.belief import belief_of, confidence_of
from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.platform.symptoms import FRESHNESS, failing
from kb_assets.investigation.tickets.survey import is_a_spike
from kb_assets.investigation.tickets.weeks import BASELINE_WEEKS, WEEK, Weeks
from kb_assets.pipeline.executions import latest_run
from kb_assets.pipeline.planner import next_tasks
from kb_assets.pipeline.pronto import published
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Counts
from kb_assets.pipeline.steps import STEPS
from kb_assets.search.searcher import open_searcher
from kb_assets.serving.keys import Caller

_SQL = queries("trails")
_SPIKE = "spike"
_SENSOR = Caller("sensor")


def _known(database: Database) -> set[str]:
    with database.connect(Role.SERVICE) as service:
        return set(service.all(str, _SQL["occasions"]))


def progress(database: Database) -> str:
    """Give a mark that moves whenever the tickets may have changed."""
    with database.connect(Role.INSPECTOR) as inspector:
        run = latest_run(inspector)
    return str(run.id if run else 0)


def _is_half_loaded(database: Database) -> bool:
    """Whether closed tickets still wait. The open ones, published first, would look like a spike."""
    with database.connect(Role.INSPECTOR) as inspector:
        rules, names = latest_version(inspector), list(STEPS)
        up_to_publishing = names[: names.index(published.STEP.name) + 1]
        return not rules or any(task.step in up_to_publishing for task in next_tasks(inspector, rules))


def new_spike(database: Database) -> str | None:
    """Name this week's spike, if any. At most one a week is named, since it stays in view for that long."""
    if _is_half_loaded(database):
        return None
    with open_searcher(database) as searcher:
        desk = BaseDesk(searcher)
        if not (until := desk.newest()):
            return None
        day: date = until.astimezone(database.settings.timezone).date()
        if _known(database) & {f"{_SPIKE} {day - timedelta(days=ago)}" for ago in range(WEEK.days)}:
            return None
        weeks = Weeks(desk.between(until - (BASELINE_WEEKS + 1) * WEEK, until), until)
    return f"{_SPIKE} {day}" if weeks.baseline >= rates.FEWEST_WEEKS and is_a_spike(weeks) else None


def new_failures(database: Database) -> list[str]:
    with inquiry.open_records(database) as records:
        # Runs go on while the base is overdue, so no run names that event.
        events = [
            f"{check} {int(records.fresh_at().timestamp()) if check == FRESHNESS else run}"
            for check, run in failing(records).items()
        ]
    known = _known(database)
    return [event for event in events if event not in known]


def look_into(database: Database, event: str) -> Counts:
    kind, _, when = event.partition(" ")
    occasion = event if when else None  # A run started by hand always opens one.
    with open_searcher(database) as searcher:
        try:
            if kind == _SPIKE:
                trail = inquiry.spike(searcher, _SENSOR, occasion=occasion)
            else:
                trail = inquiry.platform(database, searcher, _SENSOR, kind, occasion)
        except KbError as error:
            if error.code not in ("already_open", "still_loading"):
                raise
            return {"opened": 0}
    found = trail.investigation
    return {
        "opened": 1,
        "investigation": trail.id,
        "steps": len(found.steps),
        "confidence": confidence_of(belief_of(found)),
        "stop_reason": found.stop.value,
    }
