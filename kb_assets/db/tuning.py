"""The database's memory settings: what they are, what they should be, setting them and undoing that."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from psycopg import sql

from kb_assets.db import memory
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.memory import GB, MB
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.hashing import hash64

_SQL = queries("tuning")
# Each setting's share of the memory, as a divisor, with its floor and ceiling. The embedded server shares
# its machine with the cleaning, hence half for the cache where the usual advice is three quarters.
_SHARES = {
    "shared_buffers": (4, 32 * MB, 16 * GB),
    "effective_cache_size": (2, 64 * MB, 1024 * GB),
    "maintenance_work_mem": (8, 64 * MB, 4 * GB),
    "work_mem": (256, 4 * MB, 64 * MB),
}
_LEAST_MEMORY = 256 * MB
_SMALL_SERVER = 2 * GB  # What a server of unknown size is measured against.


class Finding(NamedTuple):
    name: str
    current: str
    advised: str
    is_low: bool


class Change(NamedTuple):
    name: str
    before: str
    after: str
    awaits_restart: bool = False
    for_superuser: str | None = None  # The statement that this login may not run.


def advise(amount: int) -> dict[str, int]:
    return {
        name: min(max(amount // divisor // MB * MB, floor), ceiling)
        for name, (divisor, floor, ceiling) in _SHARES.items()
    }


def review(database: Database) -> list[Finding]:
    """Changes nothing. A setting is low under half of what is advised. No server yet, no findings."""
    if database.server and not database.server.exists:
        return []
    known = _read_record(database).get("memory")
    advice = advise(known or (memory.of_machine() if database.server else _SMALL_SERVER))
    return [
        Finding(name, memory.spell(row.bytes), memory.spell(advice[name]), row.bytes < advice[name] / 2)
        for name, row in _current(database).items()
    ]


def tune(database: Database, amount: int | None = None) -> list[Change]:
    """Set the advice for a server with `amount` of memory, keeping the values from before the first tuning."""
    _check_amount(database, amount)
    advice = advise(amount or memory.of_machine())
    now = _current(database)
    old = {name: {"value": memory.spell(row.bytes), "own": row.own} for name, row in now.items()}
    # Stored first, so that a tuning that is cut short can still be undone.
    record = {"old": old, **_read_record(database), "memory": amount}
    write_private(record_file(database), json.dumps(record, indent=2))
    return _apply(database, {name: (memory.spell(value), True) for name, value in advice.items()})


def undo(database: Database) -> list[Change]:
    old = _read_record(database).get("old")
    if not old:
        raise KbError("not_tuned", "This home has not tuned this database, so there is nothing to undo.")
    changes = _apply(database, {name: (was["value"], was["own"]) for name, was in old.items()})
    record_file(database).unlink()
    return changes


def record_file(database: Database) -> Path:
    """One for each database, since KB_DATABASE_URL may change under a home."""
    folder = database.settings.home / "tuning"
    if database.server:
        return folder / "embedded.json"
    place = [database.job_login().get(key) for key in ("host", "port", "dbname")]
    return folder / f"{abs(hash64(repr(place))):x}.json"


def _check_amount(database: Database, amount: int | None) -> None:
    if amount is None:
        if not database.server:
            raise KbError(
                "memory_unknown",
                "The server of KB_DATABASE_URL may be on another machine. Give its memory, as in --memory 16GB.",
            )
    elif amount < _LEAST_MEMORY:
        raise KbError("bad_memory", f"That is too little memory. Give {memory.spell(_LEAST_MEMORY)} or more.")
    elif database.server and amount > (most := memory.of_machine()):
        raise KbError("bad_memory", f"This machine has only {most // MB}MB. Give less, or omit --memory.")


def _read_record(database: Database) -> dict[str, Any]:
    file = record_file(database)
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _current(database: Database) -> dict[str, Any]:
    with database.open_job() as job:
        rows = {row.name: row for row in job.execute(_SQL["current"], {"names": list(_SHARES)})}
    return {name: rows[name] for name in _SHARES}


def _apply(database: Database, wanted: dict[str, tuple[str, bool]]) -> list[Change]:
    """`wanted` holds each value, and whether to set it or to reach it by dropping what was set."""
    now = _current(database)
    with database.open_job() as job:
        if database.server and is_held(job, Lock.LOAD, Lock.BASE):
            raise KbError("load_running", "A load is running, and a restart would stop it. Try again later.")
        changes = [_set(job, now[name], value, explicit) for name, (value, explicit) in wanted.items()]
    if not database.server or not any(change.awaits_restart for change in changes):
        return changes
    database.server.stop()
    database.server.start()
    return [change._replace(awaits_restart=False) for change in changes]


def _set(job: Connection, setting: Any, value: str, explicit: bool) -> Change:
    statement = sql.SQL(_SQL["set_for_server" if setting.server_wide else "set_for_database"]).format(
        database=sql.Identifier(job.info.dbname),
        name=sql.SQL(setting.name),
        value=value if explicit else sql.DEFAULT,
    )
    change = Change(setting.name, memory.spell(setting.bytes), value)
    if setting.allowed:
        job.execute(statement)
    if not setting.server_wide or change.before == change.after:
        return change
    left = None if setting.allowed else statement.as_string(job).strip()
    return change._replace(awaits_restart=True, for_superuser=left)
