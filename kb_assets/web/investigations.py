"""The routes for investigations. One about the platform needs the inspector, so the server only shows those.

The server has no inspector's login, since `controle` is about every customer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field, StrictBool

from kb_assets.db import activity
from kb_assets.investigation import decisions, inquiry
from kb_assets.investigation.store import Trail
from kb_assets.investigation.view import Shown, show
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.shared import Places, one_of
from kb_assets.ticket import HIGHEST_ID, MAX_LABEL_CHARACTERS
from kb_assets.web.access import AnyCaller, KeyedRoute, Lead, Offset, Searchers, keeps_to_a_limit
from kb_assets.web.failures import RESPONSES

router = APIRouter(prefix="/v1/investigations", route_class=KeyedRoute, responses=RESPONSES)
Number = Annotated[int, Path(ge=1, le=HIGHEST_ID)]
Limit = Annotated[int, Query(ge=1, le=100)]
# Each holds a searcher for seconds, and searches need the others.
_INVESTIGATIONS = Places(
    "investigations",
    1,
    ("busy", "Another investigation is under way. Try again in a moment."),
    patience_seconds=5,
)


class Spike(BaseModel):
    until: date | None = Field(
        default=None, description="The week's last day; by default the newest ticket's."
    )
    about: str | None = Field(default=None, description="A module, a version or a few words.")


class AboutATicket(BaseModel):
    ticket: int | Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS)]


class Decision(BaseModel):
    approved: StrictBool


class Reopening(BaseModel):
    reason: str = Field(max_length=decisions.MAX_REASON_CHARACTERS, description="It is cleaned, then stored.")


@contextmanager
def _one_at_a_time(searchers: SearcherPool, caller: Caller) -> Iterator[Searcher]:
    with one_of(_INVESTIGATIONS, searchers.shared), searchers.searcher(caller) as searcher:
        yield searcher


def _shown(trail: Trail, searcher: Searcher, caller: Caller) -> Shown:
    shown = show(trail, searcher.settings, "portuguese")
    activity.record(searcher.service, caller, "investigation.read", trail.tickets, trail.id)
    return shown


@router.get("", summary="Investigations, newest first")
@keeps_to_a_limit
def listing(caller: AnyCaller, searchers: Searchers, limit: Limit = 20, offset: Offset = 0) -> list[Shown]:
    """List investigations, newest first.

    Staff see every one, and a customer sees those that ran in its own scope. Their texts are in Portuguese.
    """
    with searchers.searcher(caller) as searcher:
        trails = inquiry.store_of(searcher, caller.client).newest(limit, offset)
        tickets = (ticket for trail in trails for ticket in trail.tickets)
        activity.record_reading(searcher.service, caller, "investigation.list", tickets)
        return [show(trail, searcher.settings, "portuguese") for trail in trails]


@router.post("/spike", summary="Investigate why tickets jumped")
@keeps_to_a_limit
def spike(asked: Spike, caller: AnyCaller, searchers: Searchers) -> Shown:
    """Investigate why tickets jumped.

    The answer comes when the investigation stops. The server runs one at a time, and another gets 503 `busy`
    after five seconds. Until the first load has published the history, the answer is 409 `still_loading`.
    """
    with _one_at_a_time(searchers, caller) as searcher:
        until = datetime.combine(asked.until, time.max, searcher.settings.timezone) if asked.until else None
        return _shown(inquiry.spike(searcher, caller, until, asked.about), searcher, caller)


@router.post("/ticket", summary="Investigate what is behind a ticket")
@keeps_to_a_limit
def ticket(asked: AboutATicket, caller: AnyCaller, searchers: Searchers) -> Shown:
    """Investigate what is behind a ticket.

    `ticket` is its id or key. It waits and fails as `POST /v1/investigations/spike` does.
    """
    with _one_at_a_time(searchers, caller) as searcher:
        return _shown(inquiry.ticket(searcher, caller, str(asked.ticket)), searcher, caller)


@router.get("/{number}", summary="One investigation and its trail")
@keeps_to_a_limit
def read(number: Number, caller: AnyCaller, searchers: Searchers) -> Shown:
    """Read an investigation and its steps.

    `incident` is `open` or `closed` if a lead has approved its cause, and otherwise null.
    """
    with searchers.searcher(caller) as searcher:
        return _shown(inquiry.store_of(searcher, caller.client).read(number), searcher, caller)


@router.post("/{number}/resumption", summary="Go on, with a new budget")
@keeps_to_a_limit
def resume(number: Number, caller: AnyCaller, searchers: Searchers) -> Shown:
    """Continue an investigation with a new budget.

    It runs in the scope in which it began. The server lacks the login for an investigation of the platform,
    so it shows those but cannot resume one (409 `cannot_resume`).
    """
    with _one_at_a_time(searchers, caller) as searcher:
        return _shown(inquiry.resume(None, searcher, caller, number), searcher, caller)


@router.post("/{number}/decision", summary="Approve or reject its cause")
@keeps_to_a_limit
def decide(number: Number, decision: Decision, caller: Lead, searchers: Searchers) -> Shown:
    """Approve or reject an investigation's cause.

    It needs a lead. An approved cause becomes a known incident. The answer is 409 if someone decided first,
    or if there is nothing to decide.
    """
    with searchers.searcher(caller) as searcher:
        return _shown(
            decisions.decide(searcher, caller.name, number, decision.approved, caller), searcher, caller
        )


@router.post("/{number}/reopening", summary="Take back the decision on its cause")
@keeps_to_a_limit
def reopen(number: Number, asked: Reopening, caller: Lead, searchers: Searchers) -> Shown:
    """Take back the decision on a cause.

    It needs a lead. The answer is 409 `cannot_reopen` if there is no decision to take back.
    """
    with searchers.searcher(caller) as searcher:
        return _shown(decisions.reopen(searcher, caller.name, number, asked.reason, caller), searcher, caller)


@router.post("/{number}/closure", summary="Close the known incident of its approved cause")
@keeps_to_a_limit
def close(number: Number, caller: Lead, searchers: Searchers) -> Shown:
    """Close a known incident.

    It needs a lead. The answer is 409 `cannot_close` if the investigation has no open incident.
    """
    with searchers.searcher(caller) as searcher:
        return _shown(decisions.close(searcher, caller.name, number, caller), searcher, caller)
