"""What every embedder offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kb_assets.outbound.passage import Passage, Purpose

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        """Give each passage a vector of length one or zero, or None if the gate kept it from leaving."""
        ...


def unit_rows(vectors: Vectors) -> Vectors:
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return units
