"""The routes by which a lead corrects a case's solution."""

from typing import Annotated, Self

from fastapi import Query
from pydantic import BaseModel, Field, model_validator

from kb_assets.db import activity
from kb_assets.serving.cases import Case
from kb_assets.serving.lead import corrections
from kb_assets.serving.lead.corrections import MAX_CHARACTERS, Editor
from kb_assets.web.access import Lead, Searchers, keeps_to_a_limit, keyed_router
from kb_assets.web.api import TicketId

router = keyed_router()
_PATH = "/tickets/{ticket:path}/solution"
_HIGHEST = 2**31 - 1
_EXPECTED = "The case's `solution_version`. If it has another by now, the answer is 409."
Number = Annotated[int, Field(ge=0, le=_HIGHEST, strict=True)]
Expected = Annotated[int | None, Query(ge=0, le=_HIGHEST, description=_EXPECTED)]


class Correction(BaseModel):
    """Give one of `text`, `message` and `restore`."""

    text: str | None = Field(default=None, max_length=MAX_CHARACTERS)
    message: Number | None = Field(default=None, description="A place in the case's `messages`, from zero.")
    restore: Number | None = Field(default=None, description="An earlier version's number.")
    expected_version: Number | None = Field(default=None, description=_EXPECTED)
    thread_version: str | None = Field(default=None, description="The case's own; it guards `message`.")

    @model_validator(mode="after")
    def _has_one_change(self) -> Self:
        if [self.text, self.message, self.restore].count(None) != 2:
            raise ValueError("give exactly one of text, message and restore")
        return self


@router.put(_PATH, summary="Correct a case's solution, choose a message as it, or restore a version")
@keeps_to_a_limit
def correct(ticket: TicketId, correction: Correction, lead: Lead, searchers: Searchers) -> Case:
    """Correct a case's solution.

    It needs a lead, and answers with the case. Write a `text`, choose a `message` or `restore` a version. The
    text is masked and audited before it is stored, and search gives it from the next request. The helpdesk's
    ticket is never changed.

    409 `solution_changed` and `thread_changed` mean that an optional guard no longer matches, and
    `version_gone` that the version has lost its text. A text gets 422 if it has no words once cleaned
    (`empty_solution`), is still suspect (`text_held`), or is sensitive in a case that is not
    (`text_sensitive`). On 503 a load or an erasure was in the way, so send it again.
    """
    with searchers.searcher(lead) as staff:
        editor = Editor(staff, lead, ticket, correction.expected_version)
        if correction.message is not None:
            return editor.choose(correction.message, correction.thread_version)
        if correction.restore is not None:
            return editor.restore(correction.restore)
        return editor.write(correction.text or "")


@router.delete(_PATH, summary="Go back to the source's solution")
@keeps_to_a_limit
def revert(ticket: TicketId, lead: Lead, searchers: Searchers, expected_version: Expected = None) -> Case:
    """Go back to the helpdesk's solution.

    It needs a lead, and answers with the case. The earlier versions stay.
    """
    with searchers.searcher(lead) as staff:
        return Editor(staff, lead, ticket, expected_version).revert()


@router.post(f"{_PATH}/confirmation", summary="Keep a flagged correction")
@keeps_to_a_limit
def confirm(ticket: TicketId, lead: Lead, searchers: Searchers, expected_version: Expected = None) -> Case:
    """Keep a flagged correction.

    It needs a lead, stores the correction as a new version, and answers with the case. One that has lost its
    text gets 409 `version_gone`.
    """
    with searchers.searcher(lead) as staff:
        return Editor(staff, lead, ticket, expected_version).confirm()


@router.get(f"{_PATH}/versions", summary="A solution's versions, newest first")
@keeps_to_a_limit
def versions(ticket: TicketId, lead: Lead, searchers: Searchers) -> list[corrections.Version]:
    """List a solution's versions, newest first.

    It needs a lead. `text` is null for the helpdesk's own solution, and for a chosen message that has gone.
    """
    with searchers.searcher(lead) as staff:
        found = corrections.history(staff, ticket)
        activity.record_reading(staff.service, lead, "solution.history", [ticket])
    return found


@router.get("/flagged-solutions", summary="The corrections that a lead should look at again")
@keeps_to_a_limit
def flagged(lead: Lead, searchers: Searchers) -> list[corrections.Flagged]:
    """List the corrections that need another look.

    It needs a lead, and gives up to 200. `flag` is `source_changed` when the ticket has changed in the
    helpdesk, and the correction is still shown. Under the other flags the case shows no solution:
    `message_gone` (the chosen message was deleted, rewritten or made internal), `suspect` (the audit cut
    something out), `reported` (a reported leak may be in it) and `sensitive`.
    """
    with searchers.searcher(lead) as staff:
        found = corrections.flagged(staff)
        activity.record_reading(staff.service, lead, "solution.flagged", (each.ticket for each in found))
    return found
