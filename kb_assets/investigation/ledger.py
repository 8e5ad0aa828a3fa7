"""Trails with the decisions that stand on their causes.

A decision is stored on the trail on which a lead made it. Its twins, the trails that found the same cause on the same
occasion, take it when they are read, so it does not matter which of them was opened first.
A decision binds narrower scopes and only forbids the contrary in wider ones, so a lead of some customers announces
no incident to the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import inf

from kb_assets.db.queries import queries
from kb_assets.investigation.causes import Finding, contains, same_cause, same_occasion
from kb_assets.investigation.core.trail import Stop
from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.store import Act, Action, Store, Trail
from kb_assets.investigation.tickets.reports import Report
from kb_assets.investigation.tickets.weeks import WEEK
from kb_assets.search.searcher import Searcher

_SQL = queries("trails")


@dataclass(frozen=True)
class _ActRow:
    investigation: int
    action: Action
    by: str
    at: datetime
    reason: str | None


class Ledger(Store):
    def __init__(self, searcher: Searcher, client: str | None) -> None:
        super().__init__(searcher.service, BaseDesk(searcher).by_id, client)
        self._searcher = searcher
        # A decision for the whole desk binds a reader who may not open its trail. The words of such a trail are
        # read from the reader's own tickets, and its number and reasons are withheld.
        self._everyone = searcher.cleaner.service
        self._findings: dict[tuple[int, int], Finding | None] = {}

    def may_open(self, trail: Trail) -> bool:
        if self._client is not None:
            return trail.client == self._client
        limit = self._searcher.scope.customers
        return contains(None if limit is None else frozenset(limit), trail.scope)

    def newest(
        self, limit: int, offset: int = 0, number: int | None = None, approved: bool = False
    ) -> list[Trail]:
        # Within a scope, an approval may be held by a twin that the reader's login does not see.
        sees_all = self._searcher.scope.customers is None
        trails = super().newest(limit, offset, number, approved and sees_all)
        decided = self.decided_around(trails)
        rows = self._everyone.all(_ActRow, _SQL["acts"], {"ids": [each.id for each in decided]})
        for trail in trails:
            twins = self.twins(trail, decided)
            trail.decision, trail.incident = None, None
            if (holder := standing(trail, twins)) and holder.decision:
                source = holder.id if self.may_open(holder) else None
                trail.decision = replace(holder.decision, investigation=source)
            if self._client is None:  # Incidents and reasons are for staff.
                trail.incident = holder.incident if holder else None
                trail.history = self._history(trail, twins, rows)
        return [each for each in trails if not approved or (each.decision and each.decision.approved)]

    def decided_around(self, trails: Sequence[Trail]) -> list[Trail]:
        """Give the trails of any scope that a lead has acted on, and that could be twins of these."""
        if not trails:
            return []
        ends = [each.investigation.subject.until for each in trails]
        weeks = list(filter(None, ends))
        asked: dict[str, object] = {"after": None, "before": None, "platform": None in ends, "open": False}
        if weeks:
            asked |= {"after": min(weeks) - WEEK, "before": max(weeks) + WEEK}
        return self._everyone.all(Trail, _SQL["decided"], asked)

    def marked_open(self) -> list[Trail]:
        asked = {"after": None, "before": None, "platform": False, "open": True}
        return self._everyone.all(Trail, _SQL["decided"], asked)

    def open_incidents(self) -> list[Trail]:
        """Give the trails of any scope whose approval stands and is an open incident, the latest week first."""
        opened = self.marked_open()
        decided = self.decided_around(opened)
        return [
            each
            for each in opened
            if (own := standing(each, self.twins(each, decided))) and own.id == each.id
        ]

    def twins(self, trail: Trail, others: Sequence[Trail]) -> list[Trail]:
        """Pick those that found its cause on its occasion. A trail is its own twin, but one under way has no other."""
        subject, is_under_way = trail.investigation.subject, trail.investigation.stop is Stop.INTERRUPTED
        return [
            each
            for each in others
            if each.id == trail.id
            or (
                not is_under_way
                and same_occasion(subject, each.investigation.subject)
                and self.alike(trail, each)
            )
        ]

    def alike(self, trail: Trail, other: Trail) -> bool:
        own = self.finding(trail)
        theirs = own and self.finding(other, own.reports)
        return bool(own and theirs and same_cause(own, theirs))

    def finding(self, trail: Trail, witnesses: Sequence[Report] = ()) -> Finding | None:
        """Read a trail's cause from its own tickets, and any word that the reader lacks there from `witnesses`."""
        if (key := (trail.id, trail.steps_saved)) not in self._findings:
            self._findings[key] = trail.finding(self._lookup)
        found = self._findings[key]
        is_spelled = not found or (found.is_whole and not found.topic)
        return found if is_spelled or not witnesses else trail.finding(self._lookup, witnesses)

    def _history(self, trail: Trail, twins: list[Trail], rows: list[_ActRow]) -> list[Act]:
        shown = {each.id: each for each in twins if self.may_open(each) or contains(each.scope, trail.scope)}
        return [
            Act(row.action, row.by, row.at, row.reason, twin.id, sorted(twin.scope) if twin.scope else None)
            if self.may_open(twin)
            else Act(row.action, row.by, row.at)
            for row in rows
            if (twin := shown.get(row.investigation))
        ]


def standing(trail: Trail, twins: Sequence[Trail]) -> Trail | None:
    """Pick the twin whose decision holds for all of a trail's customers: the widest, and of those the latest."""
    ranked = [
        (inf if each.scope is None else len(each.scope), each.decision.at, each.id, each)
        for each in twins
        if each.decision and contains(each.scope, trail.scope)
    ]
    return max(ranked)[-1] if ranked else None
