"""A leak that someone on the staff has seen in a ticket."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from kb_assets.db import activity, limits, revocations
from kb_assets.db.leak_reports import withdraw_reported
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller
from kb_assets.ticket import id_for, tidy

_SQL = queries("held")
_SERVED = queries("lineage")["with_key"]
_FIELDS = {"title": "titulo", "opening": "descricao", "solution": "solucao", "message": "mensagem"}


class Details(BaseModel):
    """All optional. Any other field or value is ignored, so that no leak stays in search over a detail."""

    kind: Literal["name", "document", "contact", "secret", "financial", "sensitive", "other"] | None = None
    place: Literal["title", "opening", "solution", "message"] | None = None
    message: Annotated[int, Field(ge=1, le=1_000_000, strict=True)] | None = Field(
        default=None, description="Its place among the case's `messages`, from 1."
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_nothing(cls, value: object, validate: ValidatorFunctionWrapHandler) -> Any:
        with suppress(ValidationError):
            return validate(value)
        return None


class Reported(Details):
    """The ticket, and the details that were understood."""

    ticket: int


def report(searcher: Searcher, caller: Caller, name: str, details: Details) -> Reported:
    """Once this returns, no reader is shown the ticket."""
    service, ticket = searcher.cleaner.service, _known(searcher, name)
    field = _FIELDS.get(details.place or ("message" if details.message else ""))
    values = {
        "id": ticket,
        "by": caller.name,
        "kind": details.kind,
        "field": field,
        "message": details.message,
    }
    with holding(service, Lock.HELD, str(ticket)), service.transaction():
        if service.execute(_SQL["report"], values).rowcount:
            activity.record(service, caller, "leak.report", [ticket])
    revocations.note_from_the_server(searcher.settings, reported=[ticket])
    withdraw_reported(service)
    return Reported(ticket=ticket, **dict(details))


def _known(searcher: Searcher, name: str) -> int:
    """Give the id of the closed or open ticket that has this number, text id or key, within the caller's limit."""
    service = searcher.cleaner.service  # A held ticket is in no table that a limit reads.
    key = {"key": tidy(name).removeprefix("#").strip()}
    ticket = id_for(key["key"])
    if service.one(bool, _SQL["is_known"], {"id": ticket}) and limits.within(searcher.service, [ticket]):
        return ticket
    held = limits.within(searcher.service, service.all(int, _SQL["named"], key))
    named = {*searcher.reader.all(int, _SERVED, key), *held}
    if len(named) != 1:
        raise KbError("not_found", "No one ticket in the base has that id or key.")
    return named.pop()
