"""The officer's release of a held ticket."""

from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.requests import Request
from kb_assets.db.roles import Role
from kb_assets.pipeline.limpo import leak_audit

_SQL = queries("held")


def release(database: Database, request: Request) -> dict[str, Any]:
    """A report or a suspicion that came after the decision still holds the ticket."""
    assert request.ticket is not None
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        leak_audit.lift(job, [request.ticket], reports=True, until=request.asked_at)
        return {"still_held": job.one(bool, _SQL["still_held"], {"id": request.ticket})}
