"""The routes for the log of who read which case and who changed what."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from kb_assets.serving.officer import log
from kb_assets.ticket import HIGHEST_ID
from kb_assets.web.access import AnyCaller, Searchers, officer_router

router = officer_router()


class Paged(log.Wanted):
    limit: int = Field(50, ge=1, le=200)
    before: int | None = Field(None, ge=1, le=HIGHEST_ID, description="The `next` of the page before.")


class LogPage(BaseModel):
    entries: list[log.Entry]
    next: int | None


@router.get("/log", summary="Who read which case and who changed what, newest first")
def entries(wanted: Annotated[Paged, Query()], caller: AnyCaller, searchers: Searchers) -> LogPage:
    """List who read and who changed what.

    The newest entries come first, and none holds ticket text. `since` and `until` are both included. Pass
    `next` as `before` to get the next page.
    """
    with searchers.searcher(caller) as staff:
        found = log.entries(staff, wanted, wanted.limit + 1, wanted.before)
    shown = found[: wanted.limit]
    return LogPage(entries=shown, next=shown[-1].id if len(found) > len(shown) else None)


@router.get("/log/filters", summary="The people and the actions to filter the log by")
def filters(caller: AnyCaller, searchers: Searchers) -> log.LogFilters:
    """List the values to filter the log by.

    It gives the people in the log, the actions by kind, the time zone and the days that an entry lasts.
    """
    with searchers.searcher(caller) as staff:
        return log.filters(staff)


@router.get("/log.csv", summary="The log as a spreadsheet", response_class=Response)
def download(wanted: Annotated[log.Wanted, Query()], caller: AnyCaller, searchers: Searchers) -> Response:
    """Download the log as a spreadsheet.

    It takes the log's filters, and gives UTF-8 with semicolons. More than 50,000 rows get 413. A cell that
    could be read as a formula or a number begins with `'`.
    """
    with searchers.searcher(caller) as staff:
        content = log.download(staff, caller, wanted)
    headers = {"Content-Disposition": 'attachment; filename="registro.csv"'}
    return Response(content, media_type="text/csv", headers=headers)
