"""The one port behind which every embedder stands."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Passage(NamedTuple):
    """A cleaned text, markers and all, and the ticket that it comes from."""

    text: str
    ticket: int | None = None


class Purpose(StrEnum):
    INDEX = "index"
    QUESTION = "question"
    EVALUATION = "evaluation"
    CHECK = "check"
    WEBHOOK = "webhook"
    CONVERSATION = "conversation"
    NEW_CASE = "new_case"
    INVESTIGATION = "investigation"
    CARD = "card"
    DRAFT = "draft"
    JUDGE = "judge"
    AUDIT = "audit"


class Embedder(Protocol):
    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        """A vector of length one, or zero, for each passage; None for one that the gate kept from leaving."""
        ...


def unit_rows(vectors: Vectors) -> Vectors:
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return units
