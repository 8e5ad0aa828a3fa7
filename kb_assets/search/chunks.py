"""Chunks of a ticket's text. One vector for a long thread would blur all its subjects."""

from collections.abc import Iterator

from kb_assets.models.spec import SUMMARY, SUMMARY_COMPLAINT, SUMMARY_SOLVED, WHOLE, chunk_characters

_TITLE_CHARACTERS = 200
_BREAKS = ("\n", ". ", " ")


def chunks(title: str, text: str, form: str) -> list[str]:
    """Cut a ticket's text into chunks. They are cut from the start, so a new message changes only the last."""
    texts = pieces(text, chunk_characters(form) - len(title[:_TITLE_CHARACTERS]) - 1)
    return ([next(texts, "")] if form == WHOLE else list(texts)) or [""]


def summary(complaint: str, solution: str | None) -> str:
    """Give the one chunk of the form `SUMMARY`. A long complaint leaves room for the start of its solution."""
    if not solution:
        return complaint[: chunk_characters(SUMMARY)]
    return f"{next(pieces(complaint, SUMMARY_COMPLAINT), '')}\n{solution}"[:SUMMARY_SOLVED]


def led_by_title(title: str, chunk: str) -> str:
    return f"{title[:_TITLE_CHARACTERS]}\n{chunk}"


def pieces(text: str, size: int) -> Iterator[str]:
    """Cut a text into pieces of at most `size` characters, at a line, else a sentence, else a word."""
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            cuts = (text.rfind(mark, start + size // 2, end) + len(mark) for mark in _BREAKS)
            end = next((cut for cut in cuts if cut > start + size // 2), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
