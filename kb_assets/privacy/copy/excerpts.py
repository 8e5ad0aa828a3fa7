"""How much of a ticket or a conversation one person may be shown. When in doubt, a text is left out.

Every text is masked as the pipeline masks it. A marker gets its value back only if all of that value is the person's.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.lang.name_words import PARTICLES
from kb_assets.cleaning.suppression import TOKEN, Hit, Kind, Suppression, masked
from kb_assets.cleaning.threads.headers import MARKS, find_headers

# These tell namesakes apart. A login does not, since it is often the name run together.
CONTACTS = frozenset({Kind.CPF, Kind.EMAIL, Kind.PHONE})
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")

Finder = Callable[[str], list[Hit]]


class Piece(NamedTuple):
    label: str
    at: datetime | None
    text: str
    is_theirs: bool = False  # They surely wrote it.
    is_guarded: bool = False  # An internal note, an attachment, a correction, or part of a sensitive ticket.
    may_be_theirs: bool = False
    is_held: bool = False


@dataclass(frozen=True)
class Record:
    """A ticket, a conversation or a new case."""

    title: str
    at: datetime | None
    customer: str | None
    pieces: list[Piece]
    ticket: int | None = None
    took_part: bool = False
    is_expired: bool = False
    is_held: bool = False
    doubted: frozenset[Kind] = frozenset()  # Here these kinds of match could be someone else.


class Excerpts(NamedTuple):
    record: Record
    shown: list[Piece]
    left_out: int


class Excerpter:
    def __init__(self, person: Suppression, cleaner: Cleaner, auditor: Auditor) -> None:
        self._person, self._cleaner, self._auditor = person, cleaner, auditor

    def of(self, record: Record) -> Excerpts:
        def find(text: str) -> list[Hit]:
            return [hit for hit in self._person.find(text) if hit.kind not in record.doubted]

        # The thread is masked whole, since a name that one message gives away is then masked in all.
        thread = self._cleaner.mask([each.text for each in record.pieces], [0] * len(record.pieces))
        shown, left_out = [], 0
        for piece, cleaned in zip(record.pieces, thread, strict=True):
            if not (piece.is_theirs or piece.may_be_theirs or self._person.find(piece.text)):
                continue
            text = with_their_data(piece.text, cleaned.text, find(piece.text))
            is_whole = piece.is_theirs and not piece.is_guarded
            end = _end_of_own_words(text) if is_whole else 0
            parts = text[:end].strip(), *_about_them(text[end:], find, alone=piece.is_guarded)
            text = " […] ".join(filter(None, parts))
            is_held = record.is_held or piece.is_held
            if text and not is_held and not self._auditor.scan(masked(text, self._person.find(text))):
                shown.append(piece._replace(text=text, is_theirs=is_whole))
            else:
                left_out += 1
        return Excerpts(record, shown, left_out)


def with_their_data(raw: str, masked_text: str, hits: list[Hit]) -> str:
    """Put back the values that `hits` cover whole. A wrong alignment can only show more of those."""
    first, *rest = MARKER.split(masked_text)
    parts, start = [first], len(first)
    for number, (marker, after) in enumerate(zip(MARKER.findall(masked_text), rest, strict=True), 1):
        end = len(raw) - len(after) if number == len(rest) else raw.find(after, start + 1)
        if end <= start:
            return masked_text
        parts += raw[start:end] if _is_covered(raw, start, end, hits) else marker, after
        start = end + len(after)
    return "".join(parts)


def _is_covered(raw: str, start: int, end: int, hits: list[Hit]) -> bool:
    words = [word for word in TOKEN.finditer(raw, start, end) if fold(word[0]) not in PARTICLES]
    return bool(words) and all(any(h.start <= w.start() and w.end() <= h.end for h in hits) for w in words)


def _end_of_own_words(text: str) -> int:
    """What a message quotes or forwards is someone else's."""
    marked = MARKS.search(text)
    return min(
        (marked.start() if marked else len(text), *(each.start for each in find_headers(text, fold(text))))
    )


def _about_them(text: str, find: Finder, *, alone: bool) -> Iterator[str]:
    """Yield the sentences that name the person; with `alone`, only those in which nothing else was masked."""
    for sentence in _SENTENCE_END.split(text):
        if find(sentence) and not (alone and MARKER.search(sentence)):
            yield sentence.strip()
