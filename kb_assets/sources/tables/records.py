"""A row as the fields of a ticket or of a message."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from operator import itemgetter
from typing import Any, Literal

from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.column_names import VERDICTS
from kb_assets.sources.marks import UnreadableMark, any_private, is_private, says_private
from kb_assets.sources.tables import cells
from kb_assets.sources.tables.comments import Comment, read_comments
from kb_assets.sources.tables.dates import Order, read_date
from kb_assets.sources.tables.header import Header
from kb_assets.sources.tables.table import Row
from kb_assets.vocabulary import STATUSES, key, status_of, yes_or_no

Fields = dict[str, Any]

_TEXTS = ("key", "title", "description", "original_description", "subject", "nature", "module", "version")


class BadRow(Exception):
    """Raised with a refusal's reason, and the column at fault."""

    def __init__(self, reason: str, column: str | None = None) -> None:
        super().__init__(reason, column)
        self.reason, self.column = reason, column


@dataclass(frozen=True)
class Reader:
    header: Header
    most_cells: int
    order: Order
    timezone: tzinfo
    column_map: ColumnMap
    comments: Literal["public", "internal"] | None = None

    def ticket(self, row: Row) -> Fields:
        self._check_cells(row)
        cell, line = self.header.cell, row.cells
        fields: Fields = {
            "id": self._id(row),
            "status": status_in(self.header, row, self.column_map),
            "confidential": self._is_private(row),
            **{name: self._date(row, name) for name in ("opened_at", "closed_at", "updated_at")},
            **{name: text for name in _TEXTS if (text := cells.read_text(cell(line, name)))},
            **self._customer(row),
            "groups": self.header.cells(line, "groups") or None,
            "links": [
                link
                for field, kind in (("links", "related"), ("duplicate_of", "duplicate"))
                for written in self.header.cells(line, field)
                for link in cells.read_links(written, kind)
            ],
            "messages": self._comments(row) if self.comments else [],
        }
        for name in ("id", "status", "opened_at"):
            if fields[name] is None:
                is_unknown = name == "status" and cell(line, name)
                raise BadRow("unknown_status" if is_unknown else "missing_field", self.header.name(name))
        if says_private(fields.get("nature", "")) is False:  # Movidesk's type says only who may read.
            del fields["nature"]
        if (solution := cells.read_text(cell(line, "solution"))) and not _is_verdict(solution):
            fields["messages"].append({"text": solution, "solution": True, "author": {"role": "agent"}})
        return fields

    def shows_private(self, row: Row) -> bool:
        """Whether the cells that a damaged row still has already say that it is private."""
        marks = self.header.marks.items()
        return any(is_private(mark, row.cells[at]) for at, mark in marks if row.cell(at))

    def _customer(self, row: Row) -> Fields:
        cell, is_mapped = self.header.cell, "client" in self.column_map.tickets
        organization = "" if is_mapped else cell(row.cells, "organizations")
        client, people = cells.read_text(organization or cell(row.cells, "client")), list[str]()
        # Movidesk's full name of a customer is "Organisation » Person".
        is_usual = client and not (is_mapped or organization)
        if is_usual and key(self.header.name("client")) == "clientecompleto":
            client, *people = client.split(" » ")
        author = self._author(row) or ({"name": people[-1]} if people else None)
        if author and "author_role" not in self.header.columns:
            author["role"] = "client"
        return {"client": None if client == "-" else client, "author": author}

    def _comments(self, row: Row) -> list[Fields]:
        written = map(cells.read_text, self.header.cells(row.cells, "comments"))
        return in_order([self._comment(each) for cell in written for each in read_comments(cell)])

    def _comment(self, comment: Comment) -> Fields:
        try:
            written_at = read_date(comment.date, self.order, self.timezone)
        except ValueError:
            raise BadRow("unreadable_date", self.header.name("comments")) from None
        author = next(iter(cells.read_people(comment.author)), None)
        return {
            "author": author and {**author, "role": comment.role},
            "created_at": written_at,
            "text": comment.text,
            "internal": comment.is_private or self.comments == "internal",
        }

    def message(self, row: Row) -> Fields:
        self._check_cells(row)
        marked = self.header.cell(row.cells, "solution")
        solution = yes_or_no(marked) if marked else None
        if marked and solution is None:
            raise BadRow("unreadable_flag", self.header.name("solution"))
        return {
            "id": cells.read_number_or_key(self.header.cell(row.cells, "id")),
            "author": self._author(row),
            "created_at": self._date(row, "created_at"),
            "text": cells.read_text(self.header.cell(row.cells, "text")),
            "internal": self._is_private(row, is_message=True),
            "solution": solution,
        }

    def _check_cells(self, row: Row) -> None:
        if row.fault:
            raise BadRow(row.fault)
        if len(row.cells) > self.most_cells or any(map(str.strip, row.cells[self.header.width :])):
            raise BadRow("too_many_cells")
        if len(row.cells) < self.header.width:
            # Some programs leave out empty last cells, but what is missing may be the mark of a private row.
            marks = (at for at, mark in self.header.marks.items() if not mark.is_label)
            if not row.ended or not all(map(row.cell, marks)):
                raise BadRow("too_few_cells")

    def _id(self, row: Row) -> int | str | None:
        cell = self.header.cell(row.cells, "id")
        if (written := cells.read_number_or_key(cell)) is None and cell:
            raise BadRow("unreadable_id", self.header.name("id"))
        return written

    def _date(self, row: Row, field: str) -> datetime | None:
        for place in self.header.columns.get(field, ()):
            try:
                if found := read_date(row.cell(place), self.order, self.timezone):
                    return found
            except ValueError:
                # A column "Resolvido" may say whether, instead of when.
                if field != "closed_at" or yes_or_no(row.cells[place]) is None:
                    raise BadRow("unreadable_date", self.header.names[place]) from None
        return None

    def _is_private(self, row: Row, is_message: bool = False) -> bool:
        marks = ((self.header.names[at], mark, row.cell(at)) for at, mark in self.header.marks.items())
        try:
            return any_private(marks, is_message)
        except UnreadableMark as mark:
            raise BadRow("unreadable_flag", str(mark)) from None

    def _author(self, row: Row) -> dict[str, str] | None:
        cell, line = self.header.cell, row.cells
        author = next(iter(cells.read_people(cell(line, "author"))), {})
        author |= {
            name: value for name in ("login", "email", "role") if (value := cell(line, f"author_{name}"))
        }
        return author or None


def in_order(thread: list[Fields]) -> list[Fields]:
    """Sort messages by date if all have one, then by number if all have one, then as they came."""
    for field in ("id", "created_at"):
        if all(isinstance(message.get(field), int | datetime) for message in thread):
            thread.sort(key=itemgetter(field))
    return thread


def status_in(header: Header, row: Row, names: ColumnMap) -> str | None:
    """A desk's own word for a status is understood through the category that Jira and Zendesk give it."""
    status, category = (header.cell(row.cells, field) for field in ("status", "status_category"))
    return names.status(status) or status_of(category)


def _is_verdict(solution: str) -> bool:
    return len(solution) < 40 and (key(solution) in VERDICTS or key(solution) in STATUSES)
