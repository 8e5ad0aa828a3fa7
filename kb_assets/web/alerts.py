"""The routes of the alerts that customers raise in the chat."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from kb_assets.conversation import alerts
from kb_assets.web.access import Offset, Searchers, Staff, keeps_to_a_limit, keyed_router

router = keyed_router()


@router.get("/alerts", summary="Emergencies and requests for a person, with what the customer has said")
@keeps_to_a_limit
def list_alerts(
    caller: Staff,
    searchers: Searchers,
    attended: Annotated[bool, Query(description="Also those that were attended.")] = False,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    offset: Offset = 0,
) -> list[alerts.Alert]:
    """List emergencies and requests for a person.

    It needs staff. A conversation has one unattended alert: repeats are counted in it, and an emergency turns
    a request for a person into one. Confirming a case or opting out does not close it.

    Emergencies come first, and customers take turns, each from its oldest. A customer's fourth and later
    alerts of a kind come after everyone's first three.

    `said` holds the conversation's last 30 different messages, up to when the alert was attended. `protocol`
    names a case that was confirmed within a day. An attended alert expires as a conversation does, and an
    unattended one stays, without the words.
    """
    with searchers.searcher(caller) as searcher:
        return alerts.listing(searcher.service, searcher.cleaner, caller, attended, limit, offset)


@router.get("/alerts/count", summary="How many alerts are unattended. It is not logged, so poll this one")
@keeps_to_a_limit
def count_alerts(caller: Staff, searchers: Searchers) -> alerts.Unattended:
    """Count the unattended alerts.

    It needs staff. Poll this route, since it holds no text and is not logged.
    """
    with searchers.searcher(caller) as searcher:
        return alerts.unattended(searcher.service)


@router.put("/alerts/{id}/attendance", status_code=204, summary="Mark an alert as attended")
@keeps_to_a_limit
def attend_alert(
    id: UUID,
    caller: Staff,
    searchers: Searchers,
    kind: Annotated[alerts.Kind | None, Query(description="As you read it; 409 if it got worse.")] = None,
) -> None:
    """Mark an alert as attended.

    It needs staff. With `?kind=person`, it answers 409 `alert_changed` if the alert has become an emergency.
    """
    with searchers.searcher(caller) as searcher:
        alerts.attend(searcher.service, caller, id, kind)
