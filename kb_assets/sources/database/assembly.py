"""A ticket's rows, from every query, as one line of the ticket format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import pydantic_core

from kb_assets.sources.database.queries import PERSON, Query
from kb_assets.sources.database.values import Row, ticket_number
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import MAX_LABEL_CHARACTERS, MAX_TICKET_BYTES
from kb_assets.vocabulary import status_of

People = Mapping[str, Row]  # By `author_id`, as text.


@dataclass
class Parts:
    tickets: list[Row] = field(default_factory=list)
    messages: list[tuple[int, Row]] = field(default_factory=list)  # With the place of the query in its file.
    links: list[Row] = field(default_factory=list)
    attachments: list[tuple[int, Row]] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    changed_at: datetime | None = None

    def add(self, query: Query, place: int, row: Row) -> None:
        self.changed_at = max(filter(None, (self.changed_at, latest(query, row))), default=None)
        if query.kind == "tickets":
            self.tickets.append(row)
        elif query.kind == "links":
            self.links.append(row)
        elif query.kind == "attachments":
            self.attachments.append((0, row))  # Files go by time alone, whichever query gave them.
        elif query.kind == "groups":
            self.groups |= {str(row[name])[:MAX_LABEL_CHARACTERS] for name in ("name", "code") if name in row}
        elif str(row.get("text", "")).strip():  # One without text still dates a change.
            self.messages.append((place, row))

    @property
    def author_ids(self) -> set[object]:
        rows = (*self.tickets, *(row for _, row in self.messages))
        return {row["author_id"] for row in rows if "author_id" in row}

    def line(self, number: int, people: People) -> bytes | Refusal:
        first, *others = self.tickets
        if any(other != first for other in others):
            return Refusal("duplicate_id", ticket=number)
        links = {(row["to_id"], row.get("kind", "related")) for row in self.links if "to_id" in row}
        ticket = {
            **_with_author(first, people),
            "messages": [_message(row, people) for _, row in sorted(self.messages, key=_order)],
            "links": [
                {"to": to, "kind": kind}
                for to, kind in sorted(links, key=repr)
                if ticket_number(to) != number
            ],
            "groups": sorted(self.groups),
        }
        if (fallback := ticket.pop("fallback_status", None)) and not status_of(str(first.get("status"))):
            ticket["status"] = fallback
        if self.attachments:
            ticket["attachments"] = [_attachment(row) for _, row in sorted(self.attachments, key=_order)]
        if not isinstance(first.get("updated_at"), str):
            ticket["updated_at"] = self.changed_at
        try:
            line = pydantic_core.to_json(ticket)
        except pydantic_core.PydanticSerializationError:
            return Refusal("not_utf8", ticket=number)
        return line if len(line) <= MAX_TICKET_BYTES else Refusal("too_large", ticket=number)


def latest(query: Query, row: Row) -> datetime | None:
    return max((row[name] for name in query.stamps if isinstance(row.get(name), datetime)), default=None)


def person(row: Row) -> Row:
    """Turn a row of `people` into an author. A stray byte in a name must not cost every ticket of its owner."""
    fields = {**row, "name": " ".join(str(row[part]) for part in ("name", "surname") if part in row)}
    return {
        name: str(fields[name]).encode("utf-8", "replace").decode() for name in PERSON if fields.get(name)
    }


def _with_author(row: Row, people: People) -> Row:
    own = {name: row[f"author_{name}"] for name in PERSON if f"author_{name}" in row}
    author = {**own, **people.get(str(row.get("author_id")), {})}
    fields = {name: value for name, value in row.items() if not name.startswith("author_")}
    return {**fields, "author": author} if author else fields


def _message(row: Row, people: People) -> Row:
    fields = _with_author(row, people)
    return {name: value for name, value in fields.items() if name not in ("ticket_id", "updated_at")}


def _attachment(row: Row) -> Row:
    """A stray byte in a file's name costs that file, not its ticket."""
    path = str(row.get("path", "")).encode("utf-8", "replace").decode()
    return {"path": path, "internal": row.get("internal"), "created_at": row.get("created_at")}


def _order(message: tuple[int, Row]) -> tuple[object, ...]:
    """Order by time, then by query and id. The order is total, so the database's order of rows changes nothing."""
    place, row = message
    moment, number = row.get("created_at"), str(row.get("id", ""))
    seconds = moment.timestamp() if isinstance(moment, datetime) else float("inf")
    return seconds, place, len(number), number, repr(row)
