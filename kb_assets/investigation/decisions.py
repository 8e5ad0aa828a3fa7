"""What a lead does with a cause: approve or reject it, reopen that decision, and close its incident."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db import activity
from kb_assets.db.locks import Lock, holding
from kb_assets.errors import KbError
from kb_assets.investigation.causes import contains
from kb_assets.investigation.core.trail import Stop
from kb_assets.investigation.ledger import Ledger, standing
from kb_assets.investigation.store import Action, Trail
from kb_assets.investigation.tickets.weeks import WEEK
from kb_assets.search.searcher import Searcher
from kb_assets.ticket import MAX_LABEL_CHARACTERS, tidy

MAX_REASON_CHARACTERS = 1000
_LOGGED = {
    "approve": "investigation.approve",
    "reject": "investigation.reject",
    "reopen": "investigation.reopen",
    "close": "investigation.close",
}


class _Sitting(NamedTuple):
    ledger: Ledger
    by: str
    trail: Trail
    decided: list[Trail]  # Its twins that hold a decision, in any scope.

    def holder(self) -> Trail | None:
        """Give the twin whose decision stands, if the lead may change it."""
        holder = standing(self.trail, self.decided)
        if holder and not self.ledger.may_open(holder):
            raise KbError("beyond_limit", "That decision is for other customers too. Ask a lead of them all.")
        return holder


def decide(
    searcher: Searcher, by: str, number: int, approved: bool, who: activity.Actor | None = None
) -> Trail:
    """Record a verdict on the cause. An approved one becomes a precedent and, if of tickets, a known incident."""
    action: Action = "approve" if approved else "reject"
    with _sitting(searcher, by, number, action, who) as (ledger, by, trail, decided):
        if trail.decision:
            raise KbError("cannot_decide", "That cause has been decided. Reopen the decision to change it.")
        if trail.investigation.stop is Stop.INTERRUPTED:
            raise KbError("cannot_decide", "That investigation has not stopped. Wait for it, or resume it.")
        if not ledger.finding(trail):
            raise KbError(
                "cannot_decide", "That investigation found no cause, so there is nothing to decide."
            )
        if any(each.decision and each.decision.approved != approved for each in decided):
            raise KbError(
                "decided_otherwise",
                "That cause was decided the other way for some of these customers. Reopen that decision first.",
            )
        ledger.record(trail, action, by)
    return ledger.read(number)


def reopen(searcher: Searcher, by: str, number: int, reason: str, who: activity.Actor | None = None) -> Trail:
    """Take a decision back, with every other on the same cause among its customers."""
    reason = _cleaned(searcher, reason)
    with _sitting(searcher, by, number, "reopen", who) as sitting:
        ledger = sitting.ledger
        if not (holder := sitting.holder()):
            raise KbError("cannot_reopen", "That cause has no decision to reopen.")
        for each in ledger.twins(holder, ledger.decided_around([holder])):
            if each.decision and contains(holder.scope, each.scope):
                # The reason may name customers whom the readers of a narrower trail do not serve.
                ledger.record(each, "reopen", sitting.by, reason if each.id == holder.id else None)
    return ledger.read(number)


def close(searcher: Searcher, by: str, number: int, who: activity.Actor | None = None) -> Trail:
    """End an incident, and any earlier one of the same cause, which would take its place. The approval stands."""
    with _sitting(searcher, by, number, "close", who) as sitting:
        ledger, holder = sitting.ledger, sitting.holder()
        if not holder or holder.incident != "open" or not (until := holder.investigation.subject.until):
            raise KbError("cannot_close", "That investigation has no open incident.")
        for each in ledger.marked_open():
            is_later = (each.investigation.subject.until or until) >= until + WEEK
            is_the_same = each.id == holder.id or ledger.alike(holder, each)
            if is_the_same and not is_later and contains(holder.scope, each.scope):
                ledger.record(each, "close", sitting.by)
    return ledger.read(number)


@contextmanager
def _sitting(
    searcher: Searcher, by: str, number: int, action: Action, who: activity.Actor | None
) -> Iterator[_Sitting]:
    """Let one lead act at a time, since twins are separate rows and no constraint spans them."""
    if not 0 < len(by := tidy(by)) <= MAX_LABEL_CHARACTERS:
        raise KbError("bad_usage", "--by is empty or too long. Say who decides.")
    with holding(searcher.service, Lock.DECISION):
        ledger = Ledger(searcher, None)
        trail = ledger.read(number)
        decided = [each for each in ledger.twins(trail, ledger.decided_around([trail])) if each.decision]
        with searcher.service.transaction():
            yield _Sitting(ledger, by, trail, decided)
            activity.record(searcher.service, who or activity.operator(), _LOGGED[action], subject=number)


def _cleaned(searcher: Searcher, reason: str) -> str:
    if len(reason) > MAX_REASON_CHARACTERS:
        raise KbError(
            "invalid_request", f"The reason is over {MAX_REASON_CHARACTERS:,} characters. Shorten it."
        )
    (cleaned,) = searcher.cleaner.clean_written(reason)
    if not any(map(str.isalnum, without_markers(cleaned))):
        raise KbError("no_reason", "The reason has no words once it is cleaned. Say why it is reopened.")
    return cleaned.strip()
