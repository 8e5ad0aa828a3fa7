"""Tickets as JSON Lines, plain or gzipped: one ticket a line."""

import gzip
import zlib
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import IO

import pydantic_core
from pydantic import TypeAdapter, ValidationError

from kb_assets.errors import KbError
from kb_assets.sources.port import FileSource, Line, readable
from kb_assets.ticket import MAX_TICKET_BYTES, Refusal, Ticket, TicketId

# Escapes such as \u00e7 make a line up to three times as long as the ticket in it.
_MAX_LINE_BYTES = 3 * MAX_TICKET_BYTES
_TICKET_ID: TypeAdapter[int] = TypeAdapter(TicketId)
_REASONS = {"missing": "missing_field", "no_text": "no_text"}


class JsonLinesSource(FileSource):
    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        return ((number, line or Refusal("too_large")) for number, line in read_file(readable(self.path)))


def read_file(path: Path) -> Iterator[tuple[int, bytes | None]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield from numbered_lines(file, _MAX_LINE_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise KbError(
            "broken_source", f"{path} is cut short or is not gzip; nothing was changed. Export it again."
        ) from None


def numbered_lines(file: IO[bytes] | gzip.GzipFile, limit: int) -> Iterator[tuple[int, bytes | None]]:
    """Each line that is not blank, with its number. One over `limit` bytes is None, and is never held whole."""
    number = 0
    while line := file.readline(limit + 1):
        number += 1
        if len(line) > limit:
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 20)
            yield number, None
        elif line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, line


def parse_object(line: bytes | None) -> dict[str, object] | Refusal:
    if line is None:
        return Refusal("too_large")
    try:
        fields = pydantic_core.from_json(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return Refusal("not_utf8")
    except ValueError:
        return Refusal("invalid_json")
    return fields if isinstance(fields, dict) else Refusal("not_an_object")


def parse_ticket(line: bytes | Refusal | None, timezone: tzinfo) -> Ticket | Refusal:
    if isinstance(line, Refusal):
        return line
    fields = parse_object(line)
    if isinstance(fields, Refusal):
        return fields
    if line and len(line) > MAX_TICKET_BYTES and len(pydantic_core.to_json(fields)) > MAX_TICKET_BYTES:
        return Refusal("too_large", ticket=_id_if_any(fields))
    try:
        return Ticket.model_validate(fields, context={"timezone": timezone})
    except ValidationError as error:
        return refusal_of(error, _id_if_any(fields))


def refusal_of(error: ValidationError, ticket: int | None = None) -> Refusal:
    problem = error.errors(include_input=False)[0]
    fallback = "invalid_date" if problem["type"].startswith("date") else "invalid_field"
    return Refusal(
        _REASONS.get(problem["type"], fallback), ".".join(map(str, problem["loc"])) or None, ticket
    )


def _id_if_any(fields: dict[str, object]) -> int | None:
    try:
        return _TICKET_ID.validate_python({name.strip().lower(): v for name, v in fields.items()}.get("id"))
    except ValidationError:
        return None
