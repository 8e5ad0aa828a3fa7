"""Writes the report where the server can show it."""

from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.requests import Request
from kb_assets.db.roles import Role
from kb_assets.privacy.report import gather
from kb_assets.privacy.report_page import render

_SQL = queries("report")


def store_report(database: Database, _: Request) -> dict[str, Any]:
    facts = gather(database)
    with database.connect(Role.JOB) as job:
        job.execute(
            _SQL["store"], {"at": facts["generated_at"], "body": render(facts, database.settings.timezone)}
        )
    return {"generated_at": facts["generated_at"].isoformat()}
