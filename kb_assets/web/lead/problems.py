"""The routes for the problems that recur, and for the gaps in the base."""

from typing import Annotated

from fastapi import Query

from kb_assets.db import activity
from kb_assets.serving.lead.gaps import Gap, find_gaps
from kb_assets.serving.lead.problems import Order, Problems, recurring
from kb_assets.web.access import Lead, Offset, Searchers, keeps_to_a_limit, keyed_router
from kb_assets.web.api import Days

router = keyed_router()


@router.get("/problems", summary="The problems that recur, by size or by trend")
@keeps_to_a_limit
def problems(
    lead: Lead,
    searchers: Searchers,
    sort: Order = "size",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Offset = 0,
) -> Problems:
    """List the problems that recur.

    It needs a lead. `until` is the day of the newest case, and `waiting` counts the cases that are not
    grouped yet. A problem's `months` counts its tickets, as in `{"2025-03": 4}`. Its `trend`, `best_case` and
    `article` may be null.
    """
    with searchers.searcher(lead) as searcher:
        found = recurring(searcher, sort, limit, offset)
        shown = (each.best_case.ticket for each in found.problems if each.best_case)
        activity.record_reading(searcher.service, lead, "problems.read", shown)
    return found


@router.get("/gaps", summary="Recurring questions that the base does not answer")
@keeps_to_a_limit
def gaps(lead: Lead, searchers: Searchers, days: Days = 90) -> list[Gap]:
    """List recurring questions that have no answer.

    It needs a lead. The newest 500 unanswered questions of the period are grouped into at most 20 gaps, each
    with up to three `examples`. A gap is dropped once a case answers its most typical question.
    `/v1/insights` gives the same list as `unanswered`.
    """
    with searchers.searcher(lead) as searcher:
        found = find_gaps(searcher, days)
        shown = (each.ticket for gap in found for each in gap.open_tickets)
        activity.record_reading(searcher.service, lead, "gaps.read", shown)
    return found
