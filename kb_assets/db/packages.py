"""Programs and models that are not on PyPI, fetched into a cache on first use."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path

import platformdirs
from filelock import FileLock

from kb_assets.errors import KbError

CHANNEL = "conda-forge"
_COMPLETE = ".complete"


def cache_folder() -> Path:
    if chosen := os.environ.get("KB_CACHE_DIR"):
        return Path(chosen).resolve()
    # Under root the server runs as another account, which cannot read root's home.
    if os.geteuid() == 0:
        return platformdirs.site_cache_path("kb-assets")
    return platformdirs.user_cache_path("kb-assets")


def installed(name: str, specs: list[str]) -> Path:
    """Give the folder of an environment holding the newest builds of `specs` and what they need."""

    async def install(prefix: Path) -> None:
        import rattler

        records = await rattler.solve(
            [CHANNEL],
            specs,
            gateway=rattler.Gateway(cache_dir=cache_folder() / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache_folder() / "downloads", show_progress=False)

    return _from_channel(name, install)


def unpacked(name: str, spec: str) -> Path:
    """Give the folder with the files of one platform-independent package, without what it depends on."""

    async def unpack(folder: Path) -> None:
        import rattler
        from rattler.package_streaming import download_and_extract

        gateway = rattler.Gateway(cache_dir=cache_folder() / "index")
        found = await gateway.query([CHANNEL], ["noarch"], [spec], recursive=False)
        newest = max((record for records in found for record in records), key=lambda record: record.version)
        await download_and_extract(rattler.Client(), newest.url, folder, newest.sha256)

    return _from_channel(name, unpack)


def _from_channel(name: str, fetch: Callable[[Path], Coroutine[None, None, None]]) -> Path:
    remedy = "Check the network, or point KB_CACHE_DIR at a filled cache."
    return cached(name, CHANNEL, lambda folder: asyncio.run(fetch(folder)), remedy)


def is_cached(name: str) -> bool:
    return (cache_folder() / name / _COMPLETE).exists()


def cached(name: str, origin: str, fetch: Callable[[Path], None], remedy: str) -> Path:
    """Give the cache's folder of that name. `fetch` makes it, unless an earlier call finished doing so."""
    folder = cache_folder() / name
    if is_cached(name):
        return folder
    umask = os.umask(0o022)  # The server's account must be able to read what root installs.
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not is_cached(name):
                print(f"Fetching {name} from {origin} into {folder.parent} (once).", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    fetch(folder)
                except Exception as error:
                    cause = error.code if isinstance(error, KbError) else type(error).__name__
                    raise KbError(
                        "download_failed", f"Could not fetch {name} from {origin} ({cause}). {remedy}"
                    ) from error
                (folder / _COMPLETE).touch()
    finally:
        os.umask(umask)
    return folder
