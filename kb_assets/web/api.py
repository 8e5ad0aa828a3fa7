"""The routes for suggestions, tickets and feedback. Each searches in its caller's scope."""

from typing import Annotated
from uuid import UUID

from fastapi import Path, Query
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from kb_assets.db import activity
from kb_assets.search.question import MAX_RESULTS, Question
from kb_assets.search.ranker import SHOWN
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.serving import answers, cases, insights
from kb_assets.ticket import HIGHEST_ID, LOWEST_ID, SourceId
from kb_assets.web.access import (
    AnyCaller,
    AnyKeyRoute,
    Lead,
    Offset,
    Searchers,
    keyed_router,
)

router, for_every_role = keyed_router(), keyed_router(AnyKeyRoute)
TicketId = Annotated[SourceId, Path(description="Its number, or the text that is its id in the helpdesk.")]
Days = Annotated[int, Query(ge=1, le=3660)]


class Asking(BaseModel):
    """A date without an offset is read in KB_TIMEZONE."""

    text: str = ""
    title: str | None = None
    k: int = Field(default=SHOWN, ge=1, le=MAX_RESULTS)
    ranking: str = DEFAULT_RANKING
    client: str | None = None
    before: str | None = Field(default=None, examples=["2025-03-01"])
    since: str | None = None
    tier: str | None = Field(default=None, examples=["high", "medium", "low"])
    nature: str | None = None
    subject: str | None = None
    module: str | None = None
    version: str | None = None


class Verdict(BaseModel):
    question_id: UUID
    ticket: int = Field(ge=LOWEST_ID, le=HIGHEST_ID)
    helped: bool


class Me(BaseModel):
    name: str
    client: str | None
    lead: bool
    role: str = Field(examples=["agent", "lead", "officer", "customer"])


@for_every_role.get("/me", summary="Whose key this is")
def me(caller: AnyCaller) -> Me:
    return Me(name=caller.name, client=caller.client, lead=caller.is_lead, role=caller.role)


@router.post("/suggestions", summary="Solved cases for a new problem")
def suggestions(asking: Asking, caller: AnyCaller, searchers: Searchers) -> answers.Answered:
    context = {"timezone": searchers.database.settings.timezone}
    try:
        question = Question.model_validate(dict(asking), context=context)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
    with searchers.searcher(caller.client) as searcher:
        answer = answers.ask(searcher, caller, question, asking.k, asking.ranking)
        activity.record_reading(searcher.service, caller, "case.search", answer.quoted)
    return answer


@router.get("/filters", summary="The values to filter by")
def filters(caller: AnyCaller, searchers: Searchers) -> dict[str, list[str]]:
    with searchers.searcher(caller.client) as searcher:
        return cases.filter_values(searcher)


@router.get("/tickets/{ticket:path}/suggestions", summary="Solved cases for an open ticket")
def suggestions_for_open(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> answers.AnsweredTicket:
    with searchers.searcher(caller.client) as searcher:
        answer = answers.ask_for_open(searcher, caller, ticket)
        activity.record_reading(searcher.service, caller, "open_ticket.read", [ticket, *answer.quoted])
    return answer


@router.get("/open-tickets", summary="Open tickets, newest first")
def open_tickets(
    caller: AnyCaller,
    searchers: Searchers,
    client: Annotated[str | None, Query(pattern=r"^[^\x00]+$")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 50,
    offset: Offset = 0,
) -> list[answers.OpenTicket]:
    with searchers.searcher(caller.client) as searcher:
        found = answers.newest_open(searcher, client, limit, offset)
        activity.record_reading(searcher.service, caller, "open_ticket.list", (each.ticket for each in found))
    return found


@router.post("/feedback", summary="Say whether a suggestion or a weaker case helped")
def feedback(verdict: Verdict, caller: AnyCaller, searchers: Searchers) -> Verdict:
    with searchers.session() as session:
        answers.give_verdict(session.service, caller, verdict.question_id, verdict.ticket, verdict.helped)
    return verdict


@router.put("/tickets/{ticket:path}/retirement", status_code=204, summary="Take a stale fix out of search")
def retire(ticket: TicketId, caller: Lead, searchers: Searchers) -> None:
    with searchers.searcher(None) as searcher:
        cases.retire(searcher, caller, ticket)


@router.delete("/tickets/{ticket:path}/retirement", status_code=204, summary="Put it back")
def reinstate(ticket: TicketId, caller: Lead, searchers: Searchers) -> None:
    with searchers.searcher(None) as searcher:
        cases.reinstate(searcher, caller, ticket)


# A text id may hold a slash, so this comes after the other routes of a ticket.
@router.get("/tickets/{ticket:path}", summary="A solved ticket, cleaned")
def case(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> cases.Case:
    with searchers.searcher(caller.client) as searcher:
        found = cases.read_case(searcher, ticket)
        activity.record_reading(searcher.service, caller, "case.read", [ticket])
    return found


@router.get("/insights", summary="Helpfulness, reuse and questions with no good answer")
def lead_insights(caller: Lead, searchers: Searchers, days: Days = 90) -> insights.Insights:
    with searchers.searcher(None) as searcher:
        found = insights.gather(searcher, days)
        activity.record_reading(searcher.service, caller, "insights.read", found.quoted)
    return found
