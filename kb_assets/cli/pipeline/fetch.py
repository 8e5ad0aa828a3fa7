"""`kb fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import say, show_table


def fetch(
    folder: Annotated[Path, typer.Argument(help="The folder to fill. An earlier one is resumed or updated.")],
    platform: Annotated[
        str | None,
        typer.Option(help="linux-64, linux-aarch64, osx-64 or osx-arm64; at first, this machine's."),
    ] = None,
    glibc: Annotated[str | None, typer.Option(help="The server's glibc, if it is older than 2.28.")] = None,
    embedder: Annotated[list[str] | None, typer.Option(help="Also this local:OWNER/NAME model.")] = None,
) -> None:
    """Download PostgreSQL and the models, for a server with no internet.

    It needs no base. Run it again to resume a cut download, mend a damaged file or take newer builds. The
    folder remembers its options, and files of your own in it are left alone. Each release needs its own
    folder. Real builds are tested only for linux-64.

    kb-manifest.json lists each file's version, licence, size and SHA-256. To check a copy, run `sha256sum
    --check kb-manifest.sha256` in it.
    """
    from kb_assets.db.supply.manifest import MANIFEST
    from kb_assets.pipeline.fetch import fetch
    from kb_assets.settings import read_settings

    read_settings()  # For the mirrors and the proxy in .env.
    manifest = fetch(
        folder, platform, glibc, embedder or (), lambda part: say(f"Fetching {part}.", stderr=True)
    )
    rows = []
    for items in manifest.parts.values():
        named = [item for item in items if item.name in ("postgresql", "pgvector")]
        libraries = [item for item in items if named and item not in named]
        for group in [[item] for item in named] or [items]:
            first = group[0]
            rows.append(
                (
                    first.name.rpartition("/")[2],
                    first.version[:8],
                    first.licence,
                    _size(sum(item.size for item in group)),
                )
            )
        if libraries:
            size = _size(sum(item.size for item in libraries))
            rows.append((f"{len(libraries)} libraries that they need", "", "see the manifest", size))
    show_table(
        f"For kb-assets {manifest.release} on {manifest.target}", ("What", "Version", "Licence", "Size"), rows
    )
    total = _size(sum(item.size for item in manifest.items))
    say(f"{folder / MANIFEST} lists its {len(manifest.items)} files, {total} in all.")
    say("Copy the folder to the server, and set KB_OFFLINE_DIR to it there.")


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
