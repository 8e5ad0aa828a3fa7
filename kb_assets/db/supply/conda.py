"""Chooses conda packages, and installs them from files on this machine."""

import asyncio
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kb_assets.db.supply.manifest import Item, Target
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from rattler import Gateway, GenericVirtualPackage, RepoDataRecord

_INDEX_SECONDS = 600
_OLDEST = {"linux": {"__linux": "3.10"}, "osx": {"__osx": "13.0"}}


def solve(choices: Sequence[Sequence[str]], target: Target | None) -> list[Item]:
    """Give the newest packages, with what they need, for the first of `choices` that the channel can meet."""
    import rattler
    from rattler.exceptions import SolverError

    platform = rattler.Subdir(target.platform) if target else rattler.Subdir.current()
    system = _system(target) if target else rattler.VirtualPackage.detect()
    with _index() as (channel, gateway):
        for specs in choices:
            try:
                solving = rattler.solve(
                    [channel], specs, gateway, platforms=[platform, "noarch"], virtual_packages=system
                )
                return sorted(map(_item, asyncio.run(solving)), key=lambda item: item.name)
            except SolverError:
                continue
    raise _lacking(choices[-1], target or platform)


def newest_alone(spec: str) -> Item:
    """Give the newest platform-independent package of `spec`, without what it depends on."""
    with _index() as (channel, gateway):
        found = asyncio.run(gateway.query([channel], ["noarch"], [spec], recursive=False))
    if not (records := [record for each in found for record in each]):
        raise _lacking([spec], "noarch")
    return _item(max(records, key=lambda record: (record.version, record.build_number)))


def install(files: Sequence[Path], prefix: Path, scratch: Path) -> None:
    import rattler

    async def link() -> None:
        records = [await rattler.RepoDataRecord.from_package_archive(file) for file in files]
        await rattler.install(
            records, prefix, cache_dir=unpacked, execute_link_scripts=False, show_progress=False
        )

    with TemporaryDirectory(dir=scratch) as name:
        unpacked = Path(name)
        asyncio.run(link())


def write_indexes(items: Sequence[Item], folder: Path, platform: str) -> list[Path]:
    """Make the folder's packages a channel, so that any web server that serves it is a mirror."""
    from rattler import RepoDataRecord

    async def describe(file: Path) -> object:
        fields = json.loads((await RepoDataRecord.from_package_archive(file)).to_json())
        return {name: value for name, value in fields.items() if name not in ("url", "channel", "fn")}

    indexes = [folder / "conda" / subdir / "repodata.json" for subdir in (platform, "noarch")]
    for index in indexes:
        files = [file for item in items if (file := folder / item.path).parent == index.parent]
        listing = {
            key: {file.name: asyncio.run(describe(file)) for file in files if file.suffix == suffix}
            for key, suffix in (("packages", ".bz2"), ("packages.conda", ".conda"))
        }
        index.parent.mkdir(parents=True, exist_ok=True)
        index.write_text(json.dumps({"info": {"subdir": index.parent.name}, **listing}), encoding="utf-8")
    return indexes


@contextmanager
def _index() -> Iterator[tuple[str, "Gateway"]]:
    import rattler
    from rattler.exceptions import GatewayError
    from rattler.networking import AddHeadersMiddleware, RetryMiddleware

    from kb_assets.db.supply.remote import channel

    remote = channel()
    remote.reach("noarch/repodata.json.zst")
    login = AddHeadersMiddleware(lambda host, _: remote.login if host == remote.url.host else None)
    client = rattler.Client([RetryMiddleware(), login], timeout=_INDEX_SECONDS)
    # A mirrored index of shards may point at the public host.
    source = rattler.SourceConfig(sharded_enabled=not os.environ.get(remote.setting))
    try:
        with TemporaryDirectory() as folder:  # It is read about once a release, and must then be fresh.
            yield remote.address(), rattler.Gateway(Path(folder), source, client=client)
    except GatewayError:
        raise KbError(
            "bad_channel",
            f"{remote.host} gave no conda index. Try again, and check that {remote.setting}, if set, is the "
            "address above noarch/repodata.json.",
        ) from None


def _system(target: Target) -> list["GenericVirtualPackage"]:
    from rattler import BuildString, GenericVirtualPackage, PackageName, Version

    versions = {"__unix": "0", "__glibc": target.glibc, **_OLDEST[target.platform.partition("-")[0]]}
    return [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
        for name, version in versions.items()
        if version
    ]


def _item(record: "RepoDataRecord") -> Item:
    if not (record.sha256 and record.size):
        raise KbError(
            "bad_channel", f"The channel gives no SHA-256 for {record.file_name}. Check KB_CONDA_URL."
        )
    return Item(
        path=f"conda/{record.subdir}/{record.file_name}",
        name=record.name.normalized,
        version=str(record.version),
        licence=record.license or "not stated",
        size=record.size,
        sha256=record.sha256.hex(),
    )


def _lacking(specs: Sequence[str], target: object) -> KbError:
    return KbError(
        "no_such_build",
        f"The channel has no build of {' with '.join(specs)} for {target}. Check KB_CONDA_URL if it is set, and "
        "the --platform and --glibc of `kb fetch`.",
    )
