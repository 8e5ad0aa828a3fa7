"""Carries out the officer's requests, oldest first."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from kb_assets.db import requests
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.requests import Request
from kb_assets.db.roles import Role
from kb_assets.errors import without_text
from kb_assets.pipeline.step import Counts
from kb_assets.privacy.officer import held
from kb_assets.privacy.officer.report import store_report

_SQL = queries("requests")

# By the request's kind. One that is killed runs again, and what it returns is shown to the officer.
HANDLERS: dict[str, Callable[[Database, Request], dict[str, Any]]] = {
    "report": store_report,
    "release": held.release,
    "erase_ticket": held.erase_ticket,
}


def carry_out(database: Database) -> Counts:
    counts = {"requests_done": 0, "requests_failed": 0}
    with database.connect(Role.JOB) as job, holding(job, Lock.REQUESTS):
        while waiting := job.first(UUID, _SQL["next"]):
            request, result, failure = requests.read(job, waiting), None, None
            try:
                result = Jsonb(HANDLERS[request.kind](database, request), partial(json.dumps, default=str))
            except Exception as error:
                failure = without_text(error).code
            job.execute(_SQL["finish"], {"id": waiting, "result": result, "failure": failure})
            counts["requests_failed" if failure else "requests_done"] += 1
    return counts
