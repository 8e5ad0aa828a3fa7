"""The check of where PostgreSQL and the models come from."""

import os

from kb_assets.db import builds
from kb_assets.db.database import Database
from kb_assets.db.packages import cache_folder
from kb_assets.db.supply.folder import offline_folder
from kb_assets.errors import KbError
from kb_assets.settings import Settings


def review(database: Database, before_load: bool) -> tuple[str, list[str]]:
    """A load only warns, and reads no hash: it must still withdraw tickets while a share is not mounted."""
    try:
        origin, warnings = _origin(database.settings, reads_files=not before_load), []
    except KbError as error:
        if not before_load:
            raise
        origin, warnings = "", [str(error)]
    server = database.server
    if server and server.is_running and not warnings:
        running, newest = server.last_build(), builds.current(server.major)
        if running != newest:
            warnings.append(
                f"The server runs from another build than the cache's {newest}. Run `kb db update`."
            )
    return f"{origin}; the cache is {cache_folder()}", warnings


def _origin(settings: Settings, reads_files: bool) -> str:
    if folder := offline_folder():
        manifest = folder.manifest()
        for item in manifest.items if reads_files else ():
            folder.verified(item)
        return f"from the folder of KB_OFFLINE_DIR, whose {len(manifest.items)} files are whole, and never the network"
    channel = "the mirror of KB_CONDA_URL" if os.environ.get("KB_CONDA_URL") else "conda-forge"
    hub = "the mirror of HF_ENDPOINT" if os.environ.get("HF_ENDPOINT") else "the Hugging Face hub"
    hub = "KB_PRETRAINED_DIR" if settings.pretrained_dir else hub
    proxy = ", through HTTPS_PROXY" if os.environ.get("HTTPS_PROXY") or os.environ.get("https_proxy") else ""
    return f"PostgreSQL and spaCy's model from {channel}, the embedder from {hub}{proxy}"
