"""Embeddings from a sentence-transformers model on this machine, on a GPU if there is one."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.supply.folder import offline_folder
from kb_assets.errors import KbError
from kb_assets.models import local_files
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.outbound.passage import Passage, Purpose


def _locate(name: str) -> tuple[str, bool]:
    """Give what to load, and whether the hub may be asked for it."""
    from kb_assets.db.supply.remote import hub

    if Path(name).is_dir():
        return name, False
    if folder := offline_folder():
        return str(local_files.verified(name, folder)), False
    remote = hub()
    try:
        remote.reach(f"{name}/resolve/main/modules.json")
    except KbError as error:
        # The library would try each file for half a minute before it turned to its own cache.
        return name, error.code != "no_network"
    return name, True


@cache
def _load(name: str) -> tuple[Any, str]:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError:
        raise KbError(
            "missing_extra", "A local model needs an extra. Install the package with [local] after its path."
        ) from None
    logging.disable_progress_bar()
    place, asks_hub = _locate(name)
    try:
        model = SentenceTransformer(place, local_files_only=not asks_hub)
    except Exception as error:
        raise KbError(
            "model_unavailable",
            f"Could not load {name} ({type(error).__name__}). Check its name and the network. With no "
            f"internet, run `kb fetch FOLDER --embedder local:{name}` elsewhere and set KB_OFFLINE_DIR.",
        ) from None
    digest = hashlib.sha256()
    for weights in model.state_dict().values():
        digest.update(weights.detach().cpu().float().numpy().data)
    return model, digest.hexdigest()


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self._model, self.digest = _load(name)

    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        # Some models expect a question and a document to open with different prompts.
        encode = self._model.encode_document if purpose is Purpose.INDEX else self._model.encode_query
        texts = [without_markers(passage.text) for passage in passages]
        return list(unit_rows(np.asarray(encode(texts, show_progress_bar=False), np.float32)))
