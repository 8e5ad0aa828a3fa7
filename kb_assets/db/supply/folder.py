"""Reads the folder of KB_OFFLINE_DIR. Nothing is written there, so accounts can share it."""

import os
from pathlib import Path

from pydantic import ValidationError

from kb_assets.db.supply.manifest import MANIFEST, Item, Manifest, this_machine, this_release
from kb_assets.errors import KbError

_COPY_AGAIN = "Copy the folder again, or run `kb fetch FOLDER` on a connected machine to mend it."


class OfflineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> Manifest:
        """Give the manifest, if the folder is for this release and this machine."""
        file = self.path / MANIFEST
        try:
            manifest = Manifest.model_validate_json(file.read_bytes())
        except OSError as error:
            raise _unreadable(file, error) from None
        except ValidationError:
            raise _refusal(f"{file} is damaged, or another release wrote it. {_COPY_AGAIN}") from None
        if manifest.release != this_release():
            raise _refusal(
                f"{file} is for kb-assets {manifest.release[:20]!r}, and this is {this_release()}. "
                "Run this release's `kb fetch FOLDER` on a connected machine, and copy the folder again."
            )
        if not manifest.target.runs_on(machine := this_machine()):
            options = f"--platform {machine.platform}" + (
                f" --glibc {machine.glibc}" if machine.glibc else ""
            )
            raise _refusal(
                f"{file} is for {manifest.target}, and this is {machine}. "
                f"Run `kb fetch FOLDER {options}` on a connected machine, and copy the folder again."
            )
        return manifest

    def items(self, part: str) -> list[Item]:
        if not (items := self.manifest().parts.get(part)):
            raise _refusal(f"{self.path / MANIFEST} does not list {part}. {_COPY_AGAIN}")
        return items

    def verified(self, item: Item) -> Path:
        file = self.path / item.path
        try:
            file.stat()
            if not item.is_at(file):
                raise _refusal(f"{file} is damaged: its SHA-256 is not the manifest's. {_COPY_AGAIN}")
        except OSError as error:
            raise _unreadable(file, error) from None
        return file


def offline_folder() -> OfflineFolder | None:
    chosen = os.environ.get("KB_OFFLINE_DIR")
    return OfflineFolder(Path(chosen).expanduser().resolve()) if chosen else None


def _unreadable(file: Path, error: OSError) -> KbError:
    if isinstance(error, PermissionError):
        return _refusal(
            f"This account cannot read {file}. Run `chmod -R a+rX` on the folder of KB_OFFLINE_DIR."
        )
    return _refusal(
        f"{file} is missing. Point KB_OFFLINE_DIR at a whole copy of what `kb fetch FOLDER` wrote."
    )


def _refusal(message: str) -> KbError:
    return KbError("bad_offline_dir", message)
