"""Which customers are offered their own solved cases."""

from kb_assets.db import activity, revocations
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.ticket import tidy

_SQL = queries("new_cases")


def set_suggestions(database: Database, client: str, is_on: bool) -> bool:
    """Turn a customer's suggestions on or off, and tell whether that changed anything."""
    if not tidy(client):
        raise KbError("bad_usage", "The customer is empty. Give its name.")
    with database.connect(Role.JOB) as job, job.transaction():
        if not is_on:
            revocations.note_self_service_off(database.settings, tidy(client))
        if changed := job.execute(_SQL["enable" if is_on else "disable"], {"client": tidy(client)}).rowcount:
            action = "self_service.on" if is_on else "self_service.off"
            activity.record(job, activity.operator(), action, client=tidy(client))
        return bool(changed)


def with_suggestions(service: Connection) -> list[str]:
    return service.all(str, _SQL["enabled"])
