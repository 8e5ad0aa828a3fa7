"""A ticket as every source delivers it."""

import hashlib
import math
import re
import unicodedata
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from kb_assets import vocabulary
from kb_assets.hashing import hash64

Role = Literal["client", "agent", "system"]
ATTACHMENT = "attachment"  # In a thread, the role of an attached file's text. No author has it.
CLOSED_STATUSES = frozenset({"closed", "solved"})
MAX_TICKET_BYTES = 10 * 1024 * 1024
MAX_LABEL_CHARACTERS = 500
# Ids below this are kept for the audit's canaries.
LOWEST_ID = -(2**62)
HIGHEST_ID = 2**63 - 1

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TYPED_ID = re.compile(r"\s*#?([-+]?[0-9]{1,19})\s*")
# It holds a digit, or is one long word. "N/A" and "#DIV/0!" are no ids.
_TEXT_ID = re.compile(r"(?=.*\d).{0,199}[^!?]|[\w-]{6,200}")
# A spreadsheet has rounded it, so it may be another ticket's.
_SPOILT_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d\d?|(?:[.,]\d+)?[eE]\+\d+)")
_WHOLE_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,19})\.0+\s*")
_DIGITS = re.compile(r"\s*\d{1,8}\s*")


def id_in(name: str) -> int | None:
    """The id that a person typed, as `101` or `#101`; None for a key, or a number that no ticket can have."""
    number = _TYPED_ID.fullmatch(name)
    return int(number[1]) if number and LOWEST_ID <= int(number[1]) <= HIGHEST_ID else None


def id_of(key: str) -> int:
    """The id of a ticket that its helpdesk names by text, such as `INC0012345`.

    Erasure lists hold it, so it must never change. It lies between 2**52 and 2**53: far above any helpdesk's
    own numbers, and still exact in JavaScript.
    """
    text = tidy(key)
    # People type a key in any case, but ids in mixed case, such as Salesforce's, may differ by nothing else.
    return 2**52 + hash64(text.upper() if text in (text.lower(), text.capitalize()) else text) % 2**52


def id_for(name: str) -> int:
    """The id of the ticket that a person typed, by its number or by its text id."""
    number = id_in(name)
    return id_of(name.strip().removeprefix("#")) if number is None else number


def is_derived(ticket: int) -> bool:
    """Whether the id may be `id_of` a key, and so means nothing to a person or to the helpdesk."""
    return 2**52 <= ticket < 2**53


def number_or_key(value: object) -> object:
    """An id as a source writes it: a whole number, else a text key, else None. Other types pass unchanged."""
    if not isinstance(value, str):
        return value
    if (number := id_in(whole[1] if (whole := _WHOLE_NUMBER.fullmatch(value)) else value)) is not None:
        return number
    text = tidy(value).removeprefix("#")
    return text if _TEXT_ID.fullmatch(text) and not _SPOILT_NUMBER.fullmatch(text) else None


def source_id(value: object) -> object:
    """The id of what a source calls `value`: its number, the one derived from its key, or None."""
    found = number_or_key(value)
    return id_of(found) if isinstance(found, str) else found


def is_absent(value: object) -> bool:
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
    said = vocabulary.yes_or_no(value) if isinstance(value, str) else None
    return value if said is None else said


def _status(value: object) -> object:
    value = keyword(value)
    return vocabulary.status_of(value) or value if isinstance(value, str) else value


def _role(value: object) -> object:
    """An unknown role is left for the thread to tell, which costs less than the ticket would."""
    return vocabulary.ROLES.get(vocabulary.key(str(value)))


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
SourceId = Annotated[TicketId, BeforeValidator(source_id)]
OptionalMoment = Annotated[Moment | None, BeforeValidator(_blank_is_absent)]
Label = Annotated[Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS)] | None, BeforeValidator(_label)]
Flag = Annotated[bool | None, BeforeValidator(_flag)]


def by_name(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that are present, under names in lower case."""
    return {name.strip().lower(): value for name, value in fields.items() if not is_absent(value)}


class Record(BaseModel):
    """A JSON object in which null means absent and field names may be in any letter case."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        return by_name(fields) if isinstance(fields, dict) else fields


class Author(Record):
    name: Label = None
    role: Annotated[Role | None, BeforeValidator(_role)] = None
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
    id: Annotated[SourceId | None, WrapValidator(_or_absent)] = None
    author: Author | None = None
    created_at: OptionalMoment = None
    text: str = ""
    internal: Flag = False
    solution: Flag = None
    refused: Flag = None  # It was offered as the solution, and the customer turned it down.
    attachments: Files = ()


def _target(value: object) -> object:
    if (found := number_or_key(str(value)) if isinstance(value, str | int | float) else None) is None:
        raise PydanticCustomError("int_type", "expected an id or a key")
    return found


class Link(Record):
    to: Annotated[int | str, BeforeValidator(_target)]
    kind: Annotated[
        Literal["duplicate", "related"] | None, BeforeValidator(lambda word: vocabulary.link_kind(str(word)))
    ] = "related"


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


class Ticket(Record):
    id: SourceId
    status: Annotated[str, BeforeValidator(_status)]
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
    links: Annotated[tuple[Link, ...], AfterValidator(lambda links: tuple(x for x in links if x.kind))] = ()
    attachments: Files = ()
    # The projects, entities, categories and queues that it lies under. They only decide its scope.
    groups: Annotated[
        tuple[Label, ...] | None, BeforeValidator(_listed), WrapValidator(_or_absent), Field(exclude=True)
    ] = None

    @model_validator(mode="wrap")
    @classmethod
    def _keyed_by_a_text_id(cls, fields: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        ticket = validate(fields)
        if ticket.key is None and is_derived(ticket.id) and isinstance(fields, dict):
            written = number_or_key(by_name(fields)["id"])
            return ticket.model_copy(update={"key": written}) if isinstance(written, str) else ticket
        return ticket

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
        # Comparing models is slow, and a thread has few authors who write often.
        every = filter(None, (self.author, *(m.author for m in self.messages)))
        return set({(a.name, a.role, a.login, a.email): a for a in every}.values())

    @property
    def reporter(self) -> Author | None:
        """Its author, or else whoever wrote the message that opens it. An agent's answer to it does not."""
        if self.author and (self.author.login or self.author.email or self.author.name):
            return self.author
        first = next((message.author for message in self.messages if not message.internal), None)
        is_described = bool(self.description or self.original_description)
        return first if first and (first.role == "client" or not is_described) else None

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
