"""How alike texts are letter by letter, which forgives typing errors and endings that a stemmer misses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kb_assets.cleaning.engine.folding import ONLY_WORDS, fold

Grams = frozenset[int]

_RUN = 4
_HASH_BITS = 16
_RUNS_A_PRODUCT = 96
_ASCII = bytes(range(128))
_END = "\0"
# For `bytes.translate` on UTF-8: of ASCII, it keeps only letters, digits and the mark of a text's end.
_WORD_BYTES = _END.encode() + ONLY_WORDS[1:128] + bytes(range(128, 256))


def spelled(text: str) -> bytes:
    """Give a text's folded words, each between single spaces."""
    return b" ".join([b"", *_word_bytes(text.replace(_END, " ")).split(), b""])


def _word_bytes(text: str) -> bytes:
    folded = fold(text)
    if not folded.isascii():
        # Few characters are left beyond ASCII, and this finds them far more quickly than a pattern does.
        for character in set(folded.encode(errors="replace").translate(None, _ASCII).decode()):
            if not character.isalnum():
                folded = folded.replace(character, " ")
    return folded.encode(errors="replace").translate(_WORD_BYTES)


class _Runs:
    """Every run of four letters of some texts, which are spelled in one pass: a search has hundreds."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = "".join([f" {text.replace(_END, ' ')} {_END}" for text in texts]) + _END * (_RUN - 1)
        letters = np.frombuffer(_word_bytes(joined), np.uint8)
        is_space = letters == ord(" ")
        letters = letters[np.append(True, ~(is_space[1:] & is_space[:-1]))]
        self.grams = _grams(letters.tobytes())  # Those that reach beyond a text's end hold its mark.
        self.lengths = np.diff(np.flatnonzero(letters == 0)[: len(texts)], prepend=-1) - 1
        self.rows = np.repeat(np.arange(len(texts), dtype=np.uint32), self.lengths + 1)


def shared_grams(question: str, texts: Sequence[str]) -> NDArray[np.float64]:
    """Score each text by the runs of four letters that it shares with the question; rarer ones count more."""
    wanted = np.array(sorted(gram_set(question)), np.uint32)
    if not len(wanted):
        return np.zeros(len(texts))
    runs = _Runs(texts)
    # A small table of hashes places most runs at a tenth of the cost of searching for each.
    table = np.full(1 << _HASH_BITS, -1, np.int32)
    table[_hashes(wanted)] = np.arange(len(wanted))
    places = table.take(_hashes(runs.grams))
    likely = np.flatnonzero(places >= 0)
    grams, places = runs.grams[likely], places[likely]
    clashes = wanted[places] != grams
    places[clashes] = np.searchsorted(wanted, grams[clashes]).clip(max=len(wanted) - 1)
    is_wanted = wanted[places] == grams
    shared = np.zeros((len(texts), len(wanted)), bool)
    shared[runs.rows[likely[is_wanted]], places[is_wanted]] = True
    rarity = np.log1p(len(texts) / np.maximum(shared.sum(axis=0), 1)) / np.log1p(len(texts))
    likeness: NDArray[np.float64] = np.vecdot(shared, rarity**2) / np.sqrt(
        len(wanted) * np.maximum(runs.lengths, _RUN)
    )
    return likeness


def likeness_table(texts: Sequence[str]) -> NDArray[np.float64]:
    """Give the cosine between each two texts, by their runs of four letters.

    A run counts the less, the more of the texts hold it, so that stock phrases do not make two alike.
    """
    runs = _Runs(texts)
    is_whole = np.arange(len(runs.rows)) + _RUN < np.cumsum(runs.lengths + 1)[runs.rows]
    pairs = np.sort((runs.grams.astype(np.int64) << 32 | runs.rows)[is_whole])
    pairs = pairs[np.diff(pairs, prepend=0) != 0]
    rows, columns = pairs & 0xFFFFFFFF, np.cumsum(np.diff(pairs >> 32, prepend=0) != 0) - 1
    weights = rarity_weights(rows, columns, len(texts))
    # Most runs stand in one text, and add nothing to a cosine with another.
    is_shared = np.bincount(columns) > 1
    kept = is_shared[columns]
    table = np.zeros((is_shared.sum(), len(texts)), np.float32)
    table[np.cumsum(is_shared)[columns[kept]] - 1, rows[kept]] = weights[kept]
    # One large product would wake BLAS's threads, which takes far longer than these on a busy machine.
    parts = (table[start : start + _RUNS_A_PRODUCT] for start in range(0, len(table), _RUNS_A_PRODUCT))
    return sum((part.T @ part for part in parts), np.zeros((len(texts), len(texts))))


def rarity_weights(rows: NDArray[np.intp], columns: NDArray[np.intp], texts: int) -> NDArray[np.float64]:
    """Weigh each term that a text holds by how few texts hold it, so that each text's row has length one."""
    weights = np.log1p(texts / np.bincount(columns)[columns])
    return np.asarray(weights / np.sqrt(np.bincount(rows, weights**2))[rows])


def _hashes(grams: NDArray[np.unsignedinteger]) -> NDArray[np.unsignedinteger]:
    """Hash each run by Knuth's multiplicative method."""
    return (grams * np.uint32(2654435761)) >> np.uint32(32 - _HASH_BITS)


def _grams(letters: bytes) -> NDArray[np.uint32]:
    """Give every run of four bytes, read as one integer."""
    return np.ndarray(max(0, len(letters) - _RUN + 1), "<u4", letters, strides=1).copy()


def gram_set(text: str) -> Grams:
    return frozenset(_grams(spelled(text)).tolist())


def overlap(one: Grams, other: Grams) -> float:
    return float(len(one & other) / max(1, len(one) * len(other)) ** 0.5)
