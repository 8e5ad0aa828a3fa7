"""Passes over the lines of a source that are, byte for byte, as the last read found them.

Parsing a ticket costs many times more than hashing its line. What such a line gave is put together again from the
base, and is used only if it matches the seal made when the line was parsed. In any doubt the line is parsed.
"""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import kb_assets
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.bruto.extraction import Batch, Extractor, PersonRow, Seen, hash_line, person_id, seal
from kb_assets.pipeline.bruto.reading import read_batches
from kb_assets.sources.source import Line

_SQL = queries("lines")
_PEOPLE = queries("people")


class _Known(NamedTuple):
    line: bytes
    seal: int
    id: int
    opened_at: datetime
    digest: bytes
    changed_at: datetime
    reporter: int | None
    authors: list[int]


class KnownLines:
    """Serves one whole pass, inside its transaction."""

    def __init__(self, job: Connection, extractor: Extractor) -> None:
        self._job, self._key = job, _key_for(extractor)
        self._extractor = replace(extractor, line_key=self._key)
        self._people: dict[int, PersonRow] = {
            person_id(row): row for row in job.all(tuple, _PEOPLE["staged"])
        }
        # A ticket that may point to a suggested case is read for that.
        self._known = {
            row.line: row for row in job.all(_Known, _SQL["known"]) if row.id not in extractor.posted.uses
        }
        self._authors: set[int] = set()
        self._parsed: dict[int, tuple[bytes, int, datetime]] = {}

    def batches(self, lines: Iterable[Line], workers: int) -> Iterator[Batch]:
        """Give what `read_batches` would, in the same order. Only the other lines go to the workers."""
        waiting: deque[tuple[int, Seen] | None] = deque()  # None keeps the place of a line that is parsed.

        def others() -> Iterator[Line]:
            for number, line in lines:
                seen = self._recall(line) if self._known and isinstance(line, bytes) else None
                waiting.append(seen and (number, seen))
                if not seen:
                    yield number, line

        for found, people in read_batches(self._extractor, others(), workers):
            ordered = []
            for number, seen in found:
                ordered += [*iter(waiting.popleft, None), (number, seen)]
                if isinstance(seen, Seen) and seen.line:
                    self._parsed.setdefault(seen.id, (*seen.line, seen.changed_at))
            yield ordered, people
        yield list(filter(None, waiting)), {self._people[author] for author in self._authors}

    def record(self) -> None:
        if self._parsed:
            lines, seals, changes = map(list, zip(*self._parsed.values(), strict=True))
            rows = {"ids": list(self._parsed), "lines": lines, "seals": seals, "changes": changes}
            self._job.execute(_SQL["record"], rows)

    def _recall(self, line: bytes) -> Seen | None:
        known = self._known.get(hash_line(self._key, line))
        if not known or not all(map(self._people.__contains__, known.authors)):
            return None
        if seal(self._key, known.digest, known.reporter, known.authors) != known.seal:
            return None
        self._authors.update(known.authors)
        facts = (known.id, known.opened_at, None, known.digest, len(line), known.changed_at)
        return Seen(*facts, staged=None, complaint=(None, None), left_out_by=set(), reporter=known.reporter)


def _key_for(extractor: Extractor) -> bytes:
    """A secret that changes with all that a line's reading depends on. A line may hold a password."""
    how = repr((extractor.scope, extractor.column_map, sorted(extractor.suppression.entries)))
    return hashlib.sha256(extractor.reporter_key + _digest_of_the_code() + how.encode()).digest()


@cache
def _digest_of_the_code() -> bytes:
    """Any upgrade may read a line differently, such as by knowing one more mark of privacy."""
    files = sorted(Path(kb_assets.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()
