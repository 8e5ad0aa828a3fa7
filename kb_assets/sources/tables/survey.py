"""A first pass over each file, for what no single row can tell. It keeps no ticket's text."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from kb_assets.errors import KbError
from kb_assets.sources.column_map import ColumnMap, Section
from kb_assets.sources.marks import unknown_mark
from kb_assets.sources.tables import cells
from kb_assets.sources.tables.comments import read_comments
from kb_assets.sources.tables.dates import Evidence, Order
from kb_assets.sources.tables.records import status_in
from kb_assets.sources.tables.table import Place, Row, Table
from kb_assets.ticket import MAX_LABEL_CHARACTERS, Author
from kb_assets.vocabulary import key

_DATE_FIELDS = ("opened_at", "closed_at", "updated_at", "created_at")


@dataclass
class Survey:
    table: Table
    dates: Evidence = field(default_factory=Evidence)
    widths: Counter[int] = field(default_factory=Counter)

    def _rows(self, section: Section) -> Iterator[Row]:
        header = self.table.header
        dated = [place for name in _DATE_FIELDS for place in header.columns.get(name, ())]
        for row in self.table.rows():
            self.widths[len(row.cells)] += 1
            for place in dated:
                self.dates.note(row.cell(place), row.place.number, header.names[place])
            for place in header.doubtful:
                if row.cell(place):
                    column = f"{self.table.path}: the column"
                    raise unknown_mark("ambiguous_column", column, header.names[place], section)
            yield row

    @property
    def most_cells(self) -> int:
        """A spare last separator is on every row. On just a few, it shows that their cells have shifted."""
        width = len(self.table.header.names)
        return max(width, max(self.widths, key=lambda each: (self.widths[each], -each), default=0))

    def date_order(self, other: "Survey | None") -> Order:
        path, proofs = self.table.path, self.dates.proofs
        remedy = "Pass --dates day-first or --dates month-first."
        if len(proofs) > 1:
            day, month = proofs["day-first"][0], proofs["month-first"][0]
            raise KbError(
                "ambiguous_dates",
                f"{path} has the day first in row {day} and the month first in row {month}. {remedy}",
            )
        if len(known := proofs or (other.dates.proofs if other else {})) == 1:
            return next(iter(known))
        if self.dates.doubt and not self.table.header.portuguese:
            row, column = self.dates.doubt
            raise KbError(
                "ambiguous_dates",
                f'{path}, row {row}: "{column}" may be day-first or month-first, and no date settles it. {remedy}',
            )
        return "day-first"


class TicketSurvey(Survey):
    def __init__(self, table: Table, names: ColumnMap) -> None:
        super().__init__(table)
        self.ids: set[int] = set()
        self.unknown_statuses: dict[int, list[int]] = {}  # The rows of each, by the word's hash.
        self.people: set[Author] = set()
        self.has_comments = False  # As a helpdesk writes them, and not just a column of remarks.
        self.unended_row: int | None = None
        self.damage: KbError | None = None
        try:
            for row in self._rows("tickets"):
                self._note(row, names)
        except KbError as error:
            # The rows before the damage are still read, for the tickets that they show to be confidential.
            if error.code != "broken_source":
                raise
            self.damage = error

    def _note(self, row: Row, names: ColumnMap) -> None:
        header, line = self.table.header, row.cells
        self.unended_row = None if row.ended else row.place.number
        if (ticket := cells.read_id(header.cell(line, "id"))) is None:
            return
        self.ids.add(ticket)
        if row.fault or any(map(str.strip, line[header.width :])):
            return
        if (status := key(header.cell(line, "status"))) and not status_in(header, row, names):
            self.unknown_statuses.setdefault(hash(status), []).append(row.place.number)
        if not self.has_comments and (filled := header.cells(line, "comments")):
            comments = (each for cell in filled for each in read_comments(cells.read_text(cell)))
            self.has_comments = len(header.columns["comments"]) > 1 or any(each.date for each in comments)
        name = " ".join(header.cell(line, field) for field in ("technician", "technician_surname"))
        technicians = cells.read_people(name)
        if technicians and (login := header.cell(line, "technician_login")):
            technicians[0]["login"] = login.strip()
        self._note_people(technicians, "agent")
        # The first requester is the ticket's author, and reaches the directory as such.
        self._note_people(cells.read_people(header.cell(line, "author"))[1:], "client")

    def _note_people(self, people: list[dict[str, str]], role: str) -> None:
        for person in people:
            if max(map(len, person.values())) <= MAX_LABEL_CHARACTERS:
                self.people.add(Author.model_validate({**person, "role": role}))


class MessageSurvey(Survey):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        # Three numbers a message, by ticket; None gathers the rows whose ticket cannot be read.
        self._places: dict[int | None, array[int]] = {}
        for row in self._rows("messages"):
            if not row.ended and len(row.cells) < table.header.width:
                raise KbError(
                    "broken_source",
                    f"{table.path} stops in the middle of row {row.place.number}. Export it again.",
                )
            ticket = cells.read_id(table.header.cell(row.cells, "ticket"))
            self._places.setdefault(ticket, array("q")).extend(row.place)

    def places(self, ticket: int | None) -> list[Place]:
        numbers = iter(self._places.get(ticket, ()))
        return list(map(Place, numbers, numbers, numbers))

    def without_ticket(self, tickets: set[int]) -> list[int]:
        return sorted(
            row for ticket, places in self._places.items() if ticket not in tickets for row in places[::3]
        )
