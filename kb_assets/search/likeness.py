"""How alike texts are letter by letter, which forgives typing errors and endings that a stemmer misses."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kb_assets.cleaning.folding import fold

_RUN = 4
_NOT_A_WORD = re.compile(r"[\W_]+")
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


def spelled(text: str) -> bytes:
    folded = fold(text)
    if folded.isascii():  # Nearly always; a search spells hundreds of texts, and this is ten times quicker.
        return b" ".join([b"", *folded.encode().translate(_ONLY_WORDS).split(), b""])
    return _NOT_A_WORD.sub(" ", f" {folded} ").encode()


def shared_grams(question: bytes, texts: Sequence[bytes]) -> NDArray[np.float64]:
    """For each text, the runs of four letters that it shares with the question, rarer ones counting more."""
    if len(question) < _RUN:
        return np.zeros(len(texts))
    wanted = np.unique(_grams([question]))
    grams = _grams(texts)
    places = np.searchsorted(wanted, grams).clip(max=len(wanted) - 1)
    rows, columns = np.nonzero(np.take(wanted, places) == grams)
    shared = np.zeros((len(texts), len(wanted)))
    shared[rows, places[rows, columns]] = 1
    rarity = np.log1p(len(texts) / np.maximum(shared.sum(axis=0), 1)) / np.log1p(len(texts))
    likeness: NDArray[np.float64] = (
        shared @ rarity**2 / np.sqrt([len(wanted) * max(len(t), _RUN) for t in texts])
    )
    return likeness


def _grams(texts: Sequence[bytes]) -> NDArray[np.unsignedinteger]:
    """A row for each text, with every run of four bytes read as one integer."""
    width = max(_RUN, *map(len, texts))
    padded = b"".join(text.ljust(width, b"\0") for text in texts)
    return np.ndarray((len(texts), width - _RUN + 1), "<u4", padded, strides=(width, 1)).copy()


def gram_set(text: str) -> frozenset[bytes]:
    letters = spelled(text)
    return frozenset(letters[start : start + _RUN] for start in range(len(letters) - _RUN + 1))


def overlap(one: frozenset[bytes], other: frozenset[bytes]) -> float:
    return float(len(one & other) / max(1, len(one) * len(other)) ** 0.5)
