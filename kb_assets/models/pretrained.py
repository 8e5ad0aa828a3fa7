"""The pretrained embedder: a small multilingual encoder that runs on this machine's processor.

It gives one vector a ticket. A vector for each chunk, or centred vectors, ranked no better.
"""

from collections.abc import Sequence
from pathlib import Path

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.encoder.files import REVISION
from kb_assets.encoder.model import Encoder
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.models.spec import SUMMARY_COMPLAINT, SUMMARY_SOLVED
from kb_assets.outbound.passage import Passage, Purpose

IDENTITY = f"{REVISION} {SUMMARY_COMPLAINT} {SUMMARY_SOLVED}"  # What a ticket's vector depends on.


class PretrainedEmbedder:
    def __init__(self, source: Path | None) -> None:
        self._encoder = Encoder(source)

    def embed(self, passages: Sequence[Passage], purpose: Purpose) -> list[Vectors | None]:
        return [unit_rows(self._encoder.states(without_markers(passage.text))[0]) for passage in passages]
