"""A ticket as every source delivers it, and the rule that says which tickets belong in the base."""

import hashlib
import math
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

Role = Literal["client", "agent", "system"]
ATTACHMENT = "attachment"  # In a thread, the role of an attached file's text. No author has it.
CLOSED_STATUSES = frozenset({"closed", "solved"})
# Neither solved nor waiting for a solution.
_DROPPED_STATUSES = frozenset({"rejected", "cancelled", "canceled", "deleted", "spam"})
MAX_TICKET_BYTES = 10 * 1024 * 1024
MAX_LABEL_CHARACTERS = 500
# Ids below this are kept for the audit's canaries.
LOWEST_ID = -(2**62)
HIGHEST_ID = 2**63 - 1

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TYPED_ID = re.compile(r"\s*#?([-+]?[0-9]{1,19})\s*")
_DIGITS = re.compile(r"\s*\d{1,8}\s*")


def id_in(name: str) -> int | None:
    """The id that a person typed, as `101` or `#101`; None for a key, or a number that no ticket can have."""
    number = _TYPED_ID.fullmatch(name)
    return int(number[1]) if number and LOWEST_ID <= int(number[1]) <= HIGHEST_ID else None


def _is_absent(value: object) -> bool:
    # NaN is how a table's empty cell reaches JSON through Python.
    return value is None or (isinstance(value, float) and math.isnan(value))


def _blank_is_absent(value: object) -> object:
    return value.strip() or None if isinstance(value, str) else value


def tidy(text: str) -> str:
    """A name or a label with its accents composed and plain single spaces, so that equal ones compare equal."""
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", text)).split())


def _label(value: object) -> object:
    return tidy(value) or None if isinstance(value, str) else value


def keyword(value: object) -> object:
    return _blank_is_absent(value.lower() if isinstance(value, str) else value)


def _flag(value: object) -> object:
    value = keyword(value)
    return {"sim": True, "não": False, "nao": False}.get(value, value) if isinstance(value, str) else value


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise PydanticCustomError("int_type", "expected a whole number")
    return value


def _not_a_bare_date_number(value: object) -> object:
    # 20240301 would be read as seconds since 1970.
    if isinstance(value, str | int) and _DIGITS.fullmatch(str(value)):
        raise PydanticCustomError("datetime_type", "expected an ISO 8601 date")
    return value.strip() if isinstance(value, str) else value


def in_utc(moment: datetime, zone: tzinfo) -> datetime:
    """`moment` in UTC; one that names no offset is read in `zone`."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def _in_utc(moment: datetime, info: ValidationInfo) -> datetime:
    if not 1 < moment.year < 9999:
        raise PydanticCustomError("datetime_type", "the year is out of range")
    return in_utc(moment, info.context["timezone"] if info.context else UTC)


TicketId = Annotated[int, Field(ge=LOWEST_ID, le=HIGHEST_ID), BeforeValidator(_not_a_flag)]
Moment = Annotated[datetime, BeforeValidator(_not_a_bare_date_number), AfterValidator(_in_utc)]
OptionalMoment = Annotated[Moment | None, BeforeValidator(_blank_is_absent)]
Label = Annotated[Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS)] | None, BeforeValidator(_label)]
Flag = Annotated[bool | None, BeforeValidator(_flag)]


class Record(BaseModel):
    """A JSON object in which null means absent and field names may be in any letter case."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        # Ignoring "Confidential" for its capital would publish the ticket.
        return {name.strip().lower(): value for name, value in fields.items() if not _is_absent(value)}


class Author(Record):
    name: Label = None
    role: Annotated[Role | None, BeforeValidator(keyword)] = None
    login: Label = None
    email: Label = None


