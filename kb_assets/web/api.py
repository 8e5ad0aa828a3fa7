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
    str,
    Path(
        max_length=MAX_LABEL_CHARACTERS,
        description="Its number, text id or key, such as SUP-12. A key that two tickets share names neither, "
        "and a number that is one ticket's id and another's key is the id.",
    ),
]


def _ticket_named(ticket: _Name, caller: AnyCaller, searchers: Searchers) -> int:
    with searchers.searcher(caller) as searcher:
        return cases.id_named(searcher, ticket)


TicketId = Annotated[int, Depends(_ticket_named)]


class Asking(BaseModel):
    """A date without an offset is read in KB_TIMEZONE."""

    text: str = Field(default="", description="The problem, in up to 50,000 characters.")
    title: str | None = None
    k: int = Field(default=SHOWN, ge=1, le=MAX_RESULTS, description="The most cases to suggest.")
    ranking: str = Field(default=DEFAULT_RANKING, description="Only staff with no limit may choose another.")
    client: str | None = Field(
        default=None,
        description="Only this customer's cases. A staff key still gets sensitive and weaker ones, "
        "so serve a customer with its own key.",
    )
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
    """Say whose key this is.

    Every role may ask, the officer too.
    """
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
    """Suggest solved cases for a new problem.

    Any key but the officer's may ask. A customer's key searches only that customer's tickets.

    Read `needs_detail` first: it is true when the text states no problem, and then nothing was searched.
    `suggestions` holds the cases that pass, from none to `k`, and `nothing_similar` is true when there are
    none. `weaker` holds the next best, at least three, and is empty for a customer. `articles` holds up to
    three of the desk's own guides, whatever the filters. `incidents` holds the known incidents that match,
    and is empty for a customer.

    `confidence` is `low`, `medium` or `high`, or `uncalibrated` with no suggestions or another ranking.
    `hit_rate` is how often that band held a right ticket among `measured_on` questions, and is null while the
    band is an estimate. `words_only` says why an embedder could not be asked, such as `api_failed` or
    `spending_cap`. `question` is the text as it was searched, with its masks.

    In a suggestion, `duplicates` are the other tickets of the same problem and fix, and `matched` the words
    to highlight. `citations` are the references in its texts, each with the `text` to turn into a link.
    `why_cases` gives up to five cases for each reason in `why` that rests on citations. Both name only cases
    that the caller may see. `url` is made from KB_TICKET_URL, and `card` is a chat model's summary.
    `revision` is `written` or `chosen` for a lead's correction, and `held` while one is held back.

    The first 4,000 characters of the cleaned question are stored under `question_id`, unless they still look
    personal or sensitive. An empty question gets 422 `empty_question`, and one over 50,000 characters gets
    413 `question_too_long`.
    """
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
    """Search again without counting a new question.

    Send the masked `question` of the first answer as `text`, with its filters. The answer is searched afresh,
    and its `verdicts` say how this key voted on the cases now shown, as in `{"104": true}`.

    Only the key that asked may do this. After KB_LOG_DAYS the question no longer belongs to it, and the
    answer is 404.
    """
    question = asking.question(searchers)
    with searchers.searcher(caller) as searcher:
        answer = answers.ask_again(searcher, caller, question_id, question, asking.k, asking.ranking)
        activity.record_reading(searcher.service, caller, "case.search", answer.quoted)
        known = incidents.on_question(searcher, question, answer.question)
    return incidents.AnsweredAgain(**vars(answer), incidents=known)


@router.get("/filters", summary="The values to filter by")
@keeps_to_a_limit
def filters(caller: AnyCaller, searchers: Searchers) -> dict[str, list[str]]:
    """List the values to filter by.

    Each label comes in one spelling, and only from the cases that the caller may see.
    """
    with searchers.searcher(caller) as searcher:
        return cases.filter_values(searcher)


@router.get("/tickets/{ticket:path}/suggestions", summary="Solved cases for an open ticket")
@keeps_to_a_limit
def suggestions_for_open(
    ticket: TicketId, caller: AnyCaller, searchers: Searchers
) -> incidents.AnsweredTicket:
    """Suggest solved cases for an open ticket.

    The answer is that of `POST /v1/suggestions`, with the `ticket`, the `citations` in its description and
    this key's `verdicts`. Only the ticket's title, labels and first complaint are read. Answers for the
    newest 200 open tickets are stored ahead, and `computed_at` says when. Any other is searched now.

    An open ticket is one question for each key, so `question_id` stays the same and a verdict counts once.
    """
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
    """List open tickets, newest first.

    A ticket is open when its status is neither in scope nor dropped. One that the leak audit suspects is left
    out. Each has the known `incidents` that match it, except for a customer's key.
    """
    with searchers.searcher(caller) as searcher:
        found = answers.newest_open(searcher, client, limit, offset)
        activity.record_reading(searcher.service, caller, "open_ticket.list", (each.ticket for each in found))
        known = incidents.on_tickets(searcher, [each.ticket for each in found])
    return [incidents.ListedTicket(**vars(each), incidents=known[each.ticket]) for each in found]


