"""A text as every detector reads it, and what a detector answers."""

import re
from typing import NamedTuple

from kb_assets.cleaning.audit.vocabulary import FILLERS
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER

WORD = re.compile(r"[a-z]+")
# This stands where a marker stood, so that "[CPF]" is not read as a label and nothing reaches across it.
MASKED = "\0"
_LABEL_REACH = 48
_ONLY_LETTERS = bytes(byte if "a" <= chr(byte) <= "z" else ord(" ") for byte in range(256))
# This reads backwards. It stops at a table's row above, whose last cell is no label for this row's first.
_LAST_CLAUSE = re.compile(rf"(?:[^{MASKED}\d;!?\n]++|\n(?![^\n]*\|))*")


class Hit(NamedTuple):
    detector: str
    start: int
    end: int


class Passage:
    """`text` and `folded` keep the original's offsets; `words` lets a detector skip most texts unread."""

    __slots__ = ("folded", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = MARKER.sub(lambda marker: MASKED * len(marker[0]), text)
        self.folded = fold(self.text)
        self.words = set(self.folded.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split())

    def labels_before(self, position: int) -> list[str]:
        """Give the two nearest words that could say what the value at `position` is, nearest first."""
        backwards = _LAST_CLAUSE.findall(self.folded[max(0, position - _LABEL_REACH) : position][::-1])[0]
        return [*(word for word in reversed(WORD.findall(backwards[::-1])) if word not in FILLERS), "", ""][
            :2
        ]
