"""Takes turns. A model turn is stored as pending before any route reads it, so a crash is one more outage."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import timedelta
from typing import Any

from pydantic import BaseModel

from kb_assets.cleaning.noise import trim_description
from kb_assets.conversation import chat_route, choices, free_text, prompts, solved
from kb_assets.conversation.free_text import Nearest, Reading
from kb_assets.conversation.graph import LOCAL, Graph
from kb_assets.conversation.inbound import Inbound, Kept, kept_of
from kb_assets.conversation.lines import Line, Lines
from kb_assets.conversation.router import command_of, route_turn
from kb_assets.conversation.state import Known, Paragraphs, Route, State, Status
from kb_assets.conversation.store import Store
from kb_assets.conversation.validation import read_graph
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.errors import KbError, without_text
from kb_assets.models.routes import route_named
from kb_assets.serving.seats import Seats
from kb_assets.settings import Settings

_LOG = logging.getLogger("kb")
_FIRST_WAIT = timedelta(seconds=10)
_LONGEST_WAIT = timedelta(minutes=5)
# These would come again whatever the wait, and the first is paid for each time.
_FAULTS = ("chat_bad_output", "chat_refused", "question_held", "unexpected_error")
_MOST_FAULTS = 3
_VALUES_SECONDS = 60
_TURNS_SHOWN = 200


class Choice(BaseModel):
    id: str
    label: str


class Prompt(BaseModel):
    status: Status
    reply: str
    options: list[Choice]


class Result(Prompt):
    route: Route
    reason: str


class Exchange(Result):
    said: str


class Transcript(BaseModel):
    turns: list[Exchange]
    now: Prompt


def configured_graph(settings: Settings) -> Graph:
    return read_graph(settings.conversation_graph, settings.conversation_route)


def checked_graph(settings: Settings) -> Graph:
    """A pinned route that is off would leave every message pending."""
    graph = configured_graph(settings)
    for name in sorted(graph.chat_routes):
        route_named(settings, name)
    return graph


def tenant(client: str | None) -> str:
    if not client:
        raise KbError(
            "forbidden", "A conversation needs a customer's key, from `kb keys add NAME --client C`."
        )
    return client


class Channel:
    def __init__(self, seats: Seats, graph: Graph) -> None:
        self.graph = graph
        self.lines = Lines(seats.database)
        self._seats = seats
        self._values: dict[str, tuple[float, int | None, Known]] = {}

    def open(self, line: Line, client: str, name: str) -> Store:
        def first() -> State:
            return prompts.opening(self.graph, self._known(line.service, client), secrets.token_hex(16))

        return Store.open(line.service, client, name, first)

    def take(self, client: str | None, name: str, inbound: Inbound, waited: bool = False) -> Result:
        """Fails with `conversation_busy`, having done nothing, while another turn has the floor.

        A turn that has `waited` for one was written before that one's reply.
        """
        client = tenant(client)
        with self.lines.line() as line:
            store = self.open(line, client, name)
            with self._seats.kit() as kit:
                kept = kept_of(inbound, kit, store.text_before(inbound.key))
            # A command does not wait for a model.
            with nullcontext() if command_of(self.graph, kept.alone, inbound.choice_id) else store.floor():
                turn, is_next = self._accept(store, inbound, kept, waited)
                if is_next:
                    self.attempt(line, store, turn, is_late=False)
                    turn = store.turn(inbound.key) or turn
        return Result(**self._shown(turn, self._cases(client, turn.resposta)))

    def transcript(self, client: str | None, name: str) -> Transcript:
        client = tenant(client)
        with self.lines.line() as line:
            known = self._known(line.service, client)
            store = Store.open(line.service, client, name)
            with store.changing() as state:
                turns, waiting = store.latest(_TURNS_SHOWN), len(store.pending())
        now = prompts.say(self.graph, prompts.adopted(self.graph, known, state), waiting=waiting)
        cases = self._cases(client, [*now.reply, *(each for turn in turns for each in turn.resposta)])
        return Transcript(
            turns=[Exchange(said=solved.neutral(turn.texto), **self._shown(turn, cases)) for turn in turns],
            now=Prompt(
                status=Status.PENDING if waiting else Status.DONE,
                reply=solved.shown(now.reply, cases, self.graph.notices.case_gone),
                options=now.options,
            ),
        )

    def attempt(self, line: Line, store: Store, turn: Any, is_late: bool) -> str | None:
        """Have the first pending turn read by its own route; the caller has the floor. Gives a failure's code."""
        known = self._known(store.service, store.client)
        store.note_attempt(turn.chave, min(_FIRST_WAIT * 2 ** min(turn.tentativas, 10), _LONGEST_WAIT))
        try:
            reading, nearest = self._read(line, store, known, turn)
        except Exception as error:
            failure = without_text(error)
            _LOG.warning("A turn is pending: %s", failure)
            store.note_failure(turn.chave, failure.code, failure.code in _FAULTS)
            if failure.code in _FAULTS and turn.defeitos + 1 >= _MOST_FAULTS:
                self.give_up(store, turn, failure.code)
            return failure.code
        with store.changing() as stored:
            # Read again: meanwhile an opt-out may have cancelled it, or an erasure rewritten it.
            if (turn := store.turn(turn.chave)) and turn.situacao == Status.PENDING:
                state = prompts.adopted(self.graph, known, stored)
                move, note = free_text.settle(self.graph, known, state, turn.texto, reading, nearest)
                store.finish(turn.chave, move.unseen() if is_late else move, Status.DONE, note)
        return None

    def give_up(self, store: Store, turn: Any, cause: str) -> None:
        known = self._known(store.service, store.client)
        with store.changing() as stored:
            if (turn := store.turn(turn.chave)) and turn.situacao == Status.PENDING:
                move = free_text.give_up(self.graph, known, prompts.adopted(self.graph, known, stored))
                store.finish(turn.chave, move.unseen(), Status.FAILED, f"given up: {cause}")

    def close(self) -> None:
        self.lines.close()

    def _accept(self, store: Store, inbound: Inbound, kept: Kept, waited: bool) -> tuple[Any, bool]:
        """The stored turn, and whether it is a new one for a route to read now."""
        graph, known = self.graph, self._known(store.service, store.client)
        with store.changing() as stored:
            if turn := store.turn(inbound.key):
                if turn.resumo != kept.digest:
                    raise KbError(
                        "key_reused", "That idempotency key came with other content. Use a new one."
                    )
                return turn, False
            state, waiting = prompts.adopted(graph, known, stored), len(store.pending())
            state = state.but(unseen=True) if waited else state
            decision = route_turn(graph, state, kept.alone, inbound.choice_id, waiting)
            move = choices.answer(graph, known, state, decision, waiting)
            if move.outcome == "opt_out":
                store.cancel_pending(graph.notices.cancelled)
            is_model = decision.route is Route.MODEL
            label = decision.offer and inbound.choice_id and decision.offer.label
            said = {Route.MODEL: kept.text, Route.DETERMINISTIC: label or kept.alone, Route.REJECTED: ""}
            turn = store.add(
                move,
                key=inbound.key,
                digest=kept.digest,
                text=said[decision.route],
                reference="" if decision.route is Route.REJECTED else kept.reference,
                route=decision.route.value,
                reason=decision.reason,
                via=graph.route_of(state.step) if is_model else None,
                status=(Status.PENDING if is_model else Status.DONE).value,
            )
        return turn, is_model and not waiting

    def _read(self, line: Line, store: Store, known: Known, turn: Any) -> tuple[Reading, Nearest | None]:
        graph = self.graph
        state = free_text.facing(graph, known, prompts.adopted(graph, known, store.state()))
        task = free_text.task_of(graph, known, state)
        reading = self._propose(line, store.client, state, task, turn)
        problem = free_text.patched(graph, task, state, turn.texto, reading)[0].draft.get(graph.problem)
        if not problem or problem == state.draft.get(graph.problem):
            return reading, None
        try:
            with self._seats.searcher(store.client) as searcher:
                return reading, solved.nearest(searcher, store.client, problem)
        except Exception as error:
            if reading.by != "chat":
                raise
            # Left pending, the turn would have the model sampled again, even after a blocked answer.
            _LOG.warning("A turn goes without suggestions: %s", without_text(error))
            return reading, Nearest()

    def _propose(self, line: Line, client: str, state: State, task: free_text.Task, turn: Any) -> Reading:
        with self._seats.searcher(client) as searcher:
            kit = searcher.kit
            is_hollow = not trim_description(kit.mask(turn.texto, client), kit.language).text
            if turn.via == LOCAL:
                return Reading("local", is_hollow)
            message = searcher.outbound(kit.mask(turn.texto))
            draft = {name: kit.mask(value) for name, value in state.draft.items() if name in task.allowed}
            draft |= {
                name: searcher.outbound(draft[name]) for name in draft if self.graph.fields[name].is_text
            }
            gate = line.gate(kit)
        with self.lines.model_slot():
            return chat_route.read(gate, turn.via, self.graph, task, draft, message, is_hollow)

    def _known(self, service: Connection, client: str) -> Known:
        """Kept for a minute, unless a ticket is flagged meanwhile: its module or nature may be what tells."""
        flags = solved.flags(service)
        until, flags_then, values = self._values.get(client, (0.0, None, {}))
        if time.monotonic() >= until or flags != flags_then:
            with self._seats.searcher(client) as searcher:
                values = solved.known_values(searcher)
            self._values[client] = time.monotonic() + _VALUES_SECONDS, flags, values
        return values

    def _cases(self, client: str, reply: Paragraphs) -> dict[int, str]:
        if not (ids := [each for each in reply if isinstance(each, int)]):
            return {}
        with self._seats.searcher(client) as searcher:
            return solved.case_texts(searcher, client, ids)

    def _shown(self, turn: Any, cases: dict[int, str]) -> dict[str, Any]:
        reply = solved.shown(turn.resposta, cases, self.graph.notices.case_gone)
        facts = {"route": turn.rota, "reason": turn.motivo, "status": turn.situacao}
        return {**facts, "reply": reply, "options": turn.opcoes}


@contextmanager
def open_channel(database: Database, graph: Graph) -> Iterator[Channel]:
    """For a program other than the server, which has its own seats."""
    with closing(Seats(database)) as seats, closing(Channel(seats, graph)) as channel:
        yield channel
