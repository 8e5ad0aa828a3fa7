"""The text that is searched, and its chunks. One vector for a long thread would blur all its subjects."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.verdict import MARKER

CHUNK_CHARACTERS = 1000
FORM = f"trecho{CHUNK_CHARACTERS}"
_TITLE_CHARACTERS = 200
_GAPS = re.compile(r"[ \t]{2,}")
_BREAKS = ("\n", ". ", " ")


def without_markers(text: str) -> str:
    """Markers stand in most tickets, so they would only bring unrelated ones together."""
    return _GAPS.sub(" ", MARKER.sub(" ", text)).strip()


def chunks(title: str, text: str) -> list[str]:
    """The bodies of a ticket's chunks. They are cut from the start, so a new message changes only the last."""
    return list(pieces(text, CHUNK_CHARACTERS - len(title[:_TITLE_CHARACTERS]) - 1)) or [""]


def as_embedded(title: str, chunk: str) -> str:
    return without_markers(f"{title[:_TITLE_CHARACTERS]}\n{chunk}")


def pieces(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` characters, cut at a line, else a sentence, else a word."""
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            cuts = (text.rfind(mark, start + size // 2, end) + len(mark) for mark in _BREAKS)
            end = next((cut for cut in cuts if cut > start + size // 2), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
