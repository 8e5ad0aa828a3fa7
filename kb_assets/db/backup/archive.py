"""The file of a backup: a ZIP of a manifest, the operator's rules and PostgreSQL's dump, plain or inside age."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from pydantic import BaseModel

from kb_assets.cleaning.cleaner import RULES_NUMBER
from kb_assets.db.backup import encryption, home_files, keys
from kb_assets.db.schema import known_migrations
from kb_assets.errors import KbError
from kb_assets.settings import Settings

FORMAT = 1
_MANIFEST, _RULES, _DUMP = "kb-assets-backup.json", "rules.toml", "base.dump"


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    made_at: datetime
    migrations: list[str]
    rules_number: int
    rows: dict[str, int] = {}  # Of each table, in the dump's own snapshot.
    base_bytes: int = 0


class Contents(NamedTuple):
    manifest: Manifest
    rules: bytes  # Empty when the home had no rules.toml.
    home_files: home_files.Files
    dump: IO[bytes]


@contextmanager
def writing(path: Path, manifest: Manifest, settings: Settings) -> Iterator[IO[bytes]]:
    """Yield the stream for the dump. `path` appears, or is replaced, only when all of it is on disk."""
    recipients = keys.recipients(settings)
    with (
        private_file(path) as file,
        encryption.encrypting(file, recipients) if recipients else nullcontext(file) as stream,
        zipfile.ZipFile(stream, "w") as archive,
    ):
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        archive.writestr(_RULES, settings.rules_file.read_bytes() if settings.rules_file.exists() else b"")
        for name, content in home_files.gather(settings).items() if recipients else ():
            archive.writestr(name, content)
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
        _sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    """Make the new name last, since older backups are deleted next. Some network shares cannot."""
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        os.fsync(descriptor)


def check_destination(path: Path, settings: Settings) -> None:
    if not path.parent.is_dir():
        raise KbError("bad_destination", f"There is no folder {path.parent}. Create it, or choose another.")
    keys.check_apart(settings.backup_key_file, path.parent, or_below=False)
    if not keys.recipients(settings) and (
        path.suffix == ".age" or (path.is_file() and encryption.is_encrypted(path))
    ):
        raise KbError(
            "backup_not_encrypted",
            f"{path} is meant to be encrypted, and there is no key. Set KB_BACKUP_KEY_FILE.",
        )
    if path.exists() and not (path.is_file() and _is_backup(path, settings.backup_key_file)):
        raise KbError("bad_destination", f"{path} exists and is not a backup. Choose another file name.")


@contextmanager
def reading(path: Path, key_file: Path | None = None, check_dump: bool = True) -> Iterator[Contents]:
    """Open a backup, after checking the whole file against its checksums."""
    if not path.is_file():
        raise KbError("missing_backup", f"There is no file {path}. Check the path.")
    identities = keys.identities(key_file) if encryption.is_encrypted(path) else []
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        try:
            if identities:
                file = stack.enter_context(io.BufferedReader(encryption.Decrypted(file, identities)))
            archive = stack.enter_context(zipfile.ZipFile(file))
            manifest = _manifest(archive.read(_MANIFEST))
            rules = archive.read(_RULES)
            files = {name: archive.read(name) for name in home_files.NAMES if name in archive.namelist()}
            with archive.open(_DUMP) as dump:
                while check_dump and not identities and dump.read(1 << 20):  # Decryption has checked it all.
                    pass
        except KbError:
            raise
        except Exception:  # A damaged ZIP fails in a dozen ways, by where the damage is.
            raise KbError(
                "bad_backup",
                f"{path} is damaged, cut short or not from `kb db backup`; nothing was changed. Use another backup.",
            ) from None
        with archive.open(_DUMP) as dump:
            yield Contents(manifest, rules, files, dump)


def _manifest(text: bytes) -> Manifest:
    if _Versioned.model_validate_json(text).format <= FORMAT:
        manifest = Manifest.model_validate_json(text)
        if set(manifest.migrations) <= known_migrations() and manifest.rules_number <= RULES_NUMBER:
            return manifest
    raise KbError(
        "newer_backup",
        "A newer release of kb-assets made this backup; nothing was changed. Upgrade kb-assets.",
    )


def _is_backup(path: Path, key_file: Path | None) -> bool:
    try:
        if encryption.is_encrypted(path):
            if ".kbbackup" not in path.suffixes:  # The name serves where the secret key is kept elsewhere.
                with reading(path, key_file):
                    pass
            return True
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except (zipfile.BadZipFile, KbError):
        return False
