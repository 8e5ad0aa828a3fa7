"""Embeddings from any OpenAI-compatible API, through the gate and within the limits that it turns out to have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from more_itertools import constrained_batches

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.errors import KbError
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.models.spec import Spec
from kb_assets.outbound.gate import Gate, Send
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.rejections import About, Rejected
from kb_assets.outbound.routes import Route, Usage

# OpenAI's limits are in tokens. A token is at least a byte, so counting bytes meets them with any tokenizer.
_INPUT_BYTES = 8192
_REQUEST_BYTES = 300_000
_REQUEST_INPUTS = 2048


@dataclass(frozen=True)
class _Limits:
    inputs: int = _REQUEST_INPUTS
    takes_dimensions: bool = True


_limits: dict[tuple[str, Spec], _Limits] = {}  # What this process has learnt, by address and embedder.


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
        sent = (self.gate.embed(route, purpose, batch, self._in_pieces, _as_sent) for batch in batches)
        return [vector for vectors in sent for vector in vectors]

    def _in_pieces(self, send: Send, texts: list[str]) -> list[Vectors]:
        """Embed texts that the gate has recorded, in as few requests as the server takes."""
        limits = _limits.get((self.destination, self.spec), _Limits())
        vectors: list[Vectors] = []
        while piece := texts[len(vectors) : len(vectors) + limits.inputs]:
            most = Usage(sum(len(text.encode()) for text in piece), 0)
            try:
                rows, _ = send(most, partial(self._request, piece, limits.takes_dimensions))
            except Rejected as rejected:
                limits = self._narrowed(limits, rejected, piece)
            else:
                vectors += self._fitted(rows)
        # Only now is it known that the limits were the cause, and not one of the texts.
        _limits[self.destination, self.spec] = limits
        return vectors

    def _narrowed(self, limits: _Limits, rejected: Rejected, piece: list[str]) -> _Limits:
        if self.spec.dimensions and limits.takes_dimensions and About.DIMENSIONS in rejected.about:
            return replace(limits, takes_dimensions=False)
        if len(piece) > 1:
            stated = rejected.batch_limit
            return replace(limits, inputs=stated if stated and stated < len(piece) else len(piece) // 2)
        raise KbError(
            rejected.code,
            f"The API at {self.destination} refused a single text of {len(piece[0]):,} characters "
            f"(HTTP {rejected.status}). If that is too long for the model, have the server truncate, or add "
            "a smaller ,chunk=N to the embedder's name. Otherwise check the model's name.",
        )

    def _request(self, texts: list[str], takes_dimensions: bool, client: Any) -> tuple[Vectors, Usage | None]:
        cut = {"dimensions": self.spec.dimensions} if self.spec.dimensions and takes_dimensions else {}
        reply = client.embeddings.create(model=self.spec.model, input=texts, **cut)
        rows = np.array([row.embedding for row in sorted(reply.data, key=lambda row: row.index)], np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not np.isfinite(rows).all():
            raise ValueError("unusable vectors")
        billed = reply.usage and reply.usage.total_tokens
        return rows, None if billed is None else Usage(billed, 0)

    def _fitted(self, rows: Vectors) -> list[Vectors]:
        # Where a server ignores or refuses `dimensions`, cutting here gives the vector that it would have.
        vectors, wanted = rows[:, : self.spec.dimensions], self.dimensions or self.spec.dimensions
        if wanted and vectors.shape[1] != wanted:
            raise KbError(
                "api_failed",
                f"The API at {self.destination} gives vectors of {rows.shape[1]} dimensions, and {self.spec} "
                f"needs {wanted}. Check which model it serves, or choose an embedder of that size.",
            )
        return list(unit_rows(vectors))
