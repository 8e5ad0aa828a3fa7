"""The files of a `local:` embedder, in the folder that `kb fetch` fills."""

import re
from pathlib import Path

from kb_assets.db.supply.folder import OfflineFolder
from kb_assets.db.supply.manifest import MANIFEST, Item, sha256_of
from kb_assets.errors import KbError
from kb_assets.models.spec import LOCAL

# What sentence-transformers reads. A repository often holds the same weights in several other formats.
_READ = re.compile(
    r"(\d+_\w+/)?(\w[\w.-]*\.(json|txt|model|safetensors)|pytorch_model\.bin|README\.md|LICENSE)"
)


def is_hub_name(model: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model, re.ASCII))


def part_name(model: str) -> str:
    return f"{LOCAL}:{model}"


def download(model: str, folder: Path) -> list[Item]:
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.utils import disable_progress_bars, logging

    disable_progress_bars()
    logging.set_verbosity_error()
    place = folder / "embedders" / model
    try:
        about = HfApi().model_info(model)
        offered = {file.rfilename for file in about.siblings}
        twins = {
            name.replace("model.safetensors", "pytorch_model.bin")
            for name in offered
            if "safetensors" in name
        }
        names = sorted(filter(_READ.fullmatch, offered - {name for name in twins if name.endswith(".bin")}))
        snapshot_download(model, revision=about.sha, local_dir=place, allow_patterns=names)
    except Exception as error:
        raise KbError(
            "download_failed",
            f"Could not get {model} ({type(error).__name__}). Check its name, the network and HF_ENDPOINT.",
        ) from None
    return [
        Item(
            path=f"embedders/{model}/{name}",
            name=model,
            version=about.sha,
            licence=str((about.card_data or {}).get("license") or "not stated"),
            size=(place / name).stat().st_size,
            sha256=sha256_of(place / name),
        )
        for name in names
    ]


def verified(model: str, folder: OfflineFolder) -> Path:
    if not (items := folder.manifest().parts.get(part_name(model))):
        raise KbError(
            "model_unavailable",
            f"{folder.path / MANIFEST} does not list {model}. Run `kb fetch FOLDER --embedder {part_name(model)}` "
            "on a connected machine, and copy the folder again.",
        )
    for item in items:
        folder.verified(item)
    return folder.path / "embedders" / model
