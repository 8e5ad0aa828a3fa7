"""The one loop over the planner. It joins the pipeline to erasure, which stands above it."""

from collections.abc import Iterator

from kb_assets.db.queries import Connection
from kb_assets.pipeline import planner
from kb_assets.pipeline.adoption import adopt_home
from kb_assets.pipeline.step import Task
from kb_assets.privacy.erasure.removal import apply_pending
from kb_assets.settings import Settings


def prepare(job: Connection, settings: Settings) -> int:
    """Carry into the base what the home says, erasures first. Gives the rules version."""
    apply_pending(job, settings)
    return adopt_home(job, settings)


def stale_tasks(job: Connection, settings: Settings) -> Iterator[list[Task]]:
    """The tasks of each step that is due, in turn. Run them before asking for the next."""
    while tasks := planner.plan(job, prepare(job, settings)):
        yield tasks
