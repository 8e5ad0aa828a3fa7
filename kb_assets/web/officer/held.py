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
    with searchers.session() as session:
        return held.queue(session.service, searchers.database.settings, limit, offset)


@router.post("/held/{ticket:path}/release", status_code=202, summary="Ask to put a ticket back in search")
def release(
    ticket: TicketId, caller: AnyCaller, searchers: Searchers, releasing: Releasing | None = None
) -> Request:
    with searchers.session() as session:
        return held.decide(session.service, caller, ticket, "release", (releasing or Releasing()).version)


@router.post("/held/{ticket:path}/erasure", status_code=202, summary="Ask to erase a ticket for good")
def erase(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> Request:
    with searchers.session() as session:
        return held.decide(session.service, caller, ticket, "erase_ticket")
