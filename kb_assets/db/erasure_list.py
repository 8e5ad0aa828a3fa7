"""The erasure list and its key. The list is in the database and in the home; the key is never in the database."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

from psycopg.types.json import Jsonb
from pydantic import BaseModel, ValidationError

from kb_assets.cleaning.suppression import Entry, Kind, Suppression, keyed
from kb_assets.db.queries import Connection, copy_rows, one, queries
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
    demo: bool = False  # Tried on the demo, so it says nothing of a real history's ids.


def fingerprint(key: bytes) -> int:
    return keyed(key, "fingerprint=")


def suppression_of(key: bytes, erasures: Iterable[Erasure]) -> Suppression:
    entries = (
        Entry(h, kind, e.receipt) for e in erasures for kind, hashes in e.hashes.items() for h in hashes
    )
    return Suppression(key, frozenset(entries))


def home_key(settings: Settings) -> bytes | None:
    if settings.erasure_key:
        secret = settings.erasure_key.get_secret_value()
    elif settings.key_file.exists():
        secret = settings.key_file.read_text(encoding="utf-8")
    else:
        return None
    return hashlib.sha256(secret.strip().encode()).digest()


def checked_key(job: Connection, settings: Settings) -> bytes | None:
    """The home's key, which must be the one of every hash in the base and in the home's list."""
    key = home_key(settings)
    needed = {row.impressao for row in job.execute(_SQL["key"])} | {each.key for each in read_file(settings)}
    if needed - {key and fingerprint(key)}:
        raise KbError(
            "erasure_key_missing",
            f"The erasure list and the hashes of expired tickets need the key that made them. Copy it to "
            f"{settings.key_file} or set KB_ERASURE_KEY; if it is lost, see `kb forget --help`.",
        )
    return key


def made_key(job: Connection, settings: Settings) -> bytes:
    """Made when it is first needed, so that most bases have no key to look after."""
    if not checked_key(job, settings):
        write_private(settings.key_file, secrets.token_hex(32))
    key = home_key(settings)
    assert key
    return key


def ensure_key(job: Connection, settings: Settings) -> bytes:
    """The key, which the base demands from now on."""
    key = made_key(job, settings)
    job.execute(_SQL["save_key"], {"fingerprint": fingerprint(key)})
    return key


def in_force(connection: Connection, key: bytes | None) -> Suppression:
    """The database's list, as the job or the service reads it."""
    rows = connection.execute(_SQL["entries"]).fetchall()
    if rows and one(connection, _SQL["key_of_the_list"]).impressao != (key and fingerprint(key)):
        raise KbError(
            "erasure_key_missing",
            "The erasure list needs the key that made it. Copy erasure.key to KB_HOME or set KB_ERASURE_KEY; "
            "if it is lost, see `kb forget --help`.",
        )
    return Suppression(key or b"", frozenset(Entry(row.resumo, Kind(row.tipo), row.recibo) for row in rows))


def abandoned_file(settings: Settings) -> Path:
    return settings.erasures_file.with_suffix(".abandoned")


def read_file(settings: Settings, abandoned: bool = False) -> list[Erasure]:
    file = abandoned_file(settings) if abandoned else settings.erasures_file
    try:
        lines = file.read_bytes().splitlines() if file.exists() else []
        return [Erasure.model_validate_json(line) for line in lines if line.strip()]
    except ValidationError:
        raise KbError(
            "bad_erasure_list", f"{file} is damaged, or a newer release wrote it. Put back a sound copy."
        ) from None


def add_to_file(settings: Settings, erasures: Iterable[Erasure]) -> None:
    known = {each.receipt: each for each in read_file(settings)}
    if new := [each for each in erasures if each.receipt not in known]:
        lines = (f"{each.model_dump_json()}\n" for each in (*known.values(), *new))
        write_private(settings.erasures_file, "".join(lines))


def read_table(job: Connection) -> list[Erasure]:
    hashes: dict[str, dict[Kind, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in job.execute(_SQL["entries"]):
        hashes[row.recibo][Kind(row.tipo)].append(row.resumo)
    key = one(job, _SQL["key"])
    return [
        Erasure(
            receipt=row.recibo,
            asked_at=row.pedido_em,
            kinds=row.tipos,
            key=key.impressao,
            hashes=hashes[row.recibo],
        )
        for row in job.execute(_SQL["receipts"])
        if row.recibo in hashes
    ]


def add_to_table(job: Connection, erasure: Erasure, counts: dict[str, int]) -> None:
    job.execute(_SQL["save_key"], {"fingerprint": erasure.key})
    job.execute(_SQL["save_receipt"], {**dict(erasure), "hashes": None, "counts": Jsonb(counts)})
    rows = (
        (digest, kind.value, erasure.receipt) for kind, hashes in erasure.hashes.items() for digest in hashes
    )
    copy_rows(job, "servico.supressao", "resumo tipo recibo", rows)
