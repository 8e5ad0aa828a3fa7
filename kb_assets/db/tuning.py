"""The database's memory settings: what they are, what they should be, setting them and undoing that."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from psycopg import sql

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.db.queries import Connection, queries
from kb_assets.db.server import MB, machine_memory
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.hashing import hash64

_SQL = queries("tuning")
GB = 1024**3
_UNITS = {"t": 1024**4, "g": GB, "m": MB, "k": 1024}
_AMOUNT = re.compile(r"\s*(\d{1,12}(?:[.,]\d{1,2})?)\s*([tgmk])(?:i?b)?\s*", re.IGNORECASE)
# Each setting's share of the memory, as a divisor, with its minimum and maximum. The embedded server shares
# its machine with the cleaning, hence half for the cache where the usual advice is three quarters.
_SHARES = {
    "shared_buffers": (4, 32 * MB, 16 * GB),
    "effective_cache_size": (2, 64 * MB, 1024 * GB),
    "maintenance_work_mem": (8, 64 * MB, 4 * GB),
    "work_mem": (256, 4 * MB, 64 * MB),
}
_LEAST_MEMORY = 256 * MB
_SMALL_SERVER = 2 * GB  # What a server of unknown size is measured against.


class _Setting(NamedTuple):
    name: str
    bytes: int
    server_wide: bool
    own: bool
    allowed: bool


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


def parse(text: str) -> int:
    if not (amount := _AMOUNT.fullmatch(text)):
        raise KbError("bad_memory", "That is not an amount of memory. Write it with its unit, as in 16GB.")
    return int(float(amount[1].replace(",", ".")) * _UNITS[amount[2].lower()])


def spell(amount: int) -> str:
    unit, size = next((pair for pair in (("GB", GB), ("MB", MB)) if amount % pair[1] == 0), ("kB", 1024))
    return f"{amount // size}{unit}"


def advise(amount: int) -> dict[str, int]:
    return {
        name: min(max(amount // divisor // MB * MB, least), most)
        for name, (divisor, least, most) in _SHARES.items()
    }


def review(database: Database) -> list[Finding]:
    """Compare the settings of a server that exists with the advice. One under half of it is low."""
    if database.server and not database.server.exists:
        return []
    known = _read_record(database).get("memory")
    advice = advise(known or (machine_memory() if database.server else _SMALL_SERVER))
    return [
        Finding(name, spell(row.bytes), spell(advice[name]), row.bytes < advice[name] / 2)
        for name, row in _current(database).items()
    ]


def tune(database: Database, amount: int | None = None) -> list[Change]:
    """Set the advice for a server with `amount` of memory, keeping the values from before the first tuning."""
    _check_amount(database, amount)
    advice = advise(amount or machine_memory())
    now = _current(database)
    old = {name: {"value": spell(row.bytes), "own": row.own} for name, row in now.items()}
    # The record is stored first, so that a tuning that is cut short can still be undone.
    record = {"old": old, **_read_record(database), "memory": amount}
    write_private(record_file(database), json.dumps(record, indent=2))
    return _apply(database, {name: (spell(value), True) for name, value in advice.items()})


def undo(database: Database) -> list[Change]:
    old = _read_record(database).get("old")
    if not old:
        raise KbError("not_tuned", "This home has not tuned this database, so there is nothing to undo.")
    changes = _apply(database, {name: (was["value"], was["own"]) for name, was in old.items()})
    record_file(database).unlink()
    return changes


def record_file(database: Database) -> Path:
    """Give the file of the old values. Each database has its own, since a home's KB_DATABASE_URL may change."""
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
        raise KbError("bad_memory", f"That is too little memory. Give {spell(_LEAST_MEMORY)} or more.")
    elif database.server and amount > (most := machine_memory()):
        raise KbError("bad_memory", f"This machine has only {most // MB}MB. Give less, or omit --memory.")


def _read_record(database: Database) -> dict[str, Any]:
    file = record_file(database)
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _current(database: Database) -> dict[str, _Setting]:
    with database.open_job() as job:
        return {row.name: row for row in job.all(_Setting, _SQL["current"], {"names": list(_SHARES)})}


def _apply(database: Database, wanted: dict[str, tuple[str, bool]]) -> list[Change]:
    """Change the settings. `wanted` holds each value, and whether to set it or reach it by a reset."""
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


def _set(job: Connection, setting: _Setting, value: str, explicit: bool) -> Change:
    statement = sql.SQL(_SQL["set_for_server" if setting.server_wide else "set_for_database"]).format(
        database=sql.Identifier(job.database_name),
        name=sql.SQL(setting.name),
        value=value if explicit else sql.DEFAULT,
    )
    change = Change(setting.name, spell(setting.bytes), value)
    if setting.allowed:
        job.execute(statement)
    if not setting.server_wide or change.before == change.after:
        return change
    left = None if setting.allowed else statement.as_string(job).strip()
    return change._replace(awaits_restart=True, for_superuser=left)
