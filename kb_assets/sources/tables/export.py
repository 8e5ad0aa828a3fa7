"""Joins each ticket to its messages, a batch at a time, so that memory is bounded and no text goes to disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pydantic_core

from kb_assets.sources.port import Line
from kb_assets.sources.tables.cells import read_id
from kb_assets.sources.tables.records import BadRow, Fields, Reader
from kb_assets.sources.tables.survey import MessageSurvey, TicketSurvey
from kb_assets.sources.tables.table import Place, Row
from kb_assets.sources.tables.words import key
from kb_assets.ticket import MAX_TICKET_BYTES, Refusal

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
        # Negative, because each line's number is its own and the tickets' rows have the positive ones.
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
                ticket["messages"][:0] = self._thread(
                    [found[place] for place in places if place in found], ticket
                )
                yield row.place.number, pydantic_core.to_json(ticket)
            except BadRow as bad:
                yield row.place.number, Refusal(bad.reason, bad.column, self._id(row))

    def _thread(self, rows: list[Row], ticket: Fields) -> list[Fields]:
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
        if "author_role" not in self.message_reader.header.columns:
            for author in filter(None, (message["author"] for message in thread)):
                author["role"] = self._role(author, ticket["author"] or {})
        for field in ("id", "created_at"):
            if all(message[field] is not None for message in thread):
                thread.sort(key=lambda message: message[field])
        return thread

    def _role(self, author: Fields, requester: Fields) -> str | None:
        if _marks(author) & _marks(requester):
            return requester.get("role")
        return "agent" if _marks(author) & self._technicians else None

    @cached_property
    def _technicians(self) -> set[str]:
        return {
            key(mark) for *marks, role in self.tickets.people if role == "agent" for mark in marks if mark
        }


def _marks(person: Fields) -> set[str]:
    return {key(person[field]) for field in ("name", "login", "email") if person.get(field)}


def _weight(place: Place, reader: Reader) -> int:
    return place.size + _BYTES_A_CELL * (reader.most_cells + 4)


def _in_messages(number: int) -> str:
    return f"row {number} of the messages file"
