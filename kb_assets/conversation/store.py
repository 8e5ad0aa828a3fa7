"""One conversation's rows. It is opened for a customer, and every statement names that customer again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple, Self, TypeVar
from uuid import UUID

from psycopg.types.json import Jsonb

from kb_assets.conversation.core.state import Move, Paragraphs, State, Status
from kb_assets.conversation.session import TurnSession
from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.db.locks import Lock, holding_if_free
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.outbound import outbox

NEW_CASE = "case.confirmed"
NEW_TICKET = "ticket.open"
CASE_EVENTS = [NEW_CASE, NEW_TICKET]  # At most one of them waits for a case.
ALERT = "alert.raised"
BUSY = "conversation_busy"
_SQL = queries("conversation")
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=5), timedelta(minutes=5)
_ALERTS_AT_ONCE = 10  # Of a customer and a kind, in an hour. Its further events are spaced out.
_ALERT_SPACING = timedelta(seconds=5)
Row = TypeVar("Row")


class Turn(NamedTuple):
    key: bytes
    digest: bytes | None  # An erasure that rewrites the turn takes this away.
    age: timedelta
    text: str
    route: str
    reason: str
    # A model turn is pinned to `local` or to a chat route, so that a sensor with other settings cannot read it
    # another way. For any other turn this is empty.
    via: str
    status: str
    reply: Paragraphs
    options: list[dict[str, str]]
    faults: int
    is_due: bool
    failure: str | None

    @property
    def wait(self) -> timedelta:
        """Give the pause before it is read again. It is short while its writer may still be looking."""
        return min(max(self.age / 20, _SHORTEST_WAIT), _LONGEST_WAIT)


class CaseState(NamedTuple):
    id: UUID
    number: str | None
    is_opening: bool
    is_untold: bool


class Store:
    def __init__(self, session: TurnSession, client: str, number: int) -> None:
        self.session, self.service, self.client = session, session.service, client
        self._scope = {"client": client, "conversation": number}

    @classmethod
    def open(
        cls, session: TurnSession, client: str, name: str, first: Callable[[], State] | None = None
    ) -> Self:
        """Find a customer's conversation by name. Given `first`, make it in that state if it is new."""
        facts = {"client": client, "name": name}
        number = session.service.first(int, _SQL["find"], facts)
        if not number and first:
            session.service.execute(_SQL["begin"], {**facts, "state": _json(first())})
            number = session.service.first(int, _SQL["find"], facts)
        if not number:
            raise _not_found()
        return cls(session, client, number)

    @contextmanager
    def turn_lock(self) -> Iterator[None]:
        """Keep other turns out, also during a model call. It never waits, and a crash releases it."""
        with holding_if_free(self.service, Lock.CONVERSATION, str(self._scope["conversation"])) as taken:
            if not taken:
                raise KbError(BUSY, "Another turn of this conversation is under way. Send this one again.")
            yield

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Give the state in a short transaction under its row's lock, which commands and erasures take too."""
        with self.service.transaction():
            yield self.state("lock_state")

    def state(self, statement: str = "state") -> State:
        if not (found := self._all(dict[str, object], statement)):
            raise _not_found()
        return State.model_validate(found[0]["estado"])

    def turn(self, key: bytes) -> Turn | None:
        return next(iter(self.turns(key=key)), None)

    def pending(self) -> list[Turn]:
        return self.turns(status=Status.PENDING)

    def turns(
        self, most: int | None = None, key: bytes | None = None, status: Status | None = None
    ) -> list[Turn]:
        """Give the latest turns that match, oldest first."""
        return self._all(Turn, "turns", most=most, key=key, status=status and status.value)[::-1]

    def texts_before(self, key: bytes, most: int) -> list[str]:
        return self._all(str, "texts_before", key=key, most=most)[::-1]

    def forms(self) -> list[tuple[UUID, dict[str, str]]]:
        return self._all(tuple[UUID, dict[str, str]], "forms")

    def queued(self) -> list[tuple[int, str]]:
        return self._all(tuple[int, str], "queued")

    def rewrite(self, kind: str, **values: object) -> None:
        self._run(f"rewrite_{kind}", **values)

    def add(self, move: Move, key: bytes, **facts: object) -> Turn:
        """Store a turn with its state and its effects, in the caller's transaction."""
        self._run("save_state", state=_json(move.state))
        if move.case:
            number, fields, proposed, as_ticket, person = move.case
            case = {"id": number, "fields": Jsonb(fields), "proposed": list(proposed), "person": person}
            self._run("add_case", **case, reference=facts["reference"], as_ticket=as_ticket)
            outbox.queue(self.service, NEW_TICKET if as_ticket else NEW_CASE, str(number))
        if move.verdict:
            question, shown, helped, confidence = move.verdict
            verdicts = {"tickets": list(helped), "helped": list(helped.values())}
            self._run("add_verdict", id=question, shown=list(shown), confidence=confidence, **verdicts)
        if move.withdrawn:
            self._run("withdraw_verdict", id=move.withdrawn)
        self._run("add_turn", key=key, **facts, **_said(move), outcome=move.outcome)
        self._alert_staff(move)
        return self.turns(key=key)[0]

    def finish(self, key: bytes, move: Move, status: Status, note: str) -> None:
        self._run("save_state", state=_json(move.state))
        self._run("finish", key=key, **_said(move), status=status.value, note=note)
        self._alert_staff(move)

    def _alert_staff(self, move: Move) -> None:
        if move.outcome not in ("emergency", "person"):
            return
        ((alert, is_news, recent),) = self._all(tuple[UUID, bool, int], "raise_alert", kind=move.outcome)
        if is_news and self.session.database.settings.webhook_alerts:
            outbox.queue(self.service, ALERT, str(alert), max(recent - _ALERTS_AT_ONCE, 0) * _ALERT_SPACING)

    def opens_tickets(self) -> bool:
        """An unknown sender is no customer of the helpdesk, so its case is left to staff."""
        return self.client != UNKNOWN_SENDER and self._all(bool, "opens_tickets")[0]

    def cases(self) -> list[CaseState]:
        return self._all(CaseState, "cases", kind=NEW_TICKET)

    def take_news(self) -> list[tuple[UUID, str | None]]:
        """Give each case whose outcome is still untold, with its number. The caller's transaction must tell it."""
        return self._all(tuple[UUID, str | None], "take_news", kind=NEW_TICKET)

    def cancel_pending(self, notice: str) -> None:
        self._run("cancel_pending", reply=Jsonb([notice]))

    def note_attempt(self, turn: Turn) -> None:
        self._run("note_attempt", key=turn.key, wait=turn.wait)

    def note_failure(self, turn: Turn, code: str, is_fault: bool) -> None:
        self._run("note_failure", key=turn.key, wait=turn.wait, failure=code, faults=int(is_fault))

    def set_token(self, digest: bytes, key: bytes | None, life: timedelta) -> datetime:
        """Replace the conversation's page token, and give the moment when it expires."""
        return self._all(datetime, "set_token", digest=digest, key=key, life=life)[0]

    def _run(self, statement: str, **values: object) -> None:
        self.service.execute(_SQL[statement], {**values, **self._scope})

    def _all(self, row: type[Row], statement: str, **values: object) -> list[Row]:
        return self.service.all(row, _SQL[statement], {**values, **self._scope})


def _json(state: State) -> Jsonb:
    return Jsonb(state.model_dump(mode="json", exclude_defaults=True))


def _said(move: Move) -> dict[str, Jsonb]:
    return {"reply": Jsonb(move.reply), "options": Jsonb(move.options)}


def _not_found() -> KbError:
    return KbError("not_found", "This customer has no such conversation. Start one under a new, random id.")
