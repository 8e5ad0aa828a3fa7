"""The folder of KB_BACKUP_DIR: which of its files are this base's, and which of those to keep."""

import hashlib
import os
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kb_assets.db.backup import archive, keys
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.settings import Settings

_NAME = re.compile(r"(?P<base>kb-[0-9a-f]{8})-(?P<at>\d{8}T\d{6}Z)\.kbbackup(\.age)?")
_TIME = "%Y%m%dT%H%M%SZ"


class _Memory(BaseModel):
    """What the home knows. It is in no backup, so a restored copy of the base never takes the original's files."""

    token: str
    folder: Path | None = None  # Where it has left its mark.


def made_at(file: Path) -> datetime:
    return datetime.strptime(_NAME.sub(r"\g<at>", file.name), _TIME).replace(tzinfo=UTC)


def later_than(file: Path) -> list[Path]:
    """List the later backups of the same base that lie beside this one, newest first."""
    named = _NAME.fullmatch(file.name)
    return [each for each in _files_of(file.parent, named["base"]) if each.name > file.name] if named else []


def _files_of(folder: Path, base: str) -> list[Path]:
    named = (
        each for each in folder.iterdir() if (match := _NAME.fullmatch(each.name)) and match["base"] == base
    )
    return sorted(filter(Path.is_file, named), reverse=True)


def check_settings(settings: Settings) -> Path:
    """Give the folder, or refuse settings under which the schedule must not write there."""
    if not (folder := settings.backup_dir):
        raise KbError("bad_usage", "Name a file, or set KB_BACKUP_DIR.")
    if any(each and each.is_relative_to(folder) for each in (settings.home, settings.backup_scratch_dir)):
        raise KbError(
            "bad_setting",
            "KB_BACKUP_DIR must hold neither KB_HOME nor KB_BACKUP_SCRATCH_DIR. Choose another.",
        )
    keys.check_apart(settings.backup_key_file, folder)
    if not (settings.encrypts_backups or settings.backup_unencrypted):
        raise KbError(
            "backup_not_encrypted",
            "A backup holds personal data, so none goes to KB_BACKUP_DIR unencrypted. Run `kb db key FILE` and "
            "set KB_BACKUP_KEY_FILE, or set KB_BACKUP_UNENCRYPTED=true if that disk is encrypted.",
        )
    return folder


class Folder:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.path = settings, check_settings(settings)
        self._memory_file = settings.home / "backups.json"
        try:
            self._memory = _Memory.model_validate_json(self._memory_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._memory = _Memory(token=secrets.token_hex(16))
        # The path counts too, since a copy of the home has the same token.
        self._base = (
            f"kb-{hashlib.sha256(self._memory.token.encode() + os.fsencode(settings.home)).hexdigest()[:8]}"
        )
        self._mark = self.path / f".kb-{self._memory.token}"
        if not self.path.is_dir():
            raise KbError("backup_folder_missing", f"There is no folder {self.path}. Create it, or mount it.")
        # An unmounted share is an empty folder of the local disk.
        if self._memory.folder == self.path and not self._mark.exists():
            raise KbError(
                "backup_folder_missing",
                f"{self.path} is not the folder that took the earlier backups. Mount it or, if it is a new one, "
                f"run `touch {self._mark}`.",
            )

    def files(self) -> list[Path]:
        """List this base's backups, newest first."""
        return _files_of(self.path, self._base)

    def prepare(self) -> Path:
        """Mark the folder, clear what a killed backup left there, and name the next file."""
        if self._memory.folder != self.path:
            self._mark.touch()
            self._memory.folder = self.path
            write_private(self._memory_file, self._memory.model_dump_json())
        for draft in self.path.glob(f".{self._base}-*.partial"):
            draft.unlink()
        ending = ".kbbackup.age" if self._settings.encrypts_backups else ".kbbackup"
        return self.path / f"{self._base}-{datetime.now(UTC):{_TIME}}{ending}"

    def note_restored(self, file: Path) -> None:
        with archive.private_file(self._last_restored) as stream:
            stream.write(file.name.encode())

    def rotate(self, spared: Path) -> int:
        """Delete and count the files past the newest KB_BACKUP_KEEP, but never the last one that restored."""
        restored = self._last_restored.read_text(errors="replace") if self._last_restored.exists() else ""
        old = [
            each
            for each in self.files()[self._settings.backup_keep :]
            if each.name not in (restored, spared.name)
        ]
        for file in old:
            file.unlink()
        return len(old)

    @property
    def _last_restored(self) -> Path:
        return self.path / f".{self._base}.restored"
