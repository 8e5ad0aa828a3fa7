"""Groups texts that tell of one thing, by average linkage.

Two groups join only if their members are alike on the whole, so a chain of near neighbours makes no giant group.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kb_assets.models.protocol import Vectors, unit_rows

Groups = list[list[int]]

# Cosines between centred vectors. A looser group must also stand apart from its nearest, which asks more where
# a history is crowded with related problems.
_ALIKE, _LOOSELY_ALIKE, _APART = 0.5, 0.35, 0.15
_TWINS = 0.85
_CELL = 2000
_ROUNDS = 3
_REFINEMENTS = 4


def centre_of(sample: Vectors) -> Vectors:
    """Give what an embedder puts in every text of a history. Without it, unrelated texts have a cosine of zero.

    Near twins count as one text, so that a flood of one problem is not taken for the background.
    """
    weights = 1 / (sample @ sample.T >= _TWINS).sum(axis=1).clip(min=1)
    return np.asarray(weights @ sample / (weights.sum() + 1), np.float32)


def linked(likeness: Vectors, alike: float = _ALIKE, loosely_alike: float = _LOOSELY_ALIKE) -> Groups:
    """Group the rows of a square table of likenesses, which run up to one."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    size = len(likeness)
    if size < 2:
        return [[0]] * size
    tree = linkage(squareform((1 - likeness).clip(min=0), checks=False), "average")
    halves, closeness = tree[:, :2].astype(int).tolist(), (1 - tree[:, 2]).tolist()
    groups: Groups = []
    pending: list[tuple[int, float, list[int] | None]] = [(2 * size - 2, 1, None)]
    while pending:
        node, to_nearest, group = pending.pop()
        within = closeness[node - size] if node >= size else alike
        if group is None and (within >= alike or within >= max(loosely_alike, to_nearest + _APART)):
            groups.append(group := [])
        if node >= size:
            pending += [(half, within, group) for half in halves[node - size]]
        elif group is not None:
            group.append(node)
    return sorted(map(sorted, groups))


def grouped(vectors: Vectors, cell: int = _CELL) -> Groups:
    """Group centred vectors of length one, in time that grows as n log n.

    Only the members of one cell are compared. The next round cuts the cells elsewhere, and so joins what a border
    had parted: the product of two groups' means is the mean cosine between their members.
    """
    groups: Groups = [[row] for row in range(len(vectors))]
    means = vectors
    for seed in range(_ROUNDS):
        cells = list(_cells(means, cell, np.random.default_rng(seed)))
        groups = sorted(
            sorted(row for place in places[joined] for row in groups[place])
            for places in cells
            for joined in linked(means[places] @ means[places].T)
        )
        if len(cells) == 1:
            break
        means = np.array([vectors[group].mean(axis=0) for group in groups])
    return groups


def _cells(vectors: Vectors, most: int, draw: np.random.Generator) -> Iterator[NDArray[np.intp]]:
    """Cut the rows in two by 2-means, again and again, until each part is small enough."""
    pending = [np.arange(len(vectors))]
    while pending:
        if len(places := pending.pop()) <= most:
            yield places
            continue
        sample = vectors[draw.choice(places, most, replace=False)]
        side = np.arange(most) % 2 == 0
        for _ in range(_REFINEMENTS):
            across = unit_rows(sample[side].sum(axis=0)) - unit_rows(sample[~side].sum(axis=0))
            side = sample @ across > 0
        heights = vectors[places] @ across
        # Neither part may be tiny, or a history of identical tickets would never be cut.
        cut = np.clip((heights <= 0).sum(), len(places) // 4, len(places) - len(places) // 4)
        pending += map(np.sort, np.split(places[heights.argsort(kind="stable")], [cut]))