@router.get("/open-tickets/clients", summary="Every customer that has an open ticket")
@keeps_to_a_limit
def clients_with_open_tickets(caller: AnyCaller, searchers: Searchers) -> list[str]:
    """List the customers that have open tickets."""
    with searchers.searcher(caller) as searcher:
        return answers.clients_with_open(searcher)


@router.post("/feedback", summary="Say whether a suggestion or a weaker case helped")
@keeps_to_a_limit
def feedback(verdict: Verdict, caller: AnyCaller, searchers: Searchers) -> Verdict:
    """Record whether a suggested case helped.

    A later verdict on the same question and ticket replaces the earlier one. A customer's verdicts are only
    counted.

    Staff's verdicts join the ranker's next fit, which 50 new verdicts or `kb load --refit` bring on. They
    move the weights and the bar for showing, never one ticket's place, and do not enter the evaluation. To
    remove a bad case, retire it.

    Staff may also judge a weaker case. If it helped, the question counts as answered and its weaker cases
    join the training. If it did not, nothing is counted against the answer.
    """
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
    """List the cases with the same fix.

    It needs a lead. For a case in search, it searches for the case's own text and gives what folds with it
    among the best 200 or so. Another question can fold others, so add an answer's `duplicates` as
    `?seen=ID&seen=ID`. For a retired case, it gives those that were retired with it.
    """
    with searchers.searcher(caller) as searcher:
        found = retirement.twins_of(searcher, ticket, list(seen))
        activity.record_reading(searcher.service, caller, "case.twins", (each.ticket for each in found))
    return found


@router.put("/tickets/{ticket:path}/retirement", status_code=204, summary="Take a stale fix out of search")
@keeps_to_a_limit
def retire(ticket: TicketId, caller: Lead, searchers: Searchers, also: Twins | None = None) -> None:
    """Take an outdated case out of search.

    It needs a lead. The next ticket of the same problem and fix takes the case's place, unless `twins`
    retires it too. All go in one transaction, and an id that is no case refuses the whole request. With no
    body, only the case goes.
    """
    with searchers.searcher(caller) as searcher:
        retirement.retire(searcher, caller, (also or Twins()).along_with(searcher, ticket))


@router.delete("/tickets/{ticket:path}/retirement", status_code=204, summary="Put it back")
@keeps_to_a_limit
def reinstate(ticket: TicketId, caller: Lead, searchers: Searchers, also: Twins | None = None) -> None:
    """Put a retired case back in search.

    It needs a lead, and takes the same body as retiring does.
    """
    with searchers.searcher(caller) as searcher:
        retirement.reinstate(searcher, caller, (also or Twins()).along_with(searcher, ticket))


# A text id may hold a slash, so this comes after the other routes of a ticket.
@router.get("/tickets/{ticket:path}", summary="A solved ticket, cleaned")
@keeps_to_a_limit
def case(ticket: TicketId, caller: AnyCaller, searchers: Searchers) -> cases.Case:
    """Read a solved ticket, cleaned.

    `citations` are the references in its texts. `cites` and `cited_by` hold the newest 100 cases in each
    direction, the helpdesk's own links included. All three name only cases that the caller may see.

    `revision` is `written` or `chosen` for a lead's correction, and `held` while one is held back. The
    message that it replaced is `superseded`. `solution_version` and `thread_version` guard the next
    correction.
    """
    with searchers.searcher(caller) as searcher:
        found = cases.read_case(searcher, ticket)
        activity.record_reading(searcher.service, caller, "case.read", [ticket])
    return found


@router.get("/insights", summary="Helpfulness, reuse and questions with no good answer")
@keeps_to_a_limit
def lead_insights(caller: Lead, searchers: Searchers, days: Days = 90) -> insights.Insights:
    """Report how much the suggestions help.

    It needs a lead. It gives the counts by week, the most and least helpful cases, the retired ones, the
    recurring questions with no good answer, and how many private notes were `posted` and then `used`.

    `nothing_similar`, `judged` and `helped` count suggestions only. `weaker_helped` counts the questions that
    a weaker case answered, which is a sign that too few cases pass. A message that states no problem is in no
    count.
    """
    with searchers.searcher(caller) as searcher:
        found = insights.gather(searcher, days)
        activity.record_reading(searcher.service, caller, "insights.read", found.quoted)
    return found
