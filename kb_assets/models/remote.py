"""Embeddings from any OpenAI-compatible API, through the gate and within OpenAI's limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from more_itertools import constrained_batches

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.models.spec import Spec
from kb_assets.outbound.gate import Gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Route, Usage

# The limits are in tokens. A token is at least a byte, so counting bytes meets them with any tokenizer.
_INPUT_BYTES = 8192
_REQUEST_BYTES = 300_000
_REQUEST_INPUTS = 2048


def _as_sent(text: str) -> str:
    # An empty input is an error there.
    return without_markers(text).encode()[:_INPUT_BYTES].decode(errors="ignore") or "-"


@dataclass(frozen=True)
class RemoteEmbedder:
    gate: Gate
    spec: Spec
    destination: str
    dimensions: int | None = None  # Of the stored vectors, once there are any.

    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        settings = self.gate.settings
        route = Route("embedder", self.destination, settings.api_key, self.spec.model, settings.api_price, 0)
        batches = constrained_batches(
            passages, _REQUEST_BYTES, _REQUEST_INPUTS, lambda passage: len(_as_sent(passage.text).encode())
        )
        sent = (self.gate.embed(route, purpose, batch, self._request, _as_sent) for batch in batches)
        return [vector for vectors in sent for vector in vectors]

    def _request(self, client: Any, texts: list[str]) -> tuple[list[Vectors], Usage | None]:
        # Older models refuse the parameter, so it goes only when asked for.
        cut = {"dimensions": self.spec.dimensions} if self.spec.dimensions else {}
        reply = client.embeddings.create(model=self.spec.model, input=texts, **cut)
        rows = sorted(reply.data, key=lambda row: row.index)
        # Some servers ignore `dimensions`; cutting here gives the same vector.
        vectors = np.array([row.embedding[: self.spec.dimensions] for row in rows], np.float32)
        if vectors.shape[1] != (self.dimensions or vectors.shape[1]) or not np.isfinite(vectors).all():
            raise ValueError("unusable vectors")
        billed = reply.usage and reply.usage.total_tokens
        return list(unit_rows(vectors)), None if billed is None else Usage(billed, 0)
