"""The routes for suggestions, tickets and feedback. Each searches in its caller's scope."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, Path, Query
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, StrictBool, ValidationError

from kb_assets.db import activity
from kb_assets.investigation import incidents
from kb_assets.outbound.routes import is_on
from kb_assets.search.question import MAX_RESULTS, Question
from kb_assets.search.ranker import SHOWN
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.search.searcher import Searcher
from kb_assets.serving import answers, cases, drafts, insights, retirement
from kb_assets.ticket import HIGHEST_ID, LOWEST_ID, MAX_LABEL_CHARACTERS
from kb_assets.web.access import (
    AnyCaller,
    AnyKeyRoute,
    Lead,
    Offset,
    Searchers,
    keeps_to_a_limit,
    keyed_router,
)

router, for_every_role = keyed_router(), keyed_router(AnyKeyRoute)
Days = Annotated[int, Query(ge=1, le=3660)]
_MOST_TWINS = 1000
_Number = Annotated[int, Field(ge=LOWEST_ID, le=HIGHEST_ID)]
_Name = Annotated[
    str, Path(max_length=MAX_LABEL_CHARACTERS, description="Its number, or its key, such as SUP-12.")
]


def _ticket_named(ticket: _Name, caller: AnyCaller, searchers: Searchers) -> int:
    with searchers.searcher(caller) as searcher:
        return cases.id_named(searcher, ticket)


TicketId = Annotated[int, Depends(_ticket_named)]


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

    def question(self, searchers: Searchers) -> Question:
        context = {"timezone": searchers.database.settings.timezone}
        try:
            return Question.model_validate(dict(self), context=context)
        except ValidationError as error:
            raise RequestValidationError(error.errors(include_input=False)) from None


class Twins(BaseModel):
    twins: StrictBool | Annotated[list[_Number], Field(max_length=_MOST_TWINS)] = Field(
        default=False, description="The ids of the cases that go with it, or true for all of its `/twins`."
    )

    def along_with(self, staff: Searcher, ticket: int) -> list[int]:
        if self.twins is True:
            return [ticket, *(each.ticket for each in retirement.twins_of(staff, ticket, []))]
        return [ticket, *(self.twins or ())]


class Verdict(BaseModel):
    question_id: UUID
    ticket: int = Field(ge=LOWEST_ID, le=HIGHEST_ID)
    helped: bool


class Me(BaseModel):
    name: str
    client: str | None
    customers: tuple[str, ...] | None = Field(
        description="Those to whom this member of staff is limited, if any."
    )
    lead: bool
    role: str = Field(examples=["agent", "lead", "officer", "customer"])
    drafts: bool = Field(
        description="Whether this key can get draft replies: it is staff's, and they have a model."
    )


@for_every_role.get("/me", summary="Whose key this is")
def me(caller: AnyCaller, searchers: Searchers) -> Me:
    can_draft = caller.role in ("agent", "lead") and is_on(searchers.database.settings, drafts.ROUTE)
    return Me(
        name=caller.name,
        client=caller.client,
        customers=caller.customers,
        lead=caller.is_lead,
        role=caller.role,
        drafts=can_draft,
    )


@router.post("/suggestions", summary="Solved cases for a new problem")
@keeps_to_a_limit
def suggestions(asking: Asking, caller: AnyCaller, searchers: Searchers) -> incidents.Answered:
    question = asking.question(searchers)
    with searchers.searcher(caller) as searcher:
        answer = answers.ask(searcher, caller, question, asking.k, asking.ranking)
        activity.record_reading(searcher.service, caller, "case.search", answer.quoted)
        known = incidents.on_question(searcher, question, answer.question)
    return incidents.Answered(**vars(answer), incidents=known)


@router.post("/suggestions/{question_id}", summary="Search again for a question, without counting it twice")
@keeps_to_a_limit
def suggestions_again(
    question_id: UUID, asking: Asking, caller: AnyCaller, searchers: Searchers
) -> incidents.AnsweredAgain:
    question = asking.question(searchers)
    with searchers.searcher(caller) as searcher:
        answer = answers.ask_again(searcher, caller, question_id, question, asking.k, asking.ranking)
        activity.record_reading(searcher.service, caller, "case.search", answer.quoted)
        known = incidents.on_question(searcher, question, answer.question)
    return incidents.AnsweredAgain(**vars(answer), incidents=known)


@router.get("/filters", summary="The values to filter by")
@keeps_to_a_limit
def filters(caller: AnyCaller, searchers: Searchers) -> dict[str, list[str]]:
    with searchers.searcher(caller) as searcher:
        return cases.filter_values(searcher)


@router.get("/tickets/{ticket:path}/suggestions", summary="Solved cases for an open ticket")
@keeps_to_a_limit
def suggestions_for_open(
    ticket: TicketId, caller: AnyCaller, searchers: Searchers
) -> incidents.AnsweredTicket:
    with searchers.searcher(caller) as searcher:
        answer = answers.ask_for_open(searcher, caller, ticket)
        activity.record_reading(searcher.service, caller, "open_ticket.read", [ticket, *answer.quoted])
        known = incidents.on_tickets(searcher, [ticket])
    return incidents.AnsweredTicket(**vars(answer), incidents=known[ticket])


@router.get("/open-tickets", summary="Open tickets, newest first")
@keeps_to_a_limit
def open_tickets(
    caller: AnyCaller,
    searchers: Searchers,
    client: Annotated[str | None, Query(pattern=r"^[^\x00]+$")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 50,
    offset: Offset = 0,
) -> list[incidents.ListedTicket]:
    with searchers.searcher(caller) as searcher:
        found = answers.newest_open(searcher, client, limit, offset)
        activity.record_reading(searcher.service, caller, "open_ticket.list", (each.ticket for each in found))
        known = incidents.on_tickets(searcher, [each.ticket for each in found])
    return [incidents.ListedTicket(**vars(each), incidents=known[each.ticket]) for each in found]


@router.get("/open-tickets/clients", summary="Every customer that has an open ticket")
@keeps_to_a_limit
def clients_with_open_tickets(caller: AnyCaller, searchers: Searchers) -> list[str]:
    with searchers.searcher(caller) as searcher:
        return answers.clients_with_open(searcher)


@router.post("/feedback", summary="Say whether a suggestion or a weaker case helped")
@keeps_to_a_limit
def feedback(verdict: Verdict, caller: AnyCaller, searchers: Searchers) -> Verdict:
    with searchers.searcher(caller) as searcher:
        answers.give_verdict(searcher.service, caller, verdict.question_id, verdict.ticket, verdict.helped)
    return verdict


@router.get(
    "/tickets/{ticket:path}/twins", summary="The cases to retire with this one, or to put back with it"
)
@keeps_to_a_limit
def twins(
    ticket: TicketId,
    caller: Lead,
    searchers: Searchers,
    seen: Annotated[
        tuple[_Number, ...], Query(max_length=_MOST_TWINS, description="An answer's `duplicates`.")
    ] = (),
) -> list[retirement.Twin]:
    with searchers.searcher(caller) as searcher:
        found = retirement.twins_of(searcher, ticket, list(seen))
        activity.record_reading(searcher.service, caller, "case.twins", (each.ticket for each in found))
    return found


@router.put("/tickets/{ticket:path}/retirement", status_code=204, summary="Take a stale fix out of search")
@keeps_to_a_limit
def retire(ticket: TicketId, caller: Lead, searchers: Searchers, also: Twins | None = None) -> None:
    with searchers.searcher(caller) as searcher:
        retirement.retire(searcher, caller, (also or Twins()).along_with(searcher, ticket))


@router.delete("/tickets/{ticket:path}/retirement", status_code=204, summary="Put it back")
@keeps_to_a_limit
def reinstate(ticket: TicketId, caller: Lead, searchers: Searchers, also: Twins | None = None) -> None:
    with searchers.searcher(caller) as searcher:
        retirement.reinstate(searcher, caller, (also or Twins()).along_with(searcher, ticket))


# A text id may hold a slash, so this comes after the other routes of a ticket.
@router.get("/tickets/{ticket:path}", summary="A solved ticket, cleaned")
@keeps_to_a_limit
def case(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> cases.Case:
    with searchers.searcher(caller) as searcher:
        found = cases.read_case(searcher, ticket)
        activity.record_reading(searcher.service, caller, "case.read", [ticket])
    return found


@router.get("/insights", summary="Helpfulness, reuse and questions with no good answer")
@keeps_to_a_limit
def lead_insights(caller: Lead, searchers: Searchers, days: Days = 90) -> insights.Insights:
    with searchers.searcher(caller) as searcher:
        found = insights.gather(searcher, days)
        activity.record_reading(searcher.service, caller, "insights.read", found.quoted)
    return found
