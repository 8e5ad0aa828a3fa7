"""One conversation's rows. It is opened for a customer, and every statement names that customer again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self

from psycopg.types.json import Jsonb

from kb_assets.conversation.state import Move, State, Status
from kb_assets.db.locks import Lock, holding_if_free
from kb_assets.db.queries import Connection, one, queries
from kb_assets.errors import KbError
from kb_assets.layers import outbox

NEW_CASE = "case.confirmed"
BUSY = "conversation_busy"
_SQL = queries("conversation")


class Store:
    def __init__(self, service: Connection, client: str, number: int) -> None:
        self.service = service
        self._scope = {"client": client, "conversation": number}
        self.client = client

    @classmethod
    def open(
        cls, service: Connection, client: str, name: str, first: Callable[[], State] | None = None
    ) -> Self:
        """With `first`, a conversation that does not exist is made."""
        facts = {"client": client, "name": name}
        row = one(service, _SQL["find"], facts)
        if not row and first:
            service.execute(_SQL["begin"], {**facts, "state": _json(first())})
            row = one(service, _SQL["find"], facts)
        if not row:
            raise _not_found()
        return cls(service, client, row.id)

    @contextmanager
    def floor(self) -> Iterator[None]:
        """One turn at a time, its model call included. It never waits, and a crash lets it go."""
        with holding_if_free(self.service, Lock.CONVERSATION, str(self._scope["conversation"])) as taken:
            if not taken:
                raise KbError(BUSY, "Another turn of this conversation is under way. Send this one again.")
            yield

    @contextmanager
    def changing(self) -> Iterator[State]:
        """A short transaction under the row's lock, which commands and erasures take too."""
        with self.service.transaction():
            yield self.state("lock_state")

    def state(self, statement: str = "state") -> State:
        if not (row := self._run(statement).fetchone()):
            raise _not_found()
        return State.model_validate(row.estado)

    def turn(self, key: bytes) -> Any:
        return self._run("turn", key=key).fetchone()

    def text_before(self, key: bytes) -> str:
        row = self._run("text_before", key=key).fetchone()
        return str(row.texto) if row else ""

    def pending(self) -> list[Any]:
        return list(self._run("pending"))

    def latest(self, most: int) -> list[Any]:
        return list(self._run("latest", most=most))[::-1]

    def add(self, move: Move, **facts: object) -> Any:
        """The turn, the state and the effects, in the caller's transaction."""
        self._keep(move)
        if move.case:
            case = {
                "id": move.case.id,
                "fields": Jsonb(move.case.fields),
                "proposed": list(move.case.proposed),
            }
            self._run("add_case", **case, reference=facts["reference"])
            outbox.queue(self.service, NEW_CASE, str(move.case.id))
        if move.verdict:
            shown, helped, confidence = move.verdict
            verdicts = {"tickets": list(helped), "helped": list(helped.values())}
            self._run("add_verdict", shown=list(shown), confidence=confidence, **verdicts)
        return self._run("add_turn", **facts, **_said(move), outcome=move.outcome).fetchone()

    def finish(self, key: bytes, move: Move, status: Status, note: str) -> None:
        self._keep(move)
        self._run("finish", key=key, **_said(move), status=status.value, note=note)

    def cancel_pending(self, notice: str) -> None:
        self._run("cancel_pending", reply=Jsonb([notice]))

    def note_attempt(self, key: bytes, wait: timedelta) -> None:
        self._run("note_attempt", key=key, wait=wait)

    def note_failure(self, key: bytes, code: str, is_fault: bool) -> None:
        self._run("note_failure", key=key, failure=code, faults=int(is_fault))

    def set_token(self, digest: bytes, key: bytes | None, life: timedelta) -> Any:
        return self._run("set_token", digest=digest, key=key, life=life).fetchone().token_ate

    def _keep(self, move: Move) -> None:
        self._run("save_state", state=_json(move.state))

    def _run(self, statement: str, **values: object) -> Any:
        return self.service.execute(_SQL[statement], {**values, **self._scope})


def _json(state: State) -> Jsonb:
    return Jsonb(state.model_dump(mode="json", exclude_defaults=True))


def _said(move: Move) -> dict[str, Jsonb]:
    return {"reply": Jsonb(move.reply), "options": Jsonb(move.options)}


def _not_found() -> KbError:
    return KbError("not_found", "This customer has no such conversation. Start one under a new, random id.")
