"""Moves a home to the newest build of its PostgreSQL's major version."""

from contextlib import closing
from typing import NamedTuple

from kb_assets.db import builds
from kb_assets.db.builds import Build
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.queries import queries
from kb_assets.errors import KbError

_TAKE_IF_FREE = queries("locks")["take_if_free"]


class Update(NamedTuple):
    before: Build | None
    after: Build
    restarted: bool = False


def update(database: Database) -> Update:
    """With KB_DATABASE_URL, or before the first load, only the cache is brought up to date."""
    server = database.server
    if not (server and server.exists):
        return Update(builds.newest_cached(builds.MAJOR), builds.take_newest(builds.MAJOR))
    before, after = server.last_build(), builds.take_newest(server.major)
    is_behind = server.is_running and before != after
    server.start()
    if is_behind:
        # The lock ends with the server, so that no load slips in before it stops.
        with closing(server.connect()) as job:
            is_free = job.one(bool, _TAKE_IF_FREE, {"lock": int(Lock.LOAD), "name": ""})
            if not is_free or is_held(job, Lock.BASE):
                raise KbError(
                    "load_running",
                    f"{after} is in the cache, but a restart would stop a load or a backup. Try again later.",
                )
            server.stop()
        server.start()
    server.update_pgvector()
    return Update(before, after, is_behind)
