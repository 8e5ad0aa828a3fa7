"""Which row is the header, and which of its columns holds each field."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

from kb_assets.cleaning.folding import fold
from kb_assets.errors import KbError
from kb_assets.sources.tables.words import ONLY_SOUNDS_SO, SOUNDS_PRIVATE, Names, key, keys
from kb_assets.ticket import tidy

ROWS_SEARCHED = 100
PRIVACY_FIELDS = ("confidential", "internal", "public")
# Every column counts for these: any may say "private", and GLPI's solved tickets have no closing date.
_FROM_SEVERAL = (*PRIVACY_FIELDS, "closed_at")
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Header:
    names: list[str]
    columns: dict[str, list[int]]
    unread: list[str]
    portuguese: bool

    @cached_property
    def width(self) -> int:
        """Up to the last column that has a name."""
        return max(place for place, name in enumerate(self.names, 1) if name)

    def cell(self, cells: Sequence[str], field: str) -> str:
        for place in self.columns.get(field, ()):
            if place < len(cells) and cells[place].strip():
                return cells[place]
        return ""

    def name(self, field: str) -> str:
        return self.names[self.columns[field][0]]

    def refuse_doubt(self, path: Path) -> None:
        for places in self.columns.values():
            name = self.names[places[0]]
            if list(map(key, self.names)).count(key(name)) > 1:
                raise KbError("ambiguous_column", f'{path} has two columns "{name}". Rename or remove one.')
        for name in self.unread:
            words = fold(name).replace("_", " ")
            if SOUNDS_PRIVATE.search(words) and not ONLY_SOUNDS_SO.search(words):
                raise KbError(
                    "ambiguous_column",
                    f'{path}: the column "{name}" may mark what is private. In a --columns file, name it as '
                    "confidential (tickets), internal (messages) or public, or list it under `ignore`.",
                )


@dataclass(frozen=True)
class Shape:
    """One kind of table: the names that its fields go by, and the fields that make a row its header."""

    section: str
    names: Names
    required: tuple[str, ...]
    mapped: Mapping[str, str]
    ignored: Sequence[str] = ()

    @cached_property
    def _candidates(self) -> list[tuple[str, str]]:
        """Each field with each of its names, the better first; the operator's come before all."""
        found = [(field, key(name)) for field, name in self.mapped.items()]
        taken = {name for _, name in found} | set(map(key, self.ignored))
        for field, languages in self.names.items():
            if field not in self.mapped or field in PRIVACY_FIELDS:
                by_rank = chain([key(field)], *zip_longest(*map(keys, languages)))
                found += [(field, name) for name in by_rank if name and name not in taken]
        return found

    @cached_property
    def _portuguese(self) -> set[str]:
        return {name for _, portuguese in self.names.values() for name in keys(portuguese)} - {key("nº")}

    def read(self, cells: Sequence[str]) -> Header:
        names = [tidy(cell[:_LONGEST_NAME]) for cell in cells]
        free = {key(name): place for place, name in enumerate(names) if name}
        portuguese = not self._portuguese.isdisjoint(free)
        columns: dict[str, list[int]] = {}
        for wanted, name in self._candidates:
            if name in free and (wanted not in columns or wanted in _FROM_SEVERAL):
                columns.setdefault(wanted, []).append(free.pop(name))
        ignored = set(map(key, self.ignored))
        return Header(names, columns, [names[free[name]] for name in free if name not in ignored], portuguese)

    def lacks(self, header: Header) -> list[str]:
        return [
            field for field in dict.fromkeys((*self.required, *self.mapped)) if field not in header.columns
        ]

    def no_header(self, path: Path, tried: Iterable[tuple[int, Header]], remedy: str = "") -> KbError:
        """No row is known to be the header, so none is quoted."""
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
