"""Programs and models that are not on PyPI, fetched from conda-forge into a cache on first use."""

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

    return _cached(name, install)


def unpacked(name: str, spec: str) -> Path:
    """Give the folder with the files of one platform-independent package, without what it depends on."""

    async def unpack(folder: Path) -> None:
        import rattler
        from rattler.package_streaming import download_and_extract

        gateway = rattler.Gateway(cache_dir=cache_folder() / "index")
        found = await gateway.query([CHANNEL], ["noarch"], [spec], recursive=False)
        newest = max((record for records in found for record in records), key=lambda record: record.version)
        await download_and_extract(rattler.Client(), newest.url, folder, newest.sha256)

    return _cached(name, unpack)


def _cached(name: str, fetch: Callable[[Path], Coroutine[None, None, None]]) -> Path:
    folder = cache_folder() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    umask = os.umask(0o022)  # The server's account must be able to read what root installs.
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not complete.exists():
                print(f"Fetching {name} from {CHANNEL} into {folder.parent} (once).", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    asyncio.run(fetch(folder))
                except Exception as error:
                    raise KbError(
                        "download_failed",
                        f"Could not fetch {name} from {CHANNEL} ({type(error).__name__}). "
                        "Check the network, or point KB_CACHE_DIR at a filled cache.",
                    ) from error
                complete.touch()
    finally:
        os.umask(umask)
    return folder
