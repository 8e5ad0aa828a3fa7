"""Takes turns. A model turn is stored as pending before any route reads it, so a crash is one more outage."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace

from kb_assets.cleaning.secrets import dialogue
from kb_assets.conversation import scrubbing, solved
from kb_assets.conversation.core import choices, free_text, guessed, person, prompts
from kb_assets.conversation.core.graph import LOCAL, Graph
from kb_assets.conversation.core.router import route_turn
from kb_assets.conversation.core.state import Known, Move, Route, State, Status
from kb_assets.conversation.inbound import Inbound, Kept, digest_if_refused, is_replay, kept_of
from kb_assets.conversation.reading import TextReader
from kb_assets.conversation.results import Presenter, Result, Transcript
from kb_assets.conversation.session import TurnSession
from kb_assets.conversation.store import Store, Turn
from kb_assets.db import activity, conversation_term
from kb_assets.db.database import Database
from kb_assets.db.pool import ALL_IN_USE, SessionPool
from kb_assets.db.queries import Connection
from kb_assets.errors import KbError, without_text
from kb_assets.models.no_answer import BAD_OUTPUT, OUT_OF_ROOM
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.shared import Places, one_of
from kb_assets.serving.sizing import ALONE

_LOG = logging.getLogger("kb")
# These failures would recur whatever the wait, and an unusable answer is paid for each time.
_FAULTS = (BAD_OUTPUT, *OUT_OF_ROOM, "chat_refused", "question_held", "unexpected_error")
_MOST_FAULTS = 3
_VALUES_SECONDS = 60
_TURNS_SHOWN = 200
_TURNS = Places("turns", ALONE.turns, ALL_IN_USE, patience_seconds=20)


def require_customer(client: str | None) -> str:
    if not client:
        raise KbError(
            "forbidden", "A conversation needs a customer's key, from `kb keys add NAME --client C`."
        )
    return client


class Channel:
    def __init__(self, searchers: SearcherPool, graph: Graph) -> None:
        self.graph = graph
        self.sessions = SessionPool(
            searchers.database, searchers.sizes.turns, TurnSession, lambda: one_of(_TURNS, searchers.shared)
        )
        self._reader = TextReader(searchers, graph)
        self._presenter = Presenter(searchers, graph)
        self._searchers = searchers

    def open(self, session: TurnSession, client: str, name: str) -> Store:
        def first() -> State:
            return prompts.opening(self.graph, self._known(session.service, client), secrets.token_hex(16))

        return Store.open(session, client, name, first)

    def take(
        self,
        client: str | None,
        name: str,
        inbound: Inbound,
        waited: bool = False,
        reader: activity.Actor | None = None,
        continues: bool = False,
    ) -> Result:
        """Answer a turn. While another one is under way it does nothing, and fails with `conversation_busy`.

        A turn that has `waited` for another was written before its sender could see that one's reply.
        One that `continues` the last may have been: if it answers nothing, it is more of the problem.
        """
        client = require_customer(client)
        with self.sessions.session() as session:
            store = self.open(session, client, name)
            with self._searchers.session() as search:
                kept = kept_of(inbound, search.cleaner, store.texts_before(inbound.key, dialogue.REACH))
            overtakes = not inbound.choice_id and self._is_a_command(store, kept.alone)
            with nullcontext() if overtakes else store.turn_lock():
                turn, is_next = self._accept(store, inbound, kept, waited, continues)
                # Under a prompt that has just changed, a guessed command may be text. It is then resumed.
                if is_next and not overtakes:
                    self.attempt(store, turn, is_late=False)
                    turn = store.turn(inbound.key) or turn
        return self.result_of(client, turn, reader)

    def result_of(self, client: str, turn: Turn, reader: activity.Actor | None = None) -> Result:
        return self._presenter.result(client, turn, reader)

    def transcript(self, client: str | None, name: str, reader: activity.Actor | None = None) -> Transcript:
        client = require_customer(client)
        with self.sessions.session() as session:
            known = self._known(session.service, client)
            store = Store.open(session, client, name)
            with store.changing() as state:
                turns, waiting = store.turns(_TURNS_SHOWN), len(store.pending())
                confirmed = store.cases()
        return self._presenter.transcript(
            client, prompts.adopted(self.graph, known, state), turns, waiting, confirmed, reader
        )

    def attempt(self, store: Store, turn: Turn, is_late: bool) -> str | None:
        """Have the first pending turn read, under the caller's `turn_lock`. Give the code of a failure, if any."""
        known = self._known(store.service, store.client)
        store.note_attempt(turn)
        try:
            reading, nearest = self._reader.read(store, known, self._state(store, known), turn)
        except Exception as error:
            failure = without_text(error)
            _LOG.warning("A turn is pending: %s", failure)
            store.note_failure(turn, failure.code, failure.code in _FAULTS)
            if failure.code in _FAULTS and turn.faults + 1 >= _MOST_FAULTS:
                self.give_up(store, turn, failure.code)
            return failure.code
        with store.changing() as stored:
            # It is read again, since an opt-out may have cancelled it meanwhile, or an erasure rewritten it.
            if pending := store.turns(key=turn.key, status=Status.PENDING):
                state = prompts.adopted(self.graph, known, stored)
                move, note = free_text.settle(self.graph, known, state, pending[0].text, reading, nearest)
                move = self._with_news(store, move)
                if scrubbing.NOTE in turn.reason:
                    move = move.after([self.graph.notices.secret_earlier])
                store.finish(turn.key, move.unseen() if is_late else move, Status.DONE, note)
        return None

    def give_up(self, store: Store, turn: Turn, cause: str) -> None:
        known = self._known(store.service, store.client)
        with store.changing() as stored:
            if store.turns(key=turn.key, status=Status.PENDING):
                move = free_text.give_up(self.graph, known, prompts.adopted(self.graph, known, stored))
                store.finish(turn.key, move.unseen(), Status.FAILED, f"given up: {cause}")

    def expire(self) -> None:
        with self.sessions.session() as session:
            conversation_term.apply_own(session.service, self._searchers.database.settings)

    def close(self) -> None:
        self.sessions.close()

    def _accept(
        self, store: Store, inbound: Inbound, kept: Kept, waited: bool, continues: bool
    ) -> tuple[Turn, bool]:
        """Store a turn unless its key is known. Give it, and whether a route should read it now."""
        graph, known = self.graph, self._known(store.service, store.client)
        with store.changing() as stored:
            if turn := store.turn(inbound.key):
                if not is_replay(inbound, kept, turn.digest, turn.text):
                    raise KbError(
                        "key_reused", "That idempotency key came with other content. Use a new one."
                    )
                return turn, False
            state, waiting = prompts.adopted(graph, known, stored), len(store.pending())
            state = state.but(unseen=True) if waited or continues else state
            decision = route_turn(graph, state, kept.alone, inbound.choice_id, waiting, waited)
            is_exact = decision.route is Route.DETERMINISTIC  # A keyword is no secret.
            scrubbed = None if is_exact else scrubbing.scrub(store, graph, state, kept.secrets)
            state = scrubbed or state
            confirms = decision.offer is not None and decision.offer.action in ("confirm", "hand_over")
            if decision.route is Route.MODEL and not decision.via:
                move = guessed.answer(graph, known, state, decision.guess, kept.text, waiting)
            else:
                move = choices.answer(
                    graph, known, state, decision, waiting, confirms and store.opens_tickets()
                )
            if (decision.guess or decision).command == "privacy":
                move = self._with_term(store, move)
            if move.outcome == "opt_out":
                store.cancel_pending(graph.notices.cancelled)
            if move.outcome == "person" and waiting:
                move = self._with_pending(store, known, move)
            # A pending notice is replaced later, and nothing may come before the emergency numbers.
            if not decision.via and move.outcome != "emergency":
                move = self._with_news(store, move).after([graph.notices.secret_earlier] if scrubbed else [])
            label = decision.offer and inbound.choice_id and decision.offer.label
            said = {Route.MODEL: kept.text, Route.DETERMINISTIC: label or kept.alone, Route.REJECTED: ""}
            turn = store.add(
                move,
                key=inbound.key,
                digest=digest_if_refused(kept) if decision.route is Route.REJECTED else kept.digest,
                text=said[decision.route],
                reference="" if decision.route is Route.REJECTED else kept.reference,
                route=decision.route.value,
                reason=f"{decision.reason}; {scrubbing.NOTE}" if scrubbed else decision.reason,
                via=(decision.via or LOCAL) if decision.route is Route.MODEL else None,
                status=(Status.PENDING if decision.via else Status.DONE).value,
            )
        return turn, bool(decision.via) and not waiting

    def _state(self, store: Store, known: Known) -> State:
        return prompts.adopted(self.graph, known, store.state())

    def _is_a_command(self, store: Store, text: str) -> bool:
        state = self._state(store, self._known(store.service, store.client))
        return route_turn(self.graph, state, text, "").overtakes

    def _with_pending(self, store: Store, known: Known, move: Move) -> Move:
        """Put the pending texts in a request for a person, which must not wait for a model."""
        pending, notice = store.pending(), [self.graph.notices.handed_over]
        for turn in pending:
            store.finish(turn.key, Move(move.state, [*notice]), Status.CANCELLED, "kept for a person")
        heard = prompts.joined(*(turn.text for turn in pending), move.state.heard)
        return replace(person.hear(self.graph, known, move.state.but(heard=""), heard), outcome=move.outcome)

    def _with_term(self, store: Store, move: Move) -> Move:
        if (days := conversation_term.days(store.service, self._searchers.database.settings)) is None:
            return move
        term = self.graph.notices.privacy_term.replace("{days}", f"{days} dias" if days > 1 else "1 dia")
        return replace(move, reply=[*move.reply[:1], term, *move.reply[1:]])

    def _with_news(self, store: Store, move: Move) -> Move:
        return move.after([prompts.news_of(self.graph, *case) for case in store.take_news()])

    def _known(self, service: Connection, client: str) -> Known:
        """Give a customer's modules and natures, cached for a minute or until the sensitive tickets change."""
        # A sensitive ticket's module or nature may be what gives it away.
        shared, key = self._searchers.shared, ("known values", client, solved.flags(service))
        values: Known | None = shared.recall(key)
        if values is None:
            with self._searchers.as_customer(client) as searcher:
                values = shared.settle(key, solved.known_values(searcher), _VALUES_SECONDS)
        return values


@contextmanager
def open_channel(database: Database, graph: Graph) -> Iterator[Channel]:
    """Open a channel with a pool of its own, for a program other than the server."""
    with closing(SearcherPool(database)) as searchers, closing(Channel(searchers, graph)) as channel:
        yield channel
