"""One sheet of an Excel or OpenDocument workbook as a table. pandas reads it whole, so its size is bounded."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from kb_assets.errors import KbError
from kb_assets.sources.tables.header import ROWS_SEARCHED, Header, Shape
from kb_assets.sources.tables.table import Place, Row, Table
from kb_assets.vocabulary import key

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:\w+="\w*" )*?r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_ERROR = re.compile(rb'(<c [^<>]*?) t="e"')
_NEVER_COMPUTED = re.compile(rb'(<c r="\w+"(?: s="\d+")?)><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

Sheets = dict[str, list[list[str]]]


class Sheet(Table):
    def __init__(self, path: Path, name: str, grid: list[list[str]], top: int, header: Header) -> None:
        self.path, self.name, self.header = path, name, header
        self._grid, self._top = grid, top

    def _all_rows(self) -> Iterator[Row]:
        for index in range(self._top, len(self._grid)):
            cells = self._grid[index]
            yield Row(Place(index + 1, index, sum(map(len, cells))), cells)

    def rows_at(self, places: Iterable[Place]) -> Iterator[Row]:
        return (Row(place, self._grid[place.start]) for place in places)


def choose_sheet(path: Path, sheets: Sheets, shape: Shape, wanted: str | None) -> Sheet:
    names = [name for name in sheets if name == wanted] or [
        name for name in sheets if wanted is None or key(name) == key(wanted)
    ]
    if wanted is not None and not names:
        raise KbError("missing_sheet", f"{path} has no such sheet. Give --sheet one of: {', '.join(sheets)}.")
    found, tried = [], []
    for name in names:
        for number, cells in enumerate(sheets[name][:ROWS_SEARCHED], 1):
            header = shape.read(cells)
            if not shape.lacks(header):
                found.append(Sheet(path, name, sheets[name], number, header))
                break
            tried.append((number, header))
    if not found:
        raise shape.no_header(path, tried)
    if len(found) > 1:
        remedy = "Choose one with --sheet" if shape.section == "tickets" else "Join them in one sheet"
        listed = ", ".join(sheet.name for sheet in found)
        raise KbError("ambiguous_sheet", f"{path} has {shape.section} in several sheets: {listed}. {remedy}.")
    return found[0]


def read_sheets(path: Path) -> Sheets:
    with path.open("rb") as file:
        return sheets_in(file, str(path), MAX_UNPACKED_BYTES, MAX_CELLS)


def sheets_in(file: BinaryIO, name: str, most_bytes: int, most_cells: int) -> Sheets:
    """`name` is what a refusal calls the file."""
    import pandas
    from python_calamine import CalamineError

    try:
        # What pandas's own call to the reader deprecates is no fault of the file, even where warnings are errors.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # Without these, "NA" would be an empty cell and the text 10.10 a number.
            vetted = _vetted(file, name, most_bytes, most_cells)
            frames = pandas.read_excel(
                vetted, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
            )
    # Their messages may quote a cell. zipfile raises RuntimeError for a password or an unknown compression.
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise KbError(
            "broken_source",
            f"{name} is not a workbook, is cut short or has a password. Save it again as .xlsx or CSV.",
        ) from None
    return {tab: [list(map(str, row)) for row in frame.to_numpy()] for tab, frame in frames.items()}


def _vetted(file: BinaryIO, label: str, most_bytes: int, most_cells: int) -> BinaryIO:
    """Check the workbook's size, and turn its failed formulas into the text that a CSV would show.

    The reader makes them empty cells, and an empty cell under "Confidential" publishes the ticket.
    """
    too_large = KbError(
        "source_too_large",
        f"{label} is over {most_bytes // 10**6} MB unpacked, or its sheets span over {most_cells:,} "
        "cells. Save it as CSV, or clear any stray cell far from the table.",
    )
    if file.seek(0, io.SEEK_END) > most_bytes:
        raise too_large
    if not zipfile.is_zipfile(file):
        file.seek(0)
        return file
    copy, cells = io.BytesIO(), 0
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(copy, "w") as mended:
        if sum(member.file_size for member in archive.infolist()) > most_bytes:
            raise too_large
        for name in archive.namelist():
            content = archive.read(name)
            if name.startswith("xl/worksheets/"):
                if (cells := cells + _span(content)) > most_cells:
                    raise too_large
                content = _NEVER_COMPUTED.sub(rb'\1 t="e"><v>#N/A</v></c>', content)
                content = _ERROR.sub(rb'\1 t="str"', content)
            mended.writestr(name, content)
    return copy


def _span(sheet: bytes) -> int:
    """Count the cells that the reader would fill: one value in a far corner would take all the memory."""
    letters, height = set(), 0
    for found in _FILLED_CELL.finditer(sheet):
        letters.add(found[1])
        height = max(height, int(found[2]))
    widths = (sum((letter - 64) * 26**power for power, letter in enumerate(each[::-1])) for each in letters)
    return height * max(widths, default=0)
