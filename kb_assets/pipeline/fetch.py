"""Fills a folder with all that the product would download, for a machine with no internet."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from kb_assets.db import builds
from kb_assets.db.packages import fetching, readable_by_all
from kb_assets.db.supply import conda, remote
from kb_assets.db.supply.manifest import (
    MANIFEST,
    PLATFORMS,
    Manifest,
    Part,
    Target,
    numbers,
    sha256_of,
    this_machine,
    this_release,
)
from kb_assets.encoder import files
from kb_assets.errors import KbError
from kb_assets.models import local_files, ner
from kb_assets.models.spec import LOCAL, Spec

CHECKSUMS = "kb-manifest.sha256"
_OLD_GLIBC = "2.28"  # That of RHEL 8. Programs for it run on any later system.


def needed_parts() -> list[Part]:
    return [builds.part(builds.MAJOR), ner.PART, files.PART]


def fetch(
    folder: Path,
    platform: str | None = None,
    glibc: str | None = None,
    embedders: Sequence[str] = (),
    begin: Callable[[str], None] = lambda _: None,
) -> Manifest:
    """What is not given stays as the folder had it. The manifest is replaced last, so a cut run spoils nothing."""
    old = _earlier(folder)
    target = _target(platform, glibc, old.target if old else None)
    kept = [name for name in (old.parts if old else ()) if name.startswith(f"{LOCAL}:")]
    models = sorted(set(map(_local_model, (*kept, *embedders))))
    manifest = Manifest(release=this_release(), target=target, parts={})
    with readable_by_all():
        folder.mkdir(parents=True, exist_ok=True)
        for part in needed_parts():
            begin(part.name)
            with fetching(part.name):
                manifest.parts[part.name] = part.newest(target)
                remote.download(manifest.parts[part.name], folder)
        for model in models:
            begin(name := local_files.part_name(model))
            manifest.parts[name] = local_files.download(model, folder)
        _describe(manifest, folder)
    _remove_leftovers(folder, old, manifest)
    return manifest


def _remove_leftovers(folder: Path, old: Manifest | None, new: Manifest) -> None:
    """Only what an earlier run wrote goes: the folder may hold the operator's own files too."""
    stale = set(folder.glob(f"conda/*/*{remote.PARTIAL}"))
    if old:
        stale |= {
            folder / path for path in {item.path for item in old.items} - {item.path for item in new.items}
        }
        if old.target.platform != new.target.platform and old.target.platform in PLATFORMS.values():
            stale.add(folder / "conda" / old.target.platform / "repodata.json")
    for file in stale:
        file.unlink(missing_ok=True)


def _earlier(folder: Path) -> Manifest | None:
    if folder.exists() and not folder.is_dir():
        raise KbError("bad_usage", f"{folder} is a file. Name a folder, which need not exist yet.")
    with suppress(FileNotFoundError, ValidationError):
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    return None


def _target(platform: str | None, glibc: str | None, earlier: Target | None) -> Target:
    machine = this_machine()
    platform = platform or (earlier or machine).platform
    if platform not in PLATFORMS.values():
        raise KbError("bad_usage", f"Give the server's --platform: {', '.join(PLATFORMS.values())}.")
    if platform.startswith("linux"):
        own = machine.glibc if platform == machine.platform else None
        glibc = glibc or (earlier and earlier.glibc) or min(_OLD_GLIBC, own or _OLD_GLIBC, key=numbers)
    elif glibc:
        raise KbError("bad_usage", "--glibc is for Linux. Leave it out, or add --platform linux-64.")
    try:
        return Target(platform=platform, glibc=glibc or None)
    except ValidationError:
        raise KbError(
            "bad_usage", "--glibc takes what `ldd --version` shows on the server, as in 2.28."
        ) from None


def _local_model(embedder: str) -> str:
    spec = Spec.parse(embedder)
    if spec.kind != LOCAL or not local_files.is_hub_name(spec.model):
        raise KbError(
            "bad_usage",
            "--embedder takes a model on the hub, as in local:OWNER/NAME. The pretrained one always comes.",
        )
    return spec.model


def _describe(manifest: Manifest, folder: Path) -> None:
    indexes = conda.write_indexes(manifest.items, folder, manifest.target.platform)
    draft = folder / f"{MANIFEST}{remote.PARTIAL}"
    draft.write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    draft.replace(folder / MANIFEST)
    sums = {item.path: item.sha256 for item in manifest.items}
    sums |= {file.relative_to(folder).as_posix(): sha256_of(file) for file in (*indexes, folder / MANIFEST)}
    (folder / CHECKSUMS).write_text("".join(f"{sums[path]}  {path}\n" for path in sums), encoding="utf-8")
