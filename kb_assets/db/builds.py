"""The cache's builds of PostgreSQL with pgvector.

A build never changes. A newer one gets a folder beside it, so a server that runs from the older is not disturbed.
"""

import hashlib
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kb_assets.db import packages
from kb_assets.db.supply import conda
from kb_assets.db.supply.folder import offline_folder
from kb_assets.db.supply.manifest import Item, Part, numbers, this_release
from kb_assets.errors import KbError

MAJOR = 18  # Of a new cluster. One that exists keeps its own.
# Left to choose, the solver could give up the pgvector whose HNSW faults are fixed for a newer PostgreSQL.
_PGVECTOR = ("pgvector >=0.8.4", "pgvector >=0.8")
_given_up: set[tuple[Path, int]] = set()


class Build(NamedTuple):
    folder: Path
    postgresql: str
    pgvector: str

    def __str__(self) -> str:
        return f"PostgreSQL {self.postgresql} with pgvector {self.pgvector}"

    @property
    def programs(self) -> Path:
        return self.folder / "bin"


def part(major: int) -> Part:
    choices = [[f"postgresql {major}.*", pgvector] for pgvector in _PGVECTOR]
    return Part(f"postgresql-{major}", lambda target: conda.solve(choices, target))


def current(major: int) -> Build:
    """Give the build to run. Each release, and each offline folder, is asked once for a newer one."""
    known = newest_cached(major)
    if not known:
        return take_newest(major)
    if (packages.cache_folder(), major) in _given_up:
        return known
    try:
        return known if _mark(major).exists() else take_newest(major)
    except KbError as error:
        # A base must open while the network or the share is down.
        _given_up.add((packages.cache_folder(), major))
        print(f"Going on with the cache's {known}. {error.message}", file=sys.stderr)
        return known


def take_newest(major: int) -> Build:
    """Add the newest build on offer to the cache, unless it has that one or a later one."""
    with packages.fetching(part(major).name), packages.readable_by_all():
        items = packages.items_of(part(major))
        versions = {item.name: item.version for item in items}
        name = f"postgresql-{versions['postgresql']}-pgvector-{versions['pgvector']}-{_digest(items)}"
        offered = Build(packages.cache_folder() / name, versions["postgresql"], versions["pgvector"])
        known = newest_cached(major)
        if not known or (_rank(offered) >= _rank(known) and not _holds(known, items)):
            packages.cached(name, lambda prefix, scratch: _install(items, prefix, scratch))
        if not (mark := _mark(major)).exists():
            mark.touch()
    newest = newest_cached(major)
    assert newest
    return newest


def newest_cached(major: int) -> Build | None:
    marks = packages.cache_folder().glob(f"postgresql-{major}*/{packages.COMPLETE}")
    found = [(build, mark.stat().st_mtime_ns) for mark in marks if (build := build_at(mark.parent))]
    # Between equal versions, the later one has the newer libraries.
    return max(found, key=lambda each: (_rank(each[0]), each[1]))[0] if found else None


def build_at(folder: Path) -> Build | None:
    versions = {name: version for name, version, _ in (each.rsplit("-", 2) for each in _packages(folder))}
    if not versions.keys() >= {"postgresql", "pgvector"}:
        return None
    return Build(folder, versions["postgresql"], versions["pgvector"])


def _install(items: Sequence[Item], prefix: Path, scratch: Path) -> None:
    conda.install(packages.files_of(items, scratch), prefix, scratch)
    if subprocess.run(
        [prefix / "bin" / "postgres", "--version"], capture_output=True, check=False
    ).returncode:
        raise KbError(
            "unfit_build",
            f"{prefix / 'bin' / 'postgres'} does not run here. Check the --platform and --glibc of `kb fetch`.",
        )


def _rank(build: Build) -> tuple[tuple[int, ...], ...]:
    # pgvector comes first, since an extension cannot go back.
    return numbers(build.pgvector), numbers(build.postgresql)


def _packages(folder: Path) -> set[str]:
    return {file.stem for file in (folder / "conda-meta").glob("*-*-*.json")}


def _holds(build: Build, items: Sequence[Item]) -> bool:
    return _packages(build.folder) == {Path(item.path).stem.removesuffix(".tar") for item in items}


def _digest(items: Sequence[Item]) -> str:
    return hashlib.sha256(" ".join(sorted(item.sha256 for item in items)).encode()).hexdigest()[:8]


def _mark(major: int) -> Path:
    """Give the file that says that this release has seen what the channel, or this folder, offers."""
    folder = offline_folder()
    offer = _digest(folder.items(part(major).name)) if folder else "channel"
    return packages.cache_folder() / f"postgresql-{major}.seen-{this_release()}-{offer}"