def _or_absent(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


class Attachment(Record):
    path: Annotated[str | None, WrapValidator(_or_absent)] = None
    internal: Flag = False
    created_at: Annotated[OptionalMoment, WrapValidator(_or_absent)] = None


def _listed_files(value: object) -> object:
    """Exports list files in ways of their own. That costs the file, which then has no path, and never the ticket."""
    if not isinstance(value, list | tuple):
        value = [value] if value and isinstance(value, str | dict) else []
    return [each if isinstance(each, dict | Attachment) else {"path": str(each)} for each in value if each]


Files = Annotated[tuple[Attachment, ...], BeforeValidator(_listed_files)]


class Message(Record):
    id: Annotated[int, Field(ge=LOWEST_ID, le=HIGHEST_ID)] | None = None
    author: Author | None = None
    created_at: OptionalMoment = None
    text: str = ""
    internal: Flag = False
    solution: Flag = None
    refused: Flag = None  # It was offered as the solution, and the customer turned it down.
    attachments: Files = ()


class Link(Record):
    to: TicketId
    kind: Annotated[Literal["duplicate", "related"], BeforeValidator(keyword)] = "related"


class Ticket(Record):
    id: TicketId
    status: Annotated[str, BeforeValidator(keyword)]
    opened_at: Moment
    key: Label = None
    title: str = ""
    description: str = ""
    original_description: str = ""
    client: Label = None
    confidential: Flag = False
    closed_at: OptionalMoment = None
    updated_at: OptionalMoment = None
    nature: Label = None
    subject: str = ""
    module: Label = None
    version: Label = None
    author: Author | None = None
    messages: tuple[Message, ...] = ()
    links: tuple[Link, ...] = ()
    attachments: Files = ()

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        texts = (self.title, self.description, self.original_description, *(m.text for m in self.messages))
        if not any(text.strip() for text in texts):
            raise PydanticCustomError("no_text", "a ticket needs some text")
        return self

    @property
    def closing_time(self) -> datetime:
        said = [message.created_at for message in self.messages if message.created_at]
        return self.closed_at or max(said, default=self.opened_at)

    def complaint(self) -> Self:
        """The ticket as it arrived, without the conversation that followed."""
        public = (message.text for message in self.messages if not message.internal)
        text = self.original_description or self.description or next(public, "")
        later = {"messages": (), "links": (), "attachments": (), "updated_at": None, "closed_at": None}
        return self.model_copy(
            update={"description": text, "original_description": "", "status": "open", **later}
        )

    @property
    def authors(self) -> set[Author]:
        return {author for author in (self.author, *(m.author for m in self.messages)) if author}

    @property
    def files(self) -> list[Attachment]:
        """Its own attachments, then its messages', which take their message's time and privacy."""
        return [*self.attachments] + [
            each.model_copy(update={"internal": each.internal or m.internal, "created_at": m.created_at})
            for m in self.messages
            for each in m.attachments
        ]

    def digest(self, salt: str) -> bytes:
        """Equal for the same ticket however its file spells it."""
        canonical = salt + self.model_dump_json(exclude_defaults=True, exclude_none=True)
        return hashlib.blake2b(canonical.encode(), digest_size=16).digest()


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a source's record is no ticket. It names a field, never a value."""

    reason: str
    field: str | None = None
    ticket: int | None = None

    def __str__(self) -> str:
        return _REFUSALS[self.reason].format(field=self.field)


_REFUSALS = {
    "too_large": "it is over the size limit",
    "not_utf8": "it is not UTF-8; save the file as UTF-8",
    "invalid_json": "it is not one whole JSON value; write one object a line",
    "not_an_object": "it is not a JSON object; write one object a line",
    "missing_field": "the field {field} is missing",
    "invalid_field": "the field {field} has a value of the wrong kind or size",
    "invalid_date": "the field {field} is not an ISO 8601 date such as 2024-03-01T09:12:00-03:00",
    "no_text": "it has no text",
    "unreadable_id": "the column {field} is not a whole number; name the right one in a --columns file",
    "unreadable_date": "the column {field} is not a date, or not in the file's order; mend it or pass --dates",
    "unreadable_flag": "the column {field} says neither yes nor no",
    "unknown_status": "the column {field} has an unknown status; add it under [statuses] in a --columns file",
    "unknown_role": "the column {field} is not client, agent or system; mend it or ignore it in a --columns file",
    "too_many_cells": "it has more cells than the header; put a text that holds the separator in quotes",
    "too_few_cells": "it has fewer cells than the header",
    "stray_quote": "it has a quote out of place; inside a quoted cell, write each quote twice",
    "broken_message": "{field} has a stray quote, or more or fewer cells than its header",
    "message_without_ticket": "{field} belongs to no ticket of the export",
    "duplicate_id": "an earlier line has the same id; if the two differ, neither is loaded",
}


@dataclass(frozen=True, slots=True)
class Scope:
    timezone: tzinfo
    cutoff_date: date | None = None
    customers_only: bool = False

    def is_open(self, ticket: Ticket) -> bool:
        """Whether it waits for a solution, and would belong in the base once it had one."""
        if ticket.status in CLOSED_STATUSES | _DROPPED_STATUSES:
            return False
        return not self.excludes(ticket.model_copy(update={"status": "closed"}))

    def excludes(self, ticket: Ticket) -> str | None:
        """The reason code that keeps `ticket` out of the base, if there is one."""
        if ticket.confidential:
            return "confidential"
        if ticket.status not in CLOSED_STATUSES:
            return "not_closed"
        if self.customers_only and ticket.client is None:
            return "no_customer"
        if self.cutoff_date and ticket.closing_time < datetime.combine(
            self.cutoff_date, time(), self.timezone
        ):
            return "before_cutoff"
        return None
