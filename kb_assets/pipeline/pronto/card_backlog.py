"""The cards that are still due: what they would cost, writing them all, and starting over."""

from collections.abc import Callable
from typing import Any

from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.outbound.routes import Usage, is_on, route_named
from kb_assets.outbound.spending import CHARACTERS_A_TOKEN
from kb_assets.pipeline.pronto.cards import BOUND, INSTRUCTIONS, ROUTE, STEP
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.step import Task
from kb_assets.search.material import SOLUTION_CHARACTERS, THREAD_CHARACTERS
from kb_assets.settings import Settings

_SQL = queries("cards")
_FRAME_TOKENS = 150  # The schema and the fences.
_CARD_TOKENS = 120


def estimate(settings: Settings, requests: int, characters: int) -> float:
    """What that many cards would cost, in US dollars."""
    sent = min(characters, requests * (THREAD_CHARACTERS + SOLUTION_CHARACTERS)) + requests * len(
        INSTRUCTIONS
    )
    tokens = Usage(round(sent / CHARACTERS_A_TOKEN) + requests * _FRAME_TOKENS, requests * _CARD_TOKENS)
    return round(route_named(settings, ROUTE).dollars(tokens), 4)


def backlog(database: Database) -> dict[str, Any]:
    """The cards written and due. `model` and `dollars` are None while the route is off."""
    settings, sizes = database.settings, {"thread": THREAD_CHARACTERS, "solution": SOLUTION_CHARACTERS}
    with database.connect(Role.JOB) as job:
        loaded_base(database, job)
        due, requests, characters = job.one(tuple[int, int, int], _SQL["workload"], sizes)
        outcomes, stopped = job.all(dict[str, Any], _SQL["outcomes"]), job.first(str, _SQL["last_stop"])
    on = is_on(settings, ROUTE)
    return {
        "model": route_named(settings, ROUTE).model if on else None,
        "written": sum(each["tickets"] for each in outcomes if each["outcome"] == "written"),
        "due": due,
        "dollars": estimate(settings, requests, characters) if on else None,
        "stopped": stopped if on and due else None,
        "outcomes": outcomes,
    }


def write_all(database: Database, run: Callable[[Task], object]) -> None:
    """Repeat the step with no pause, until none is due or something other than a run's bound stops it."""
    route_named(database.settings, ROUTE)
    with database.connect(Role.JOB) as job:
        job.execute(_SQL["retry_now"])
        while True:
            run(STEP.task(None, latest_version(job)))
            if job.first(str, _SQL["last_stop"]) != BOUND:
                return


def clear(database: Database, only_refused: bool) -> int:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE):
        return job.execute(_SQL["clear"], {"refused": only_refused}).rowcount
