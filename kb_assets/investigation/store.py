"""Trails in `servico.investigacao`, through the service role.

No word from a ticket is stored. A value is kept as a salted hash, and read back from the hypothesis's own tickets
in the reader's scope. So it leaves every trail in the moment that the last of them leaves `pronto`, and an open
ticket that closes, or is cleaned again, costs the trail nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import InitVar, dataclass, field
from datetime import datetime
from itertools import chain
from typing import Literal
from uuid import UUID, uuid4

from psycopg.types.json import Jsonb

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.investigation.causes import WITHDRAWN, Customers, Finding
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.trail import Hypothesis, Investigation
from kb_assets.investigation.tickets.reports import LABELS, TERM, Report, key_of
from kb_assets.investigation.tickets.weeks import is_about

_SQL = queries("trails")
_FROM_TICKETS = (*LABELS, TERM)

Lookup = Callable[[list[int]], dict[int, Report]]
Action = Literal["approve", "reject", "reopen", "close"]
IncidentState = Literal["open", "closed"]


@dataclass(frozen=True)
class Decision:
    approved: bool
    by: str
    at: datetime
    investigation: int | None = None  # The trail on which it was made, if the reader may open that.


@dataclass(frozen=True)
class Act:
    """A line of a cause's history. The last three are withheld from a reader who may not open that trail."""

    action: Action
    by: str
    at: datetime
    reason: str | None = None
    investigation: int | None = None
    customers: list[str] | None = None  # Those for whom it holds, if not the whole desk.


@dataclass
class Trail:
    """A row of the table. `Store` puts the tickets' words back into its `investigation`."""

    id: int
    opened_at: datetime
    opened_by: str
    client: str | None
    customers: list[str] | None  # The limit of the member of staff who opened it.
    salt: UUID
    steps_saved: int
    tickets: list[int]
    sealed: InitVar[object]
    approved: InitVar[bool | None]
    decided_by: InitVar[str]
    decided_at: InitVar[datetime]
    incident: IncidentState | None
    history: list[Act] = field(default_factory=list)
    keys: dict[int, str] = field(default_factory=dict)  # The keys of those tickets that have one.
    still_open: list[int] = field(default_factory=list)
    # How many tickets have left the base, by a hypothesis's name or a step's place.
    gone: dict[str | int, int] = field(default_factory=dict)

    def __post_init__(
        self, sealed: object, approved: bool | None, decided_by: str, decided_at: datetime
    ) -> None:
        self.investigation = Investigation.model_validate(sealed)
        self.decision = None if approved is None else Decision(approved, decided_by, decided_at)
        best = leader(belief_of(self.investigation))
        self._sealed = deepcopy((best.hypothesis if best else None, self.investigation.topic))

    @property
    def scope(self) -> Customers:
        customers = [self.client] if self.client else self.customers
        return frozenset(customers) if customers else None

    def served(self, lookup: Lookup, tickets: list[int]) -> dict[int, Report]:
        """A ticket that has gone to another customer has left this trail too, whoever reads it."""
        scope = self.scope
        return {n: report for n, report in lookup(tickets).items() if not scope or report.customer in scope}

    def finding(self, lookup: Lookup, witnesses: Sequence[Report] = ()) -> Finding | None:
        cause, topic = deepcopy(self._sealed)
        if not cause:
            return None
        served = self.served(lookup, [*cause.tickets, *(topic.tickets if topic else ())])
        reports = [*served.values(), *witnesses]
        cause.terms = []
        _unseal(cause, reports, self.salt)
        own = [served[each] for each in cause.tickets if each in served]
        if topic:
            asked = len(topic.terms)
            _unseal(topic, reports, self.salt)
            if len(topic.terms) < asked:  # Fewer terms would match more tickets.
                topic.terms = []
            elif not all(is_about(report, topic) for report in own):  # The cause reaches beyond the subject.
                topic = None
        return Finding(cause.factors, topic, self.scope, frozenset(cause.tickets), own)

    @property
    def is_whole(self) -> bool:
        """False once a value that the trail names has left the base."""
        return not any(WITHDRAWN in each.factors.values() for each in _hypotheses(self.investigation))


