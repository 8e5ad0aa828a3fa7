"""The routes for what the officer asks of the pipeline."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from kb_assets.db import requests
from kb_assets.db.typed import Typed
from kb_assets.errors import KbError
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.receipt_words import WORDS
from kb_assets.serving.officer import subjects
from kb_assets.web.access import AnyCaller, Credential, Offset, Searchers, officer_router

MOST_VALUES = 50
LONGEST_VALUE = 200
_WANTED = {
    "name": "a name in letters, of at most 24 words",
    "cpf": "a CPF of 11 digits whose check digits hold",
    "email": "one whole address",
    "phone": "one number, such as (48) 99555-0142",
    "ticket": "a ticket's id or key",
}

router = officer_router()


class Asking(BaseModel):
    """Each list holds up to 50 values of up to 200 characters, all about one person."""

    model_config = ConfigDict(extra="forbid")  # A mistyped field would leave an identifier out of an erasure.

    kind: Literal["preview_access", "preview_erasure", "access", "erasure"]
    names: list[str] = []
    cpfs: list[str] = []
    emails: list[str] = []
    phones: list[str] = []
    tickets: list[str | int] = []
    persons: list[Annotated[int, Field(ge=0, le=100_000)]] = Field(
        default=[],
        max_length=MOST_VALUES,
        description="The numbers chosen among a preview's `people`; 0 for none.",
    )
    preview: UUID | None = Field(default=None, description="The preview that this confirms or chooses from.")


class History(BaseModel):
    requests: list[subjects.Past]
    has_more: bool
    unattended: bool = Field(description="Nothing is carrying requests out.")
    words: dict[str, dict[str, str]] = Field(description="The Portuguese for the codes of a receipt.")


@router.post(
    "/requests", status_code=202, summary="Ask for a preview, a copy of a person's data, or an erasure"
)
def ask(body: Asking, caller: AnyCaller, credential: Credential, searchers: Searchers) -> requests.Request:
    """Ask to copy or erase a person's data.

    First send `preview_access` or `preview_erasure` with the person's identifiers, and read the request until
    it is `done`. Then confirm within an hour: send `access` or `erasure` with the same identifiers and the
    preview's id as `preview`, under the same key or session. Otherwise the answer is 409 `preview_needed` or
    `not_as_previewed`. A confirmation that is sent twice gives the same request. An erasure cannot be undone.

    When a preview's `outcome` is `choose_a_person`, ask for another with its id as `preview` and with
    `persons`. Confirm that second preview, with the same `persons`.

    A bad value gets 422 with `bad_name`, `bad_cpf`, `bad_email`, `bad_phone` or `bad_ticket`, and no value at
    all gets `no_identifier`.
    """
    given = _checked(body)
    with searchers.session() as session:
        return subjects.ask(session.service, caller, credential, body.kind, given, body.preview)


@router.get("/requests", summary="Access and erasure requests and their receipts, newest first")
def history(
    searchers: Searchers, limit: Annotated[int, Query(ge=1, le=200)] = 20, offset: Offset = 0
) -> History:
    """List access and erasure requests, newest first.

    Each has the summary of its receipt. Receipts that a command made are listed too.
    """
    with searchers.session() as session:
        found, attended = (
            subjects.history(session.service, limit + 1, offset),
            requests.is_attended(session.service),
        )
    return History(requests=found[:limit], has_more=len(found) > limit, unattended=not attended, words=WORDS)


@router.get("/requests/{request}", summary="A request's state and, once it has run, its result")
def one(request: UUID, searchers: Searchers) -> requests.Request:
    """Read a request's state and result.

    Ask until `state` is `done` or `failed`. `unattended` means that nothing is carrying requests out: start
    `kb ui`, or run `kb load`.

    `failure` is `directory_changed` if the people who could be meant have changed since the preview,
    `expired` if nothing ran it for 7 days (a preview, for one), and `lost_in_restore` if a restore had no
    base to take it from.
    """
    with searchers.session() as session:
        return subjects.read(session.service, request)


def _checked(body: Asking) -> Typed:
    """Refuse a bad identifier now, by its field and place. Its value is never repeated."""
    fields = {}
    for kind, wanted in _WANTED.items():
        values = [" ".join(str(each).split()) for each in getattr(body, f"{kind}s")]
        if len(values) > MOST_VALUES:
            raise KbError(f"bad_{kind}", f"{kind}s: give at most {MOST_VALUES}.")
        for place, value in enumerate(values, 1):
            if value and not _is_valid(kind, value):
                limit = f"in at most {LONGEST_VALUE} characters"
                raise KbError(f"bad_{kind}", f"{kind}s: value {place} must be {wanted}, {limit}.")
        fields[f"{kind}s"] = tuple(sorted(set(values) - {""}))
    is_erasure = body.kind.endswith("erasure")
    if not any(values for name, values in fields.items() if is_erasure or name != "tickets"):
        raise KbError("no_identifier", "Give names, cpfs, emails or phones; for an erasure, tickets will do.")
    return Typed.model_validate({**fields, "persons": sorted(set(body.persons))})


def _is_valid(kind: str, value: str) -> bool:
    if len(value) > LONGEST_VALUE or not value.isprintable():
        return False
    try:
        return kind == "ticket" or bool(Subject(**{f"{kind}s": (value,)}))
    except KbError:
        return False
