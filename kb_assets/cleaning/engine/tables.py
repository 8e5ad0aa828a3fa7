"""Finds values in pasted tables and SQL inserts, where a value's label is the heading of its column."""

import re
from collections.abc import Iterator, Mapping, Sequence

from kb_assets.cleaning.engine.spans import Page, Span

_HEADINGS = re.compile(
    r"""^[|"]?[ ]?[a-z][a-z_ ."]{0,30}+([;|,])(?:[a-z_ ."]{1,30}+\1?){1,60}+$""", re.MULTILINE
)
_INSERT = re.compile(r"""\( ([\w ,"`\n]{3,2000}+) \) \s{0,20}+ values""", re.VERBOSE)
_ROW = re.compile(r"""[\s,]{0,20}+ \( ( (?: '[^'\n]{0,500}+' | [^'()] ){1,4000}+ ) \)""", re.VERBOSE)
_SQL_CELL = re.compile(r"""\s*+ (?: n?'(?P<quoted>[^']*+)' | (?P<bare>[^,]*+) ) \s*+ (?:,|\Z)""", re.VERBOSE)


def find_cells(page: Page, columns: Mapping[str, str]) -> Iterator[Span]:
    folded = page.folded
    if "\n" in folded and (";" in folded or "|" in folded or re.search(",[a-z]", folded)):
        done = 0
        for headings in _HEADINGS.finditer(folded):
            markers = _markers(headings[0].split(headings[1]), columns)
            is_prose = headings[1] == "," and ", " in headings[0]
            if any(markers) and not is_prose and headings.start() >= done:
                for cells in _rows(folded, headings.end() + 1, headings[1], len(markers)):
                    done = cells[-1][1]
                    yield from _spans(page, cells, markers)
    for insert in _INSERT.finditer(folded) if "values" in folded else ():
        markers, offset = _markers(insert[1].split(","), columns), insert.end()
        while any(markers) and (row := _ROW.match(folded, offset)):
            offset = row.end()
            values = _SQL_CELL.finditer(folded, *row.span(1))
            yield from _spans(page, [value.span(value.lastgroup or 0) for value in values], markers)


def _markers(headings: Sequence[str], columns: Mapping[str, str]) -> list[str | None]:
    """Give the marker of each column's cells. A column of ids, codes or types has none."""
    words = [re.findall("[a-z]+", heading) for heading in headings]
    named = [each if {"id", "cod", "codigo", "tipo"}.isdisjoint(each) else [] for each in words]
    return [next(filter(None, map(columns.get, each)), None) for each in named]


def _rows(text: str, offset: int, delimiter: str, width: int) -> Iterator[list[tuple[int, int]]]:
    """Give the offsets of the cells in each following line that is as wide as the headings."""
    while offset < len(text):
        end = text.find("\n", offset)
        cells = text[offset : end if end >= 0 else None].split(delimiter)
        if len(cells) != width:
            return
        places = []
        for cell in cells:
            start = offset + len(cell) - len(cell.lstrip(' "'))
            places.append((start, start + len(cell.strip(' "'))))
            offset += len(cell) + 1
        yield places


def _spans(page: Page, cells: Sequence[tuple[int, int]], markers: Sequence[str | None]) -> Iterator[Span]:
    for (start, end), marker in zip(cells, markers, strict=False):
        value = page.folded[start:end]
        if marker and value.strip("-:?* ") not in ("", "null") and not value.startswith((":", "@", "%")):
            yield Span(start, end, marker)
