"""Programs and models that are not on PyPI, put into a cache on first use."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from kb_assets.db.supply.folder import offline_folder
from kb_assets.db.supply.manifest import Item, Part
from kb_assets.errors import KbError, without_text

COMPLETE = ".complete"


def cache_folder() -> Path:
    if chosen := os.environ.get("KB_CACHE_DIR"):
        return Path(chosen).expanduser().resolve()
    # Under root the server runs as another account, which cannot read root's home.
    if os.geteuid() == 0:
        return platformdirs.site_cache_path("kb-assets").resolve()
    return platformdirs.user_cache_path("kb-assets").resolve()


def items_of(part: Part) -> list[Item]:
    folder = offline_folder()
    return folder.items(part.name) if folder else part.newest(None)


def files_of(items: Sequence[Item], scratch: Path) -> list[Path]:
    """Give the items' files, checked against their hashes. With an offline folder, the network is never tried."""
    if folder := offline_folder():
        return [folder.verified(item) for item in items]
    from kb_assets.db.supply.remote import download

    return download(items, scratch)


def unpacked(part: Part) -> Path:
    """Give the folder with the files of a part that is one conda package."""

    def unpack(folder: Path, scratch: Path) -> None:
        from rattler.package_streaming import extract

        (file,) = files_of(items_of(part), scratch)
        extract(file, folder)

    return cached(part.name, unpack)


def is_cached(name: str) -> bool:
    return (cache_folder() / name / COMPLETE).exists()


def cached(name: str, make: Callable[[Path, Path], None]) -> Path:
    """Give the cache's folder of that name. `make` fills it, unless an earlier call finished doing so.

    Its second argument is a folder for downloads, which outlives a failure so that the next call resumes them.
    """
    folder, scratch = cache_folder() / name, cache_folder() / f"{name}.downloads"
    if is_cached(name):
        return folder
    with readable_by_all(), fetching(name):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not is_cached(name):
                verb = "Unpacking" if offline_folder() else "Fetching"
                print(f"{verb} {name} into {folder.parent} (once).", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                scratch.mkdir(exist_ok=True)
                make(folder, scratch)
                (folder / COMPLETE).touch()
                shutil.rmtree(scratch)
    return folder


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Give every failure the one code that a load and a search know how to go on from."""
    try:
        yield
    except Exception as error:
        cause = without_text(error)
        if cause.code == "download_failed":
            raise
        said = cause.message
        if cause.code == "unexpected_error":
            said = f"{type(error).__name__}. Check the free disk space, and run the command again."
        elif cause.code == "system_error" and str(cache_folder()) in said:
            said += " KB_CACHE_DIR chooses another cache."
        raise KbError("download_failed", f"Could not get {name} ({cause.code}). {said}") from None


@contextmanager
def readable_by_all() -> Iterator[None]:
    """These files are public, and the account that runs them is often not the one that fetched them."""
    umask = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(umask)
