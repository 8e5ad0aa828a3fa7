"""The route for draft replies, which refuses at once when every one of its searchers is in use."""

import logging
from uuid import UUID

from fastapi import Request
from pydantic import BaseModel

from kb_assets.db import activity
from kb_assets.errors import KbError
from kb_assets.models.no_answer import EXPLANATIONS, OUT_OF_ROOM
from kb_assets.serving import drafts
from kb_assets.web.access import Staff, keeps_to_a_limit, keyed_router

router = keyed_router()
_LOG = logging.getLogger("kb")


class Drafting(BaseModel):
    question_id: UUID


@router.post("/drafts", summary="A model's draft reply from the cases suggested for a question")
@keeps_to_a_limit
def draft(drafting: Drafting, caller: Staff, request: Request) -> drafts.Draft:
    """Draft a reply with a chat model.

    It needs staff, and the chat route `draft`. The model reads the cleaned question and up to five of its
    suggested cases, which may be other customers'. Retired and sensitive cases, and those that the gate
    blocks, are left out. Nothing sends the draft: an agent edits and copies it.

    The answer has `text` and `cited`, or else a `refusal`. Show `notice` with either. A draft is refused if
    it cites nothing (`no_citation`), names a ticket that the model was not given (`foreign_citation`), lists
    others than it names (`citations_differ`), fails the gate's scan (`personal_data`), keeps a marker or a
    gap to fill (`leftover_marker`), or has a link or a number of three digits or more that no text has
    (`invented_link`, `invented_number`). A refused draft is not stored or asked for again.

    `no_cases`, `no_question`, `text_changed`, `spending_cap` and the codes that start with `chat_` mean that
    there was no draft to check. So does `busy`, when four drafts are already under way.
    """
    try:
        with request.app.state.draft_searchers.session() as session:
            staff = session.searcher(caller)
            written = drafts.for_question(staff, drafting.question_id)
            activity.record_reading(staff.service, caller, "draft.read", written.cited)
        if written.refusal in OUT_OF_ROOM:  # Only the operator can mend it.
            _LOG.error("%s [%s]", EXPLANATIONS[written.refusal], written.refusal)
        return written
    except KbError as error:
        if error.code in ("chat_failed", "chat_refused", "spending_cap"):
            _LOG.error("%s", error)
        elif error.code != "busy":
            raise
        return drafts.refused(error.code)
