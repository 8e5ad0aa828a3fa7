"""The route by which staff report a leak."""

from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import ValidationError

from kb_assets.serving import leak_reports
from kb_assets.serving.leak_reports import Details, Reported
from kb_assets.web.access import Searchers, Staff, keeps_to_a_limit, keyed_router

router = keyed_router()
_BODY = {"required": False, "content": {"application/json": {"schema": Details.model_json_schema()}}}


async def _details(request: Request) -> Details:
    """A body that cannot be read is no reason to leave a leak in search."""
    try:
        return Details.model_validate_json(await request.body())
    except ValidationError:
        return Details()


@router.post(
    "/tickets/{ticket:path}/leak-report",
    summary="Take a ticket out of search at once, for the data-protection officer to decide",
    openapi_extra={"requestBody": _BODY},
)
@keeps_to_a_limit
def report(
    ticket: Annotated[str, Path(pattern=r"^[^\x00]+$", description="Its number, text id or key.")],
    details: Annotated[Details, Depends(_details)],
    caller: Staff,
    searchers: Searchers,
) -> Reported:
    """Report a leak, and hide the ticket.

    It needs staff, and takes a closed or an open ticket. From the next request nobody finds or reads the
    ticket, until the data-protection officer releases or erases it. The removal of private notes that quote
    it is queued.

    The body is optional. Any other field or value is ignored, and the answer says what was understood. No
    free text is stored, since it would repeat the leak. Reporting again is harmless, and a ticket that is not
    in the base gets 404.
    """
    with searchers.searcher(caller) as searcher:
        return leak_reports.report(searcher, caller, ticket, details)
