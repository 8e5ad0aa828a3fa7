"""The outcomes of backups and of their checks, in `controle.execucao`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import psycopg
from psycopg.types.json import Jsonb

from kb_assets.db.backup import folder
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError, without_text
from kb_assets.settings import Settings

BACKUP, CHECK = "copia/base", "copia/base/restores"
Facts = dict[str, Any]  # Whole numbers, and a file's name or hash.
_SQL = queries("backup")
_ADVICE = {
    BACKUP: "The last backup failed. Run `kb db backup` to see why. [{}]",
    CHECK: "The check of the newest backup failed. Run `kb db verify` to see why. [{}]",
}


class Outcome(NamedTuple):
    run: str | None
    ended_at: datetime
    failure: str | None
    facts: Facts


def recorded(database: Database, step: str, run: str | None, work: Callable[[], Facts]) -> Facts:
    """Do the work and record how it ended. An earlier row would be in the dump, unfinished for ever."""
    started = datetime.now(UTC)
    try:
        facts = work()
    except Exception as error:
        failure = without_text(error)
    else:
        record(database, step, run, started, facts=facts)
        return facts
    record(database, step, run, started, failure=failure.code)
    raise failure


def record(
    database: Database,
    step: str,
    run: str | None,
    started: datetime,
    facts: Facts | None = None,
    failure: str | None = None,
) -> None:
    """A backup must work when the base is of another release, and a check when it is lost, so this only tries."""
    row = {"run": run, "step": step, "started": started, "failure": failure, "facts": Jsonb(facts or {})}
    if not database.server or database.server.exists:
        with suppress(KbError, psycopg.Error), database.open_job() as job:
            job.execute(_SQL["record"], row)


def latest(connection: Connection, step: str, succeeded: bool = False) -> Outcome | None:
    return connection.first(Outcome, _SQL["latest"], {"step": step, "succeeded": succeeded})


def advice(step: str, failure: str) -> str:
    return _ADVICE[step].format(failure)


def summary(connection: Connection) -> dict[str, Any]:
    """Give the last backup, the last check, and when the last backup that restored was made."""
    found: dict[str, Any] = {}
    for name, step in (("backup", BACKUP), ("check", CHECK)):
        last = latest(connection, step)
        found[name] = last and {"at": last.ended_at, "failure": last.failure}
    return {**found, "restorable_from": connection.one(datetime, _SQL["last_restored"])}


def failures(connection: Connection) -> Iterator[tuple[str, str]]:
    for step in (BACKUP, CHECK):
        if (last := latest(connection, step)) and last.failure:
            yield step, advice(step, last.failure)


def warnings(settings: Settings) -> Iterator[str]:
    """Tell now of the settings that would fail the backup tonight."""
    try:
        if settings.backup_dir:
            folder.check_settings(settings)
    except KbError as error:
        yield str(error)
