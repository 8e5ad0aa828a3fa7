"""A header and the rows under it, whatever kind of file holds them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kb_assets.sources.tables.header import Header


class Place(NamedTuple):
    """Where a row is, so that it can be read again. `number` is the row that a spreadsheet program shows."""

    number: int
    start: int
    size: int


class Row(NamedTuple):
    place: Place
    cells: list[str]
    fault: str | None = None  # A refusal's reason, if the cells cannot be trusted.
    ended: bool = True  # False when the file stops in this row without a line break.

    def cell(self, place: int) -> str:
        return self.cells[place].strip() if place < len(self.cells) else ""


class Table:
    path: Path
    header: Header
    notes: tuple[str, ...] = ()

    def rows(self) -> Iterator[Row]:
        """Give the rows, without blank ones, and without the header again where two exports were joined."""
        names = self.header.names
        first = next(iter(self.header.columns.values()))[0]
        for row in self._all_rows():
            cells = row.cells
            is_header = first < len(cells) and cells[first].strip('\ufeff" ') == names[first]
            if row.fault or (any(map(str.strip, cells)) and not is_header):
                yield row

    def rows_at(self, places: Iterable[Place]) -> Iterator[Row]:
        """Read again the rows at `places`, which must be in the order of the file."""
        raise NotImplementedError

    def _all_rows(self) -> Iterator[Row]:
        raise NotImplementedError
