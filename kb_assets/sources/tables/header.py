"""Which row is the header, and which of its columns holds each field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

from kb_assets.errors import KbError
from kb_assets.sources.column_map import MARK_FIELDS, ColumnMap, Section
from kb_assets.sources.column_names import GROUP_COLUMNS, VENDOR_COLUMNS, Names
from kb_assets.sources.marks import Mark, looks_like_a_mark
from kb_assets.ticket import tidy
from kb_assets.vocabulary import key, keys

ROWS_SEARCHED = 100
# Every name counts for these. GLPI's solved tickets have a date of solution, but none of closing.
_FROM_SEVERAL = ("closed_at", "comments", "links", "duplicate_of")
# Jira repeats a column for each of its values, and pandas or Excel then numbers the repeats.
_REPEATED = {*MARK_FIELDS, *_FROM_SEVERAL, "module", "version", "organizations", "groups"} - {"closed_at"}
_NUMBERED_COMMENT = re.compile(r"^(comment|comentario|comentar)\d+$")
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Header:
    names: list[str]
    columns: dict[str, list[int]]
    marks: dict[int, Mark]
    unread: list[int]
    doubtful: list[int]  # Unread columns that look like marks.
    portuguese: bool

    @cached_property
    def width(self) -> int:
        """The number of columns, up to the last one that has a name."""
        return max(place for place, name in enumerate(self.names, 1) if name)

    def cell(self, cells: Sequence[str], field: str) -> str:
        return next(iter(self.cells(cells, field)), "")

    def cells(self, cells: Sequence[str], field: str) -> list[str]:
        return [cells[at] for at in self.columns.get(field, ()) if at < len(cells) and cells[at].strip()]

    def name(self, field: str) -> str:
        return self.names[self.columns[field][0]]

    def refuse_doubles(self, path: Path) -> None:
        for field, places in self.columns.items():
            name = self.names[places[0]]
            if field not in _REPEATED and list(map(key, self.names)).count(key(name)) > 1:
                raise KbError("ambiguous_column", f'{path} has two columns "{name}". Rename or remove one.')


@dataclass(frozen=True)
class Shape:
    """One kind of table: the names that its fields go by, and the fields that make a row its header."""

    section: Section
    names: Names
    required: tuple[str, ...]
    column_map: ColumnMap

    @property
    def mapped(self) -> Mapping[str, str]:
        return self.column_map.mapped(self.section)

    @cached_property
    def _usual(self) -> list[tuple[str | None, str]]:
        return [
            (field, name)
            for field, languages in self.names.items()
            for name in chain([key(field)], *zip_longest(*map(keys, languages)))
            if name
        ]

    def _candidates(self, present: Iterable[str]) -> list[tuple[str | None, str]]:
        """List each field with each of its names, the better first: the operator's, the vendor's, the usual."""
        found: list[tuple[str | None, str]] = [(field, key(name)) for field, name in self.mapped.items()]
        taken = {name for _, name in found} | set(map(key, self.column_map.ignore))
        vendors = [
            (field, name)
            for signs, fields in VENDOR_COLUMNS
            if self.section == "tickets" and not set(keys(signs)).isdisjoint(present)
            for field, names in fields.items()
            for name in keys(names)
        ]
        others = (*vendors, *self._usual)
        return found + [each for each in others if each[0] not in self.mapped and each[1] not in taken]

    @cached_property
    def _portuguese(self) -> set[str]:
        return {name for _, portuguese in self.names.values() for name in keys(portuguese)} - {key("nº")}

    def read(self, cells: Sequence[str]) -> Header:
        names = [tidy(cell[:_LONGEST_NAME]) for cell in cells]
        free: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            if name:
                free.setdefault(_NUMBERED_COMMENT.sub(r"\1", key(name)), []).append(place)
        portuguese = not self._portuguese.isdisjoint(free)
        columns: dict[str, list[int]] = {}
        unread: list[int] = []
        for wanted, name in self._candidates(free):
            if name in free and (wanted not in columns or wanted in _FROM_SEVERAL):
                (columns.setdefault(wanted, []) if wanted else unread).extend(free.pop(name))
        if "id" not in columns and "key" in columns:
            columns["id"] = columns["key"]
        if groups := [place for place, name in enumerate(names) if key(name) in GROUP_COLUMNS]:
            columns["groups"] = groups
        marks = {
            at: mark for at, name in enumerate(names) if (mark := self.column_map.mark(name, self.section))
        }
        unread += chain(*free.values())
        unread = [at for at in sorted(unread) if at not in marks and not self.column_map.ignores(names[at])]
        doubtful = [place for place in unread if looks_like_a_mark(names[place])]
        return Header(names, columns, marks, unread, doubtful, portuguese)

    def lacks(self, header: Header) -> list[str]:
        return [
            field for field in dict.fromkeys((*self.required, *self.mapped)) if field not in header.columns
        ]

    def no_header(self, path: Path, tried: Iterable[tuple[int, Header]], remedy: str = "") -> KbError:
        """Make the error for a file without a header. It quotes no row, since any of them may be a ticket."""
        row, best = max(tried, key=lambda each: len(each[1].columns), default=(0, None))
        if best is None or len(best.columns) < 2:
            cause = f"has no header with {', '.join(self.required)} in its first {ROWS_SEARCHED} rows"
        else:
            lacking = [f'{f} ("{self.mapped[f]}")' if f in self.mapped else f for f in self.lacks(best)]
            cause, remedy = f"has no header: row {row} comes closest, but lacks {', '.join(lacking)}", ""
        return KbError(
            "no_header",
            f"{path} {cause}. Name the columns under [{self.section}] in a --columns file{remedy}.",
        )