class Store:
    def __init__(self, service: Connection, lookup: Lookup, client: str | None) -> None:
        """`client` is the caller's scope, which `lookup` has too."""
        self._service, self._lookup, self._client = service, lookup, client

    def open(self, investigation: Investigation, by: str, occasion: str | None = None) -> Trail:
        salt = uuid4()
        values = {"by": by, "client": self._client, "occasion": occasion, "salt": salt}
        number = self._service.first(int, _SQL["open"], {**values, "trail": _sealed(investigation, salt)})
        if not number:
            raise KbError("already_open", "That event has its investigation. See `kb investigate list`.")
        trail = self.read(number)
        trail.investigation = investigation
        self.save(trail)
        return trail

    def save(self, trail: Trail) -> None:
        sealed, steps = _sealed(trail.investigation, trail.salt), len(trail.investigation.steps)
        self._change("save", trail, trail=sealed, tickets=_tickets(trail.investigation), steps=steps)
        trail.steps_saved = steps

    def record(self, trail: Trail, action: Action, by: str, reason: str | None = None) -> None:
        """Call it in a transaction."""
        statement = action if action in ("reopen", "close") else "decide"
        self._change(statement, trail, approved=action == "approve", by=by)
        self._service.execute(_SQL["act"], {"id": trail.id, "action": action, "by": by, "reason": reason})

    def _change(self, statement: str, trail: Trail, /, **values: object) -> None:
        values |= {"id": trail.id, "seen": trail.steps_saved}
        if not self._service.execute(_SQL[statement], values).rowcount:
            raise KbError(
                "trail_changed", "Someone else has just resumed, decided or erased it. Look at it again."
            )

    def read(self, number: int) -> Trail:
        """Another scope's trail and one that does not exist get the same refusal."""
        if not (found := self.newest(1, number=number)):
            raise KbError("not_found", "There is no such investigation. See `kb investigate list`.")
        return found[0]

    def newest(
        self, limit: int, offset: int = 0, number: int | None = None, approved: bool = False
    ) -> list[Trail]:
        asked = {"client": self._client, "id": number, "approved": approved, "limit": limit, "offset": offset}
        return [self._unsealed(trail) for trail in self._service.all(Trail, _SQL["visible"], asked)]

    def _unsealed(self, trail: Trail) -> Trail:
        investigation, served = trail.investigation, trail.served(self._lookup, trail.tickets)
        trail.gone = {
            name: len(set(each.tickets) - served.keys()) for name, each in investigation.hypotheses.items()
        }
        for hypothesis in _hypotheses(investigation):
            hypothesis.tickets = [each for each in hypothesis.tickets if each in served]
            _unseal(hypothesis, [served[each] for each in hypothesis.tickets], trail.salt)
        if investigation.subject.kind in ("spike", "ticket"):
            for place, step in enumerate(investigation.steps):
                trail.gone[place] = len(set(step.observation.tickets) - served.keys())
                step.observation.tickets = [each for each in step.observation.tickets if each in served]
        trail.keys = {number: report.key for number, report in served.items() if report.key}
        trail.still_open = sorted(number for number, report in served.items() if report.is_open)
        return trail


def _hypotheses(investigation: Investigation) -> list[Hypothesis]:
    return [*investigation.hypotheses.values(), *filter(None, [investigation.topic])]


def _tickets(investigation: Investigation) -> list[int]:
    lists = [each.tickets for each in _hypotheses(investigation)]
    lists += [step.observation.tickets for step in investigation.steps]
    subject = investigation.subject.ticket
    return sorted(set(chain(*lists, [] if subject is None else [subject])))


def _seal(salt: UUID, kind: str, value: str) -> str:
    return str(hash64(f"{salt} {key_of(kind, value)}"))


def _sealed(investigation: Investigation, salt: UUID) -> Jsonb:
    copy = investigation.model_copy(deep=True)
    for each in _hypotheses(copy):
        each.factors = {k: _seal(salt, k, v) if k in _FROM_TICKETS else v for k, v in each.factors.items()}
        each.terms = [_seal(salt, TERM, term) for term in each.terms]
    return Jsonb(copy.model_dump(mode="json"))


def _unseal(hypothesis: Hypothesis, reports: list[Report], salt: UUID) -> None:
    def find(kind: str, seal: str) -> str:
        matching = (value for value in _values(reports, kind) if _seal(salt, kind, value) == seal)
        return next(matching, WITHDRAWN)

    hypothesis.factors = {k: find(k, v) if k in _FROM_TICKETS else v for k, v in hypothesis.factors.items()}
    hypothesis.terms = [term for seal in hypothesis.terms if (term := find(TERM, seal)) != WITHDRAWN]


def _values(reports: list[Report], kind: str) -> Iterable[str]:
    if kind == TERM:
        return (word for report in reports for _, word in report.spellings())
    return filter(None, (report.label(kind) for report in reports))
