"""Joins each ticket to its messages, a batch at a time, so that memory is bounded and no text goes to disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pydantic_core

from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import Line
from kb_assets.sources.tables.cells import read_id
from kb_assets.sources.tables.records import BadRow, Fields, Reader, in_order, status_in
from kb_assets.sources.tables.survey import MessageSurvey, TicketSurvey
from kb_assets.sources.tables.table import Place, Row
from kb_assets.ticket import MAX_TICKET_BYTES
from kb_assets.vocabulary import key

# Each batch reads the messages file once more.
BATCH_BYTES = 128_000_000
_BYTES_A_CELL = 80


@dataclass(frozen=True)
class Export:
    tickets: TicketSurvey
    ticket_reader: Reader
    messages: MessageSurvey | None = None
    message_reader: Reader | None = None

    @cached_property
    def orphans(self) -> list[int]:
        """The rows of the messages that belong to no ticket."""
        return self.messages.without_ticket(self.tickets.ids) if self.messages else []

    def lines(self) -> Iterator[Line]:
        batch: list[tuple[Row, list[Place]]] = []
        size = 0
        for row in self.tickets.table.rows():
            ticket = self._id(row)
            places = self.messages.places(ticket) if self.messages and ticket is not None else []
            if sum(place.size for place in places) > MAX_TICKET_BYTES:
                row, places = row._replace(fault="too_large"), []
            batch.append((row, places))
            size += _weight(row.place, self.ticket_reader) + sum(
                _weight(place, self.message_reader) for place in places if self.message_reader
            )
            if size >= BATCH_BYTES or not self.messages:
                yield from self._join(batch)
                batch, size = [], 0
        yield from self._join(batch)
        # These numbers are negative, because each must be unique and the tickets' rows have the positive ones.
        yield from (
            (-number, Refusal("message_without_ticket", _in_messages(number))) for number in self.orphans
        )

    def _id(self, row: Row) -> int | None:
        return read_id(self.ticket_reader.header.cell(row.cells, "id"))

    def _join(self, batch: list[tuple[Row, list[Place]]]) -> Iterator[Line]:
        wanted = sorted({place for _, places in batch for place in places})
        found = {row.place: row for row in self.messages.table.rows_at(wanted)} if self.messages else {}
        for row, places in batch:
            try:
                ticket = self.ticket_reader.ticket(row)
                ticket["messages"][:0] = self._thread([found[place] for place in places if place in found])
                for message in ticket["messages"]:
                    if (author := message["author"]) and not author.get("role"):
                        message["author"] = self._known(author, ticket["author"] or {})
                yield row.place.number, pydantic_core.to_json(ticket)
            except BadRow as bad:
                yield row.place.number, self._refusal(row, bad)

    def _refusal(self, row: Row, bad: BadRow) -> Refusal:
        reader, ticket = self.ticket_reader, self._id(row)
        if not row.ended:  # The file may be cut here, which says nothing of the ticket.
            return Refusal(bad.reason, bad.column, ticket if reader.shows_private(row) else None, damage=True)
        if ticket is None and not row.fault and not status_in(reader.header, row, reader.column_map):
            return Refusal(bad.reason, bad.column)  # A total or a footnote.
        joined = bad.reason in ("stray_quote", "too_many_cells")
        return Refusal(bad.reason, bad.column, ticket, damage=joined or ticket is None)

    def _thread(self, rows: list[Row]) -> list[Fields]:
        if self.message_reader is None:
            return []
        thread = []
        for row in rows:
            try:
                thread.append(self.message_reader.message(row))
            except BadRow as bad:
                # The whole ticket waits: the row may be private, or name someone whom the others mention.
                place = _in_messages(row.place.number)
                if bad.column:
                    raise BadRow(bad.reason, f"{bad.column} in {place}") from None
                raise BadRow("broken_message", place) from None
        return in_order(thread)

    def _known(self, author: Fields, requester: Fields) -> Fields:
        """Give the author the role that the tickets give that person."""
        if _identities(author) & _identities(requester):
            return {**author, "role": requester.get("role")}
        return {**author, "role": "agent"} if _identities(author) & self._technicians else author

    @cached_property
    def _technicians(self) -> set[str]:
        return {n for each in self.tickets.people if each.role == "agent" for n in _identities(dict(each))}


def _identities(person: Fields) -> set[str]:
    return {key(person[field]) for field in ("name", "login", "email") if person.get(field)}


def _weight(place: Place, reader: Reader) -> int:
    return place.size + _BYTES_A_CELL * (reader.most_cells + 4)


def _in_messages(number: int) -> str:
    return f"row {number} of the messages file"
