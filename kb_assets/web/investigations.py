"""The routes for investigations. One about the platform needs the inspector, so the server only shows those."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from threading import BoundedSemaphore
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field, StrictBool

from kb_assets.errors import KbError
from kb_assets.investigation import inquiry
from kb_assets.investigation.store import Trail
from kb_assets.investigation.view import Shown, show
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller
from kb_assets.serving.seats import Seats
from kb_assets.ticket import HIGHEST_ID, MAX_LABEL_CHARACTERS
from kb_assets.web.access import AnyCaller, KeyedRoute, Lead, Pool
from kb_assets.web.failures import RESPONSES

router = APIRouter(prefix="/v1/investigations", route_class=KeyedRoute, responses=RESPONSES)
Number = Annotated[int, Path(ge=1, le=HIGHEST_ID)]
_ONE_AT_A_TIME = BoundedSemaphore(1)  # An investigation holds a seat for seconds; search keeps the others.
_LONGEST_WAIT_SECONDS = 5


class Spike(BaseModel):
    until: date | None = Field(
        default=None, description="The week's last day; by default the newest ticket's."
    )
    about: str | None = Field(default=None, description="A module, a version or a few words.")


class AboutATicket(BaseModel):
    ticket: int | Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS)]


class Decision(BaseModel):
    approved: StrictBool


@contextmanager
def _turn(seats: Seats, caller: Caller) -> Iterator[tuple[Searcher, inquiry.Asker]]:
    if not _ONE_AT_A_TIME.acquire(timeout=_LONGEST_WAIT_SECONDS):
        raise KbError("busy", "Another investigation is under way. Try again in a moment.")
    try:
        with seats.searcher(caller.client) as searcher:
            yield searcher, inquiry.Asker(caller.name, caller.client)
    finally:
        _ONE_AT_A_TIME.release()


def _shown(trail: Trail, seats: Seats) -> Shown:
    return show(trail, seats.database.settings, "portuguese")


@router.get("", summary="Investigations, newest first")
def listing(
    caller: AnyCaller,
    seats: Pool,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=HIGHEST_ID)] = 0,
) -> list[Shown]:
    with seats.searcher(caller.client) as searcher:
        return [
            _shown(trail, seats) for trail in inquiry.store_of(searcher, caller.client).newest(limit, offset)
        ]


@router.post("/spike", summary="Investigate why tickets jumped")
def spike(asked: Spike, caller: AnyCaller, seats: Pool) -> Shown:
    until = datetime.combine(asked.until, time.max, seats.database.settings.timezone) if asked.until else None
    with _turn(seats, caller) as (searcher, asker):
        return _shown(inquiry.spike(searcher, asker, until, asked.about), seats)


@router.post("/ticket", summary="Investigate what is behind a ticket")
def ticket(asked: AboutATicket, caller: AnyCaller, seats: Pool) -> Shown:
    with _turn(seats, caller) as (searcher, asker):
        return _shown(inquiry.ticket(searcher, asker, str(asked.ticket)), seats)


@router.get("/{number}", summary="One investigation and its trail")
def read(number: Number, caller: AnyCaller, seats: Pool) -> Shown:
    with seats.searcher(caller.client) as searcher:
        return _shown(inquiry.store_of(searcher, caller.client).read(number), seats)


@router.post("/{number}/resumption", summary="Go on, with a new budget")
def resume(number: Number, caller: AnyCaller, seats: Pool) -> Shown:
    with _turn(seats, caller) as (searcher, asker):
        return _shown(inquiry.resume(None, searcher, asker, number), seats)


@router.post("/{number}/decision", summary="Approve or reject its cause")
def decide(number: Number, decision: Decision, caller: Lead, seats: Pool) -> Shown:
    with seats.searcher(None) as searcher:
        return _shown(inquiry.decide(searcher, caller.name, number, decision.approved), seats)
