"""A row as the fields of a ticket or of a message."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from kb_assets.sources.tables import cells
from kb_assets.sources.tables.dates import Order, read_date
from kb_assets.sources.tables.header import PRIVACY_FIELDS, Header
from kb_assets.sources.tables.table import Row
from kb_assets.sources.tables.words import ROLES, key

Fields = dict[str, Any]

_TEXTS = (
    "key",
    "title",
    "description",
    "original_description",
    "subject",
    "client",
    "nature",
    "module",
    "version",
)


class BadRow(Exception):
    """A refusal's reason, and the column at fault."""

    def __init__(self, reason: str, column: str | None = None) -> None:
        super().__init__(reason, column)
        self.reason, self.column = reason, column


@dataclass(frozen=True)
class Reader:
    header: Header
    most_cells: int
    order: Order
    timezone: tzinfo
    statuses: Mapping[str, str]

    def ticket(self, row: Row) -> Fields:
        self._check_cells(row)
        cell, line = self.header.cell, row.cells
        fields: Fields = {
            "id": self._id(row),
            "status": self.statuses.get(key(cell(line, "status"))),
            "confidential": self._is_private(row),
            **{name: self._date(row, name) for name in ("opened_at", "closed_at", "updated_at")},
            **{name: text for name in _TEXTS if (text := cells.read_text(cell(line, name)))},
            "author": self._author(row),
            "links": cells.read_links(cell(line, "links"), "related")
            + cells.read_links(cell(line, "duplicate_of"), "duplicate"),
            "messages": [],
        }
        for name in ("id", "status", "opened_at"):
            if fields[name] is None:
                is_unknown = name == "status" and cell(line, name)
                raise BadRow("unknown_status" if is_unknown else "missing_field", self.header.name(name))
        if fields["author"] and "author_role" not in self.header.columns:
            fields["author"]["role"] = "client"
        if solution := cells.read_text(cell(line, "solution")):
            fields["messages"] = [{"text": solution, "solution": True, "author": {"role": "agent"}}]
        return fields

    def message(self, row: Row) -> Fields:
        self._check_cells(row)
        marked = self.header.cell(row.cells, "solution")
        solution = cells.read_flag(marked) if marked else None
        if marked and solution is None:
            raise BadRow("unreadable_flag", self.header.name("solution"))
        return {
            "id": self._id(row),
            "author": self._author(row),
            "created_at": self._date(row, "created_at"),
            "text": cells.read_text(self.header.cell(row.cells, "text")),
            "internal": self._is_private(row),
            "solution": solution,
        }

    def _check_cells(self, row: Row) -> None:
        if row.fault:
            raise BadRow(row.fault)
        if len(row.cells) > self.most_cells or any(map(str.strip, row.cells[self.header.width :])):
            raise BadRow("too_many_cells")
        if len(row.cells) < self.header.width:
            # Some programs leave out empty last cells, but what is missing may be the mark of a private row.
            marks = (name for name in PRIVACY_FIELDS if name in self.header.columns)
            if not row.ended or not all(self.header.cell(row.cells, name) for name in marks):
                raise BadRow("too_few_cells")

    def _id(self, row: Row) -> int | None:
        cell = self.header.cell(row.cells, "id")
        if (number := cells.read_id(cell)) is None and cell:
            raise BadRow("unreadable_id", self.header.name("id"))
        return number

    def _date(self, row: Row, field: str) -> datetime | None:
        for place in self.header.columns.get(field, ()):
            try:
                if place < len(row.cells) and (
                    found := read_date(row.cells[place], self.order, self.timezone)
                ):
                    return found
            except ValueError:
                raise BadRow("unreadable_date", self.header.names[place]) from None
        return None

    def _is_private(self, row: Row) -> bool:
        private = False
        for field in PRIVACY_FIELDS:
            for place in self.header.columns.get(field, ()):
                if place >= len(row.cells):
                    raise BadRow("too_few_cells")
                says = cells.read_privacy(row.cells[place], yes_is_private=field != "public")
                if says is None:
                    raise BadRow("unreadable_flag", self.header.names[place])
                private |= says
        return private

    def _author(self, row: Row) -> dict[str, str] | None:
        cell, line = self.header.cell, row.cells
        author = next(iter(cells.read_people(cell(line, "author"))), {})
        author |= {name: value for name in ("login", "email") if (value := cell(line, f"author_{name}"))}
        if role := cell(line, "author_role"):
            if key(role) not in ROLES:
                raise BadRow("unknown_role", self.header.name("author_role"))
            author["role"] = ROLES[key(role)]
        return author or None
