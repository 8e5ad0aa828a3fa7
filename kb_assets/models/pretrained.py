"""The pretrained embedder: a small multilingual encoder that runs on this machine's processor."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.models.pretrained_files import fetch_model
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.outbound.passage import Passage, Purpose

_TOKENS = 192
_CHARACTERS = 8 * _TOKENS  # The tokenizer reads all that it is given before it cuts.
_LOADING = threading.Lock()


@cache
def _load(source: Path | None) -> tuple[Any, Any]:
    from ctranslate2 import Encoder
    from tokenizers import Tokenizer

    folder = fetch_model(source)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_TOKENS)
    # A load and a server already keep a core busy with each range or request.
    return tokenizer, Encoder(str(folder), compute_type="int8", inter_threads=2, intra_threads=1)


class PretrainedEmbedder:
    def __init__(self, source: Path | None) -> None:
        with _LOADING:
            self._tokenizer, self._encoder = _load(source)

    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        return [self._vector(without_markers(passage.text)[:_CHARACTERS]) for passage in passages]

    def _vector(self, text: str) -> Vectors:
        """Embed one text alone: padding would make its vector depend on its neighbours, and is no quicker."""
        states = self._encoder.forward_batch([self._tokenizer.encode(text).ids]).last_hidden_state
        return unit_rows(np.array(states)[0, 0])
