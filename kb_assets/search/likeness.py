"""How alike texts are letter by letter, which forgives typing errors and endings that a stemmer misses."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kb_assets.cleaning.engine.folding import ONLY_WORDS, fold

Grams = frozenset[int]

_RUN = 4
_HASH_BITS = 16
_NOT_A_WORD = re.compile(r"[\W_]+")


def spelled(text: str) -> bytes:
    folded = fold(text)
    if folded.isascii():  # Nearly all are; a search spells hundreds of texts, and this is ten times quicker.
        return b" ".join([b"", *folded.encode().translate(ONLY_WORDS).split(), b""])
    return _NOT_A_WORD.sub(" ", f" {folded} ").encode()


def shared_grams(question: bytes, texts: Sequence[bytes]) -> NDArray[np.float64]:
    """Score each text by the runs of four letters that it shares with the question; rarer ones count more."""
    if len(question) < _RUN:
        return np.zeros(len(texts))
    wanted = np.unique(_grams([question]))
    grams = _grams(texts)
    # A small table of hashes rules most runs out at a tenth of the cost of searching for each.
    maybe = np.zeros(1 << _HASH_BITS, bool)
    maybe[_hashes(wanted)] = True
    rows, columns = np.nonzero(maybe[_hashes(grams)])
    likely = grams[rows, columns]
    places = np.searchsorted(wanted, likely).clip(max=len(wanted) - 1)
    is_wanted = wanted[places] == likely
    shared = np.zeros((len(texts), len(wanted)))
    shared[rows[is_wanted], places[is_wanted]] = 1
    rarity = np.log1p(len(texts) / np.maximum(shared.sum(axis=0), 1)) / np.log1p(len(texts))
    likeness: NDArray[np.float64] = (
        shared @ rarity**2 / np.sqrt([len(wanted) * max(len(t), _RUN) for t in texts])
    )
    return likeness


def likeness_table(texts: Sequence[str]) -> NDArray[np.float64]:
    """Give the cosine between each two texts, by their runs of four letters.

    A run counts the less, the more of the texts hold it, so that stock phrases do not make two alike.
    """
    runs = [np.unique(_grams([spelled(text)])[0]) if text else np.zeros(0, np.uint32) for text in texts]
    _, columns, held_by = np.unique(np.concatenate(runs), return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in runs])
    weights = rarity_weights(rows, columns, len(texts))
    # Most runs stand in one text, and add nothing to a cosine with another.
    is_shared = held_by[columns] > 1
    shared, columns = np.unique(columns[is_shared], return_inverse=True)
    table = np.zeros((len(texts), len(shared)), np.float32)
    table[rows[is_shared], columns] = weights[is_shared]
    # A matrix product would wake BLAS's threads, which takes far longer than this on a busy machine.
    return np.asarray(np.einsum("ik,jk->ij", table, table), float)


def rarity_weights(rows: NDArray[np.intp], columns: NDArray[np.intp], texts: int) -> NDArray[np.float64]:
    """Weigh each term that a text holds by how few texts hold it, so that each text's row has length one."""
    weights = np.log1p(texts / np.bincount(columns)[columns])
    return np.asarray(weights / np.sqrt(np.bincount(rows, weights**2))[rows])


def _hashes(grams: NDArray[np.unsignedinteger]) -> NDArray[np.unsignedinteger]:
    """Hash each run by Knuth's multiplicative method."""
    return (grams * np.uint32(2654435761)) >> np.uint32(32 - _HASH_BITS)


def _grams(texts: Sequence[bytes]) -> NDArray[np.unsignedinteger]:
    """Give a row for each text, with every run of four bytes read as one integer."""
    width = max(_RUN, *map(len, texts))
    padded = b"".join(text.ljust(width, b"\0") for text in texts)
    return np.ndarray((len(texts), width - _RUN + 1), "<u4", padded, strides=(width, 1)).copy()


def gram_set(text: str) -> Grams:
    letters = spelled(text)
    return frozenset(_grams([letters])[0].tolist() if len(letters) >= _RUN else ())


def overlap(one: Grams, other: Grams) -> float:
    return float(len(one & other) / max(1, len(one) * len(other)) ** 0.5)
