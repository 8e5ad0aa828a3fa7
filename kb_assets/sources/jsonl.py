"""Tickets as JSON Lines, one a line, or as one JSON array; plain or gzipped."""

import gzip
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import IO

import pydantic_core
from pydantic import TypeAdapter, ValidationError

from kb_assets.sources.column_map import MARK_FIELDS, ColumnMap, bad_map
from kb_assets.sources.json_marks import apply_marks, shows_private
from kb_assets.sources.marks import UnreadableMark
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import FileSource, Line, readable, unzipped
from kb_assets.ticket import MAX_TICKET_BYTES, SourceId, Ticket, by_name

# Escapes such as \u00e7 make a line up to three times as long as the ticket in it.
_MAX_LINE_BYTES = 3 * MAX_TICKET_BYTES
_MAX_ARRAY_BYTES = 200_000_000  # An array is held in memory whole.
_BOM = b"\xef\xbb\xbf"
_REMARKS = (b"#", b"//", b"```")
_TICKET_ID: TypeAdapter[int] = TypeAdapter(SourceId)
_NO_MAP = ColumnMap()
_REASONS = {"missing": "missing_field", "no_text": "no_text"}


class JsonLinesSource(FileSource):
    def column_map(self) -> ColumnMap:
        names = self.operators_map()
        if others := sorted((names.tickets | names.messages).keys() - MARK_FIELDS):
            raise bad_map(
                f"{self.options.columns} names {others[0]}. For JSON Lines, a map takes only confidential, "
                "internal, public, [statuses] and `ignore`."
            )
        return names

    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        with unzipped(readable(self.path)) as file:
            if items := _array(file):
                yield from enumerate(map(pydantic_core.to_json, items), 1)
                return
            file.seek(0)
            for number, line in numbered_lines(file, _MAX_LINE_BYTES):
                if not (line and line.removeprefix(_BOM).startswith(_REMARKS)):
                    yield number, line or Refusal("too_large", damage=True)


def _array(file: IO[bytes] | gzip.GzipFile) -> list[object] | None:
    start = file.read(100).removeprefix(_BOM).lstrip()
    if start.startswith(b"["):
        with suppress(ValueError):  # Its lines are then refused one by one, with their numbers.
            return list(pydantic_core.from_json(start + file.read(_MAX_ARRAY_BYTES)))
    return None


def numbered_lines(file: IO[bytes] | gzip.GzipFile, limit: int) -> Iterator[tuple[int, bytes | None]]:
    """Give each line that is not blank, with its number. One over `limit` bytes is None, and is never held whole."""
    # Latin-1 keeps every byte as it is, and text mode knows every kind of line break.
    with io.TextIOWrapper(file, "latin-1") as text:
        number = 0
        while line := text.readline(limit + 1):
            number += 1
            if len(line) > limit:
                while line and not line.endswith("\n"):
                    line = text.readline(1 << 20)
                yield number, None
            elif (written := line.encode("latin-1")).removeprefix(_BOM).strip():
                yield number, written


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


def parse_ticket(line: bytes | Refusal, timezone: tzinfo, names: ColumnMap | None = None) -> Ticket | Refusal:
    if isinstance(line, Refusal):
        return line
    names = names or _NO_MAP
    fields = parse_object(line)
    if isinstance(fields, Refusal):
        return replace(fields, ticket=_id_if_confidential(line, names), damage=True)
    refusal = Refusal("too_large")
    if len(line) <= MAX_TICKET_BYTES or len(pydantic_core.to_json(fields)) <= MAX_TICKET_BYTES:
        try:
            apply_marks(fields, names)
            ticket = Ticket.model_validate(fields, context={"timezone": timezone})
            status = names.statuses and names.status(str(by_name(fields)["status"]))
            return ticket.model_copy(update={"status": status}) if status else ticket
        except UnreadableMark as mark:
            refusal = Refusal("invalid_field", str(mark))
        except ValidationError as error:
            refusal = refusal_of(error)
    number = _id_if_any(fields)
    is_footer = by_name(fields).keys().isdisjoint(("id", "status", "opened_at"))
    return replace(refusal, ticket=number, damage=number is None and not is_footer)


def _id_if_confidential(line: bytes, names: ColumnMap) -> int | None:
    with suppress(ValueError):
        fields = pydantic_core.from_json(line.decode("utf-8-sig", "replace").rstrip(), allow_partial=True)
        # A number at the very end may have lost digits.
        if isinstance(fields, dict) and shows_private(fields, names) and list(fields)[-1].lower() != "id":
            return _id_if_any(fields)
    return None


def refusal_of(error: ValidationError) -> Refusal:
    problem = error.errors(include_input=False)[0]
    fallback = "invalid_date" if problem["type"].startswith("date") else "invalid_field"
    return Refusal(_REASONS.get(problem["type"], fallback), ".".join(map(str, problem["loc"])) or None)


def _id_if_any(fields: dict[str, object]) -> int | None:
    try:
        return _TICKET_ID.validate_python(by_name(fields).get("id"))
    except ValidationError:
        return None
