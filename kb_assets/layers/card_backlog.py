"""The cards that are still due: what they would cost, writing them all, and starting over."""

from collections.abc import Callable
from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import one, queries
from kb_assets.db.roles import Role
from kb_assets.layers.adoption import adopt_home
from kb_assets.layers.cards import BOUND, INSTRUCTIONS, ROUTE
from kb_assets.layers.origin import recorded_base
from kb_assets.layers.steps import Step, Task
from kb_assets.models.routes import Usage, is_on, route_named
from kb_assets.models.spending import CHARACTERS_A_TOKEN
from kb_assets.search.material import SOLUTION_CHARACTERS, THREAD_CHARACTERS
from kb_assets.settings import Settings

_SQL = queries("cards")
_FRAME_TOKENS = 150  # The schema and the fences.
_CARD_TOKENS = 120


def estimate(settings: Settings, requests: int, characters: int) -> float:
    """In US dollars."""
    sent = min(characters, requests * (THREAD_CHARACTERS + SOLUTION_CHARACTERS)) + requests * len(
        INSTRUCTIONS
    )
    tokens = Usage(round(sent / CHARACTERS_A_TOKEN) + requests * _FRAME_TOKENS, requests * _CARD_TOKENS)
    return round(route_named(settings, ROUTE).dollars(tokens), 4)


def backlog(database: Database) -> dict[str, Any]:
    """`model` and `dollars` are None while the route is off."""
    if not recorded_base(database):
        raise database.no_base()
    settings = database.settings
    with database.connect(Role.JOB) as job:
        left = one(job, _SQL["workload"], {"thread": THREAD_CHARACTERS, "solution": SOLUTION_CHARACTERS})
        outcomes = [row._asdict() for row in job.execute(_SQL["outcomes"])]
    on = is_on(settings, ROUTE)
    return {
        "model": route_named(settings, ROUTE).model if on else None,
        "written": sum(each["tickets"] for each in outcomes if each["outcome"] == "written"),
        "due": left.due,
        "dollars": estimate(settings, left.requests, left.characters) if on else None,
        "stopped": left.stopped if on and left.due else None,
        "outcomes": outcomes,
    }


def write_all(database: Database, run: Callable[[Task], object]) -> None:
    """Run after run, with no pause, until none is due or something other than a run's bound stops it."""
    route_named(database.settings, ROUTE)
    with database.connect(Role.JOB) as job:
        job.execute(_SQL["retry_now"])
        while True:
            run(Task(Step.CARDS, None, adopt_home(job, database.settings)))
            if one(job, _SQL["last_stop"]).parada != BOUND:
                return


def clear(database: Database, only_refused: bool) -> int:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE):
        return job.execute(_SQL["clear"], {"refused": only_refused}).rowcount
