"""The routes of the officer's queue of held tickets."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from kb_assets.db.requests import Request
from kb_assets.serving.officer import held
from kb_assets.web.access import AnyCaller, Offset, Searchers, officer_router
from kb_assets.web.api import TicketId

router = officer_router()


class Releasing(BaseModel):
    version: str | None = Field(default=None, description="The ticket's, as the queue gave it.")


@router.get("/held", summary="The tickets that the audit holds or that staff reported")
def queue(
    searchers: Searchers, limit: Annotated[int, Query(ge=1, le=200)] = 50, offset: Offset = 0
) -> held.Queue:
    """List the tickets held out of search.

    Those that staff reported come first, then those that the leak audit has held longest. No ticket text is
    shown. `state` is `closed`, `open`, or `absent` for a reported ticket that has left the base and may
    return.
    """
    with searchers.session() as session:
        return held.queue(session.service, searchers.database.settings, limit, offset)


@router.post("/held/{ticket:path}/release", status_code=202, summary="Ask to put a ticket back in search")
def release(
    ticket: TicketId, caller: AnyCaller, searchers: Searchers, releasing: Releasing | None = None
) -> Request:
    """Ask to release a held ticket.

    The pipeline carries the request out, and its result says whether the ticket is `still_held`. If `version`
    is out of date, the answer is 409 `held_changed`. While a release waits, asking again gives the same
    request. While an erasure waits, the answer is 409 `decision_waiting`.
    """
    with searchers.session() as session:
        return held.decide(session.service, caller, ticket, "release", (releasing or Releasing()).version)


@router.post("/held/{ticket:path}/erasure", status_code=202, summary="Ask to erase a ticket for good")
def erase(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> Request:
    """Ask to erase a held ticket for good.

    The pipeline carries the request out, and its result is the receipt. The helpdesk keeps its copy. While an
    erasure waits, asking again gives the same request. While a release waits, the answer is 409
    `decision_waiting`.
    """
    with searchers.session() as session:
        return held.decide(session.service, caller, ticket, "erase_ticket")
