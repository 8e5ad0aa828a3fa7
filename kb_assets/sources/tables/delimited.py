"""A CSV file as a table, read as a stream.

The `csv` module splits it. pandas pads a short row and joins rows across a stray quote, both without a word.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from kb_assets.errors import KbError
from kb_assets.sources.source import unzipped
from kb_assets.sources.tables.cells import read_id
from kb_assets.sources.tables.header import ROWS_SEARCHED, Header, Shape
from kb_assets.sources.tables.table import Place, Row, Table

MAX_ROW_CHARACTERS = 20_000_000
_MAX_SEPARATORS = 1_000_000
_LONGEST_HEADER = 100_000
_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n ])"?[,;\s]*', re.IGNORECASE)
_HAS_DATE = re.compile(r'[" ]*\d{1,4}[/.-]\d\d?[/.-]\d{1,4}\b')
_SKIP = 1 << 16
_UTF8 = "utf-8-sig"
_UTF16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")


class Delimited(Table):
    def __init__(
        self, path: Path, shape: Shape, encoding: str | None = None, separator: str | None = None
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
        self.path = path
        self._encoding = _codec(encoding)
        if encoding:
            self._encoding = self._unicode() or self._encoding
        self.header, self._separator, self._place = self._find_header(shape, _separator(separator))

    @contextmanager
    def _open(self, encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
        try:
            with unzipped(self.path) as file, io.TextIOWrapper(file, encoding, errors, newline="") as text:
                yield text
        except UnicodeError as error:
            if "unexpected end" in str(error) or "truncated" in str(error):
                raise KbError("broken_source", f"{self.path} is cut short. Export it again.") from None
            name = self._encoding.removesuffix("-sig").upper()
            raise KbError(
                "wrong_encoding",
                f"{self.path} is not {name}. Name its encoding with --encoding: cp1252 for Redmine's CSV or "
                "Excel's, utf-16 for Excel's Unicode text. A file that mixes two must be saved again.",
            ) from None

    def _unicode(self) -> str | None:
        """Detect a Unicode file, which a remembered --encoding cp1252 would read with no error, garbling names."""
        valid = invalid = 0
        with suppress(KbError), self._open(_UTF8, "surrogateescape") as file:
            while text := file.read(_SKIP):
                if not invalid and text.startswith(_UTF16_MARKS):
                    return "utf-16"
                invalid += len(text) - len(whole := text.encode(errors="ignore").decode())
                valid += len(whole) - len(whole.encode("ascii", "ignore"))
        return _UTF8 if valid > invalid else None

    def _find_header(self, shape: Shape, separator: str | None) -> tuple[Header, str, Place]:
        """The header is the first line that names the columns, under whichever separator makes it do so."""
        lines: list[str] = []
        try:
            with self._open(self._encoding) as file:
                lines.extend(file.readline(_LONGEST_HEADER) for _ in range(ROWS_SEARCHED))
        except KbError as error:
            # The rows before a cut are still read, and the cut is met again after them.
            if not lines or error.code != "broken_source":
                raise
        declared = _DECLARED.fullmatch(lines[0])
        separators, tried = separator or (declared[1] if declared else "") + _SEPARATORS, []
        for index, line in enumerate(lines):
            number = index if declared else index + 1  # A spreadsheet hides the line `sep=;`.
            for each in separators if line.strip() else "":
                reader = csv.reader(lines[index:], delimiter=each, skipinitialspace=True)
                header = shape.read(next(reader))
                if not shape.lacks(header):
                    size = sum(map(len, lines[index : index + reader.line_num]))
                    return header, each, Place(number, sum(map(len, lines[:index])), size)
                tried.append((number, header))
        raise shape.no_header(self.path, tried, ", or check --separator and --encoding")

    def _all_rows(self) -> Iterator[Row]:
        start = self._place.start + self._place.size
        with self._open(self._encoding) as file:
            file.read(start)
            yield from self._split(file, self._place.number + 1, start)

    def rows_at(self, places: Iterable[Place]) -> Iterator[Row]:
        # Reading past a row is far cheaper than splitting it, and unlike seeking it suits gzip and any encoding.
        position = 0
        with self._open(self._encoding) as file:
            for place in places:
                for passed in range(position, place.start, _SKIP):
                    file.read(min(_SKIP, place.start - passed))
                yield from self._split(
                    io.StringIO(file.read(place.size), newline=""), place.number, place.start
                )
                position = place.start + place.size

    def _split(self, file: IO[str], number: int, start: int) -> Iterator[Row]:
        lines: list[str] = []
        size, exhausted = 0, False

        def feed() -> Iterator[str]:
            nonlocal size, exhausted
            while line := file.readline(MAX_ROW_CHARACTERS + 1):
                size += len(line)
                if size > MAX_ROW_CHARACTERS or line.count(self._separator) > _MAX_SEPARATORS:
                    raise KbError(
                        "source_too_large",
                        f"{self.path}, row {number} is over {MAX_ROW_CHARACTERS:,} characters or a million cells. "
                        "Look for a quote that is never closed, or remove the row.",
                    )
                lines.append(line)
                yield line
            exhausted = True

        reader = csv.reader(feed(), delimiter=self._separator, skipinitialspace=True, strict=True)
        while True:
            try:
                cells = next(reader)
                fault = "stray_quote" if len(lines) > 1 and self._swallows_rows(cells, lines) else None
            except StopIteration:
                return
            except csv.Error:
                if exhausted or len(lines) > 1:
                    raise KbError(
                        "broken_source",
                        f"{self.path}, row {number}: a quote is never closed, so the file is cut short or its rows "
                        "cannot be told apart. Export it again, or mend that row.",
                    ) from None
                cells, fault = [cell.strip('"') for cell in lines[0].split(self._separator)], "stray_quote"
            yield Row(Place(number, start, size), cells, fault, lines[-1].endswith(("\n", "\r")))
            number, start, size = number + 1, start + size, 0
            lines.clear()

    def _swallows_rows(self, cells: list[str], lines: list[str]) -> bool:
        """Two stray quotes make valid CSV, in which one cell holds the rows between them."""
        columns = self.header.columns
        ids = columns.get("ticket") or columns.get("id")
        dates = columns.get("opened_at") or columns.get("created_at")
        if not (ids and dates):
            return False
        # When both columns follow the long cell, the row's own last line has them in place.
        ends_with_both = not any("\n" in cell or "\r" in cell for cell in cells[min(ids[0], dates[0]) :])
        return any(
            len(parts := line.split(self._separator)) >= self.header.width
            and read_id(parts[ids[0]].strip('" ')) is not None
            and _HAS_DATE.match(parts[dates[0]])
            for line in lines[1 : -1 if ends_with_both else None]
        )


def _codec(encoding: str | None) -> str:
    try:
        "".encode(encoding or "utf-8")
        name = codecs.lookup(encoding or "utf-8").name
    except (LookupError, ValueError):
        raise KbError(
            "bad_option", "--encoding names no known encoding. Try utf-8, cp1252 or utf-16."
        ) from None
    return _UTF8 if name == "utf-8" else name


def _separator(option: str | None) -> str | None:
    if option in ("tab", "\\t"):
        return "\t"
    if option is not None and (len(option) != 1 or option.isalnum() or option in '" \r\n'):
        raise KbError("bad_option", "--separator takes one punctuation mark, such as ';', or the word tab.")
    return option
