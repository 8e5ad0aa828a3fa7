"""Carries out the officer's requests, oldest first."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from kb_assets.db import requests
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.requests import Request
from kb_assets.db.roles import Role
from kb_assets.errors import without_text
from kb_assets.pipeline.step import Counts
from kb_assets.privacy.erasure import copies
from kb_assets.privacy.officer import held, subjects
from kb_assets.privacy.officer.report import store_report

_SQL = queries("requests")
_PASSING = ("database_failed", "database_unreachable", "system_error")
MOST_ATTEMPTS = 5

# By the request's kind. One that is killed runs again, and what it returns is shown to the officer.
HANDLERS: dict[str, Callable[[Database, Request], dict[str, Any]]] = {
    "report": store_report,
    "release": held.release,
    "erase_ticket": subjects.erasure,
    "preview_access": subjects.preview_access,
    "preview_erasure": subjects.preview_erasure,
    "access": subjects.access,
    "erasure": subjects.erasure,
}


def carry_out(database: Database) -> Counts:
    """Run what waits. Publishing again and removing notes are left to the planner and the outbox."""
    counts = {"requests_done": 0, "requests_failed": 0}
    with database.connect(Role.JOB) as job, holding(job, Lock.REQUESTS):
        requests.expire(job)
        copies.expire(database.settings)
        while begun := job.first(tuple[UUID, int], _SQL["begin_next"]):
            request, attempt = requests.read(job, begun[0]), begun[1]
            # One that keeps killing its process must not hold up those behind it for ever.
            result, failure = (None, "interrupted") if attempt > MOST_ATTEMPTS else _run(database, request)
            if failure in _PASSING and attempt < MOST_ATTEMPTS:
                break  # Those behind it wait too: an erasure must not overtake a request for a copy.
            requests.finish(job, request.id, result, failure)
            counts["requests_failed" if failure else "requests_done"] += 1
    return counts


def _run(database: Database, request: Request) -> tuple[dict[str, Any] | None, str | None]:
    try:
        return HANDLERS[request.kind](database, request), None
    except Exception as error:
        return None, without_text(error).code
