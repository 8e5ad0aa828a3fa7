"""Runs the pretrained encoder on this machine's processor."""

import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb_assets.encoder.files import fetch_model

_TOKENS = 192
_CHARACTERS = 8 * _TOKENS  # The tokenizer reads all that it is given before it cuts.
_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
_LOADING = threading.Lock()


def _choose_kernels() -> None:
    """CTranslate2 uses its AVX-512 kernels only when asked to, and they save a quarter of the time."""
    with suppress(OSError):
        if _AVX512.issubset(Path("/proc/cpuinfo").read_text().split()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


@cache
def _load(source: Path | None) -> tuple[Any, Any]:
    _choose_kernels()
    import ctranslate2
    from tokenizers import Tokenizer

    folder = fetch_model(source)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_TOKENS)
    # A load and a server already keep a core busy with each range or request.
    return tokenizer, ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=2, intra_threads=1)


class Encoder:
    def __init__(self, source: Path | None) -> None:
        with _LOADING:
            self._tokenizer, self._encoder = _load(source)

    def states(self, text: str) -> NDArray[np.float32]:
        """Give a row for each token; the first stands for the whole text.

        A text is read alone: padding would make its rows depend on its neighbours, and is no quicker.
        """
        tokens = self._tokenizer.encode(text[:_CHARACTERS]).ids
        rows: NDArray[np.float32] = np.array(self._encoder.forward_batch([tokens]).last_hidden_state)[0]
        return rows
