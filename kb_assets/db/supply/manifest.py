"""The list of an offline folder's files, and the machine that they are for."""

import hashlib
import platform
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

MANIFEST = "kb-manifest.json"
PLATFORMS = {
    ("Linux", "x86_64"): "linux-64",
    ("Linux", "aarch64"): "linux-aarch64",
    ("Darwin", "x86_64"): "osx-64",
    ("Darwin", "arm64"): "osx-arm64",
}
GLIBC = r"^2\.[0-9]{1,3}$"
# No step starts with a dot, so that neither a channel nor a manifest can name a file outside the folder.
_INSIDE = r"^(conda|hub|embedders)(/\w[\w.+!-]*)+$"


class Item(BaseModel, frozen=True):
    path: Annotated[str, Field(pattern=_INSIDE)]
    name: str
    version: str
    licence: str
    size: int
    sha256: str

    def is_at(self, file: Path) -> bool:
        return file.is_file() and file.stat().st_size == self.size and sha256_of(file) == self.sha256


class Target(BaseModel, frozen=True):
    platform: str
    glibc: Annotated[str, Field(pattern=GLIBC)] | None = None  # The oldest that the programs must run on.

    def __str__(self) -> str:
        return f"{self.platform} with glibc {self.glibc}" if self.glibc else self.platform

    def runs_on(self, machine: "Target") -> bool:
        return self.platform == machine.platform and numbers(self.glibc) <= numbers(machine.glibc)


class Part(NamedTuple):
    """One thing that the product needs. `newest` asks the network for its files; None means this machine."""

    name: str
    newest: Callable[[Target | None], list[Item]]


class Manifest(BaseModel):
    release: str
    target: Target
    parts: dict[str, list[Item]]

    @property
    def items(self) -> list[Item]:
        return [item for items in self.parts.values() for item in items]


def this_release() -> str:
    return version("kb-assets")


def this_machine() -> Target:
    kind = platform.system(), platform.machine()
    library, release = platform.libc_ver()
    glibc = ".".join(release.split(".")[:2]) if library == "glibc" else None
    return Target(platform=PLATFORMS.get(kind, "-".join(kind).lower()), glibc=glibc)


def numbers(release: str | None) -> tuple[int, ...]:
    return tuple(int(each) for each in (release or "").split(".") if each.isdecimal())


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
