"""Fits the history model: a truncated SVD, then training so that one part of a ticket finds another."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kb_assets.models.history import DIMENSIONS, HistoryModel, count_terms
from kb_assets.models.protocol import Vectors, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_TERMS = 60_000
_BATCH = 1024
# On the answer key, more training, a lower softmax scale and a start scale of one each find fewer cited tickets.
_STEPS = 300
_PASSES = 12
_SOFTMAX_SCALE = 20.0
_LEARNING_RATE = 0.01
_START_SCALE = 10.0  # Large enough that training adjusts the SVD rather than overwriting it.

Offsets = NDArray[np.int64]


def fit(tickets: Iterable[Sequence[str]]) -> HistoryModel:
    """`tickets` gives each ticket as its parts. The same tickets always give the same model."""
    from scipy.sparse import csr_array

    terms, counted, starts = _count(tickets)
    if not len(terms):
        return HistoryModel.of([], np.zeros((0, DIMENSIONS)))
    counts = csr_array(counted, shape=(starts[-1], len(terms)))
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    by_ticket = csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners))))) @ counts
    frequency = np.bincount(by_ticket.indices, minlength=len(terms))
    kept = np.sort(np.argsort(-frequency, kind="stable")[:MAX_TERMS])
    idf = (1 + np.log((1 + by_ticket.shape[0]) / (1 + frequency[kept]))).astype(np.float32)

    random = np.random.default_rng(0)
    table = _leading_directions(_tf_idf(by_ticket[:, kept], idf), random)
    _train(table, _tf_idf(counts[:, kept], idf), starts, random)
    return HistoryModel.of(terms[kept].tolist(), table * idf[:, None])


def _count(tickets: Iterable[Sequence[str]]) -> tuple[Offsets, tuple[object, ...], Offsets]:
    """Give the terms, the arrays of a sparse matrix with a row of counts a part, and each ticket's first row."""
    column_of: defaultdict[int, int] = defaultdict(count().__next__)
    columns, counts, part_ends, starts = array("i"), array("f"), array("i", [0]), [0]
    for parts in tickets:
        for counted in filter(None, map(count_terms, parts)):
            columns.extend(map(column_of.__getitem__, counted))
            counts.extend(counted.values())
            part_ends.append(len(columns))
        starts.append(len(part_ends) - 1)
    matrix = tuple(map(np.asarray, (counts, columns, part_ends)))
    return np.fromiter(column_of, np.int64), matrix, np.asarray(starts)


def _tf_idf(counts: csr_array, idf: Vectors) -> csr_array:
    weights = counts.copy()
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def _leading_directions(tickets: csr_array, random: np.random.Generator) -> Vectors:
    """Find the leading directions by randomised SVD (Halko, Martinsson and Tropp, 2011), with two iterations."""
    sketch = tickets @ random.standard_normal((tickets.shape[1], DIMENSIONS + 16), np.float32)
    for _ in range(2):
        sketch = tickets @ (tickets.T @ np.linalg.qr(sketch)[0])
    directions, strengths, _ = np.linalg.svd(tickets.T @ np.linalg.qr(sketch)[0], full_matrices=False)
    # A small history spans fewer directions than asked for; the rest would be noise.
    directions = directions[:, strengths > 1e-4 * strengths[0]][:, :DIMENSIONS]
    table = np.zeros((tickets.shape[1], DIMENSIONS), np.float32)
    table[:, : directions.shape[1]] = directions * _START_SCALE
    return table


def _train(table: Vectors, parts: csr_array, starts: Offsets, random: np.random.Generator) -> None:
    """Train by in-batch softmax, with Adam (Kingma and Ba, 2015) on just the rows that a batch touches."""
    sizes = np.diff(starts)
    teachers = np.flatnonzero(sizes > 1)
    batch = min(_BATCH, len(teachers))
    if batch < 2:
        return
    mean, variance = np.zeros_like(table), np.zeros_like(table)
    for step in range(1, min(_STEPS, _PASSES * len(teachers) // batch) + 1):
        chosen = random.choice(teachers, batch, replace=False)
        one = random.integers(sizes[chosen])
        other = (one + random.integers(1, sizes[chosen])) % sizes[chosen]
        texts = parts[np.concatenate([starts[chosen] + one, starts[chosen] + other])]
        touched = np.unique(texts.indices)
        gradient = loss_gradient(texts[:, touched], table[touched])
        mean[touched] = first = 0.9 * mean[touched] + 0.1 * gradient
        variance[touched] = second = 0.999 * variance[touched] + 0.001 * gradient**2
        rate = _LEARNING_RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        table[touched] -= rate * first / (np.sqrt(second) + 1e-9)


def loss_gradient(texts: csr_array, table: Vectors) -> Vectors:
    """The gradient of the cross-entropy with which each text of the first half picks its twin in the second."""
    raw = texts @ table
    vectors = unit_rows(raw)
    left, right = np.split(vectors, 2)
    errors = np.exp(_SOFTMAX_SCALE * (left @ right.T - 1))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.diag_indices(len(left))] -= 1
    pull = np.concatenate([errors @ right, errors.T @ left]) * (_SOFTMAX_SCALE / len(left))
    along = vectors * (pull * vectors).sum(axis=1, keepdims=True)
    lengths = np.maximum(np.linalg.norm(raw, axis=1, keepdims=True), 1e-6)
    return np.asarray(texts.T @ ((pull - along) / lengths))
