"""The file of a backup: a ZIP that holds a manifest, the operator's rules and PostgreSQL's dump."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from pydantic import BaseModel

from kb_assets.cleaning.cleaner import RULES_NUMBER
from kb_assets.db.schema import known_migrations
from kb_assets.errors import KbError

FORMAT = 1
_MANIFEST, _RULES, _DUMP = "kb-assets-backup.json", "rules.toml", "base.dump"


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    made_at: datetime
    migrations: list[str]
    rules_number: int


class Contents(NamedTuple):
    manifest: Manifest
    rules: bytes  # Empty when the home had no rules.toml.
    dump: IO[bytes]


@contextmanager
def writing(path: Path, migrations: list[str], rules_number: int, rules: bytes) -> Iterator[IO[bytes]]:
    """Yield the stream for the dump. `path` appears, or is replaced, only when all of it is on disk."""
    manifest = Manifest(
        format=FORMAT, made_at=datetime.now(UTC), migrations=migrations, rules_number=rules_number
    )
    with private_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        archive.writestr(_RULES, rules)
        with archive.open(_DUMP, "w", force_zip64=True) as dump:
            yield dump


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    # The name is fixed, so that the next backup clears the personal data that a killed one left.
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise KbError("bad_destination", f"There is no folder {path.parent}. Create it, or choose another.")
    if path.exists() and not (path.is_file() and _is_backup(path)):
        raise KbError("bad_destination", f"{path} exists and is not a backup. Choose another file name.")


@contextmanager
def reading(path: Path, check_dump: bool = True) -> Iterator[Contents]:
    """Open a backup, after checking the whole file against its checksums."""
    if not path.is_file():
        raise KbError("missing_backup", f"There is no file {path}. Check the path.")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _manifest(archive.read(_MANIFEST))
            rules = archive.read(_RULES)
            with archive.open(_DUMP) as dump:
                while check_dump and dump.read(1 << 20):
                    pass
        except KbError:
            raise
        except Exception:  # A damaged ZIP fails in a dozen ways, by where the damage is.
            raise KbError(
                "bad_backup",
                f"{path} is damaged, cut short or not from `kb db backup`; nothing was changed. Use another backup.",
            ) from None
        with archive, archive.open(_DUMP) as dump:
            yield Contents(manifest, rules, dump)


def _manifest(text: bytes) -> Manifest:
    if _Versioned.model_validate_json(text).format <= FORMAT:
        manifest = Manifest.model_validate_json(text)
        if set(manifest.migrations) <= known_migrations() and manifest.rules_number <= RULES_NUMBER:
            return manifest
    raise KbError(
        "newer_backup",
        "A newer release of kb-assets made this backup; nothing was changed. Upgrade kb-assets.",
    )


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False
