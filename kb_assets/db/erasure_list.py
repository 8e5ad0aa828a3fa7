"""The erasure list and its key. The list is in the database and in the home; the key is never in the database."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from kb_assets.cleaning.suppression import Entry, Kind, Suppression, keyed
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.settings import Settings

_SQL = queries("erasure_list")


class Erasure(BaseModel):
    """One request, as a line of the home's file."""

    format: Literal[1] = 1
    receipt: str
    asked_at: datetime
    kinds: list[str]
    key: int  # The fingerprint of the key.
    hashes: dict[Kind, list[int]]
    demo: bool = False  # It was tried on the demo, so it says nothing of a real history's ids.


def fingerprint(key: bytes) -> int:
    return keyed(key, "fingerprint=")


def suppression_of(key: bytes, erasures: Iterable[Erasure]) -> Suppression:
    entries = (
        Entry(h, kind, e.receipt) for e in erasures for kind, hashes in e.hashes.items() for h in hashes
    )
    return Suppression(key, frozenset(entries))


def home_secret(settings: Settings) -> str | None:
    if settings.erasure_key:
        return settings.erasure_key.get_secret_value().strip()
    return settings.key_file.read_text(encoding="utf-8").strip() if settings.key_file.exists() else None


def home_key(settings: Settings) -> bytes | None:
    secret = home_secret(settings)
    return None if secret is None else hashlib.sha256(secret.encode()).digest()


def checked_key(job: Connection, settings: Settings) -> bytes | None:
    """Give the home's key, which must be the one that made every hash in the base and in the home's list."""
    key = home_key(settings)
    _demand(key, [*job.all(int, _SQL["key"]), *(each.key for each in read_file(settings.erasures_file))])
    return key


def _demand(key: bytes | None, fingerprints: list[int]) -> None:
    if set(fingerprints) - {key and fingerprint(key)}:
        raise KbError(
            "erasure_key_missing",
            "The erasure list and the hashes of expired tickets need the key that made them. Copy erasure.key to "
            "KB_HOME or set KB_ERASURE_KEY; if it is lost, see `kb forget --help`.",
        )


def made_key(job: Connection, settings: Settings) -> bytes:
    """Give the key, making it when it is first needed, so that most bases have none to look after."""
    if key := checked_key(job, settings):
        return key
    write_private(settings.key_file, secrets.token_hex(32))
    return made_key(job, settings)


def ensure_key(job: Connection, settings: Settings) -> bytes:
    """Give the key, and have the base demand it from now on."""
    key = made_key(job, settings)
    job.execute(_SQL["save_key"], {"fingerprint": fingerprint(key)})
    return key


def in_force(connection: Connection, key: bytes | None) -> Suppression:
    """Give the database's list. The job and the service may ask."""
    if rows := connection.all(tuple[int, str, str], _SQL["entries"]):
        _demand(key, [connection.one(int, _SQL["key_for_the_service"])])
    return Suppression(key or b"", frozenset(Entry(h, Kind(kind), receipt) for h, kind, receipt in rows))


def with_the_homes(job: Connection, settings: Settings, demo: bool) -> Suppression:
    """Give the database's list together with the home's, which is ahead of it after a restore or a crash."""
    in_the_home = (each for each in read_file(settings.erasures_file) if demo or not each.demo)
    return suppression_of(checked_key(job, settings) or b"", [*read_table(job), *in_the_home])


def parse(text: bytes) -> list[Erasure]:
    return [Erasure.model_validate_json(line) for line in text.splitlines() if line.strip()]


def write_file(file: Path, erasures: list[Erasure]) -> None:
    write_private(file, "".join(f"{each.model_dump_json()}\n" for each in erasures))


def read_file(file: Path) -> list[Erasure]:
    try:
        return parse(file.read_bytes()) if file.exists() else []
    except ValidationError:
        raise KbError(
            "bad_erasure_list", f"{file} is damaged, or a newer release wrote it. Put back a sound copy."
        ) from None


def read_table(job: Connection) -> list[Erasure]:
    return [Erasure(**row) for row in job.all(dict[str, Any], _SQL["erasures"])]
