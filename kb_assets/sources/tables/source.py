"""A spreadsheet of tickets, and perhaps another of their messages, as a source."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from kb_assets.errors import KbError
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.column_names import MESSAGE_COLUMNS, TICKET_COLUMNS
from kb_assets.sources.source import FileSource, Line
from kb_assets.sources.tables.delimited import Delimited
from kb_assets.sources.tables.export import Export
from kb_assets.sources.tables.header import Shape
from kb_assets.sources.tables.records import Reader
from kb_assets.sources.tables.survey import MessageSurvey, Survey, TicketSurvey
from kb_assets.sources.tables.table import Table
from kb_assets.sources.tables.workbook import WORKBOOK_SUFFIXES, Sheets, choose_sheet, read_sheets
from kb_assets.ticket import Author

_TEXT_FIELDS = ("title", "description", "original_description", "solution", "comments")
_LISTED = 12


class TableSource(FileSource):
    _surveyed: tuple[str, Export] | None = None  # The files' mark, and what a first pass found in them.

    def check(self) -> list[str]:
        return list(_warnings(self._export(self.mark())))

    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        mark = self.mark()
        yield from self._export(mark).lines()
        # The passes agree on where each message is only while the files stand still.
        if self.mark() != mark:
            raise KbError(
                "source_changed", f"{self.path} or its messages changed while being read. Load it again."
            )

    def people(self) -> Iterable[Author]:
        return sorted(self._export(self.mark()).tickets.people, key=repr)

    def unended_line(self) -> int | None:
        return self._export(self.mark()).tickets.unended_row

    def _export(self, mark: str) -> Export:
        if not self._surveyed or self._surveyed[0] != mark:
            self._surveyed = mark, self._survey()
        return self._surveyed[1]

    def _survey(self) -> Export:
        names = self.operators_map()

        def reader(survey: Survey, other: Survey | None) -> Reader:
            order = self.options.dates or survey.date_order(other)
            return Reader(
                survey.table.header, survey.most_cells, order, self.timezone, names, self.options.comments
            )

        ticket_table, message_table = self._tables(names)
        tickets = TicketSurvey(ticket_table, names)
        # No default is safe: as public they may leak, and as internal they leave every case without a solution.
        if tickets.has_comments and not self.options.comments:
            raise KbError(
                "undeclared_comments",
                f'{self.path}: the column "{ticket_table.header.name("comments")}" does not say which comments are '
                "private. Add --comments public if customers may read them all, or --comments internal to serve none.",
            )
        messages = MessageSurvey(message_table) if message_table else None
        return Export(
            tickets, reader(tickets, messages), messages, reader(messages, tickets) if messages else None
        )

    def _tables(self, names: ColumnMap) -> tuple[Table, Table | None]:
        unread: dict[Path, Sheets] = {}

        def open_table(path: Path, shape: Shape, sheet: str | None = None) -> Table:
            table: Table
            if path.suffix.lower() in WORKBOOK_SUFFIXES:
                book = path.resolve()
                unread[book] = unread[book] if book in unread else read_sheets(path)
                table = chosen = choose_sheet(path, unread[book], shape, sheet)
                del unread[book][chosen.name]
            else:
                table = Delimited(path, shape, self.options.encoding, self.options.separator)
            table.header.refuse_doubles(path)
            return table

        shape = Shape("tickets", TICKET_COLUMNS, ("id", "status", "opened_at"), names)
        tickets, messages = open_table(self.path, shape, self.options.sheet), None
        if self.options.messages:
            shape = Shape("messages", MESSAGE_COLUMNS, ("ticket", "text"), names)
            messages = open_table(self.options.messages, shape)
        elif not any(name in tickets.header.columns for name in _TEXT_FIELDS):
            raise KbError(
                "no_header",
                f"{self.path} has no title or description. Name the column in a --columns file, or pass --messages.",
            )
        tickets.notes = tuple(
            f"{book.name}: these sheets are not read: {_some(filled)}."
            for book, sheets in unread.items()
            if (filled := [name for name, grid in sheets.items() if grid])
        )
        return tickets, messages


def _warnings(export: Export) -> Iterator[str]:
    tickets, messages = export.tickets.table, export.messages.table if export.messages else None
    yield from tickets.notes
    if export.tickets.damage:
        yield export.tickets.damage.message
    if "comments" in tickets.header.columns and not export.ticket_reader.comments:
        yield f'{tickets.path.name}: the column "{tickets.header.name("comments")}" is read only with --comments.'
    for table in filter(None, (tickets, messages)):
        places = (
            place for place in table.header.unread if place not in table.header.columns.get("groups", ())
        )
        if unread := list(dict.fromkeys(f'"{table.header.names[place]}"' for place in places)):
            yield f"{table.path.name}: these columns are not read: {_some(unread)}. A --columns file can name them."
    if unknown := export.tickets.unknown_statuses.values():
        yield (
            f"{tickets.path.name}: {sum(map(len, unknown))} ticket(s) are quarantined for an unknown status; each such "
            f"status first appears in row {_some([rows[0] for rows in unknown])}. Add them under [statuses] in a "
            "--columns file."
        )
    if messages and all(mark.is_label for mark in messages.header.marks.values()):
        yield (
            f"{messages.path.name}: no column marks internal notes, so every message counts as public unless its "
            "type says otherwise. If one does, name it as internal in a --columns file."
        )
    if messages and export.orphans:
        yield (
            f"{messages.path.name}: {len(export.orphans)} message(s) belong to no ticket of {tickets.path.name} and "
            f"are quarantined: row {_some(export.orphans)}."
        )


def _some(items: list[str] | list[int]) -> str:
    more = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(map(str, items[:_LISTED])) + more
