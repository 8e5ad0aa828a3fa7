"""Has free text read by its step's route, and searches for a problem that it changes."""

import logging
from dataclasses import replace

from kb_assets.cleaning.secrets import dialogue
from kb_assets.cleaning.threads.noise import trim_description
from kb_assets.conversation import chat_route, solved
from kb_assets.conversation.core import free_text
from kb_assets.conversation.core.free_text import Nearest, Reading
from kb_assets.conversation.core.graph import LOCAL, Graph
from kb_assets.conversation.core.state import Known, State
from kb_assets.conversation.store import Store, Turn
from kb_assets.errors import without_text
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.shared import Places, one_of

_LOG = logging.getLogger("kb")
# Eight leave connections free for clicks and commands, and no customer can take them all.
MODEL_CALLS = Places(
    "model calls", 8, ("model_busy", "Too many turns are waiting for a model. This one will be resumed.")
)


class TextReader:
    def __init__(self, searchers: SearcherPool, graph: Graph) -> None:
        self._searchers = searchers
        self._graph = graph

    def read(self, store: Store, known: Known, state: State, turn: Turn) -> tuple[Reading, Nearest | None]:
        graph = self._graph
        state = free_text.state_for_text(graph, known, state)
        task = free_text.task_of(graph, known, state)
        reading = self._propose(store, state, task, turn)
        problem = free_text.patched(graph, task, state, turn.text, reading)[0].draft.get(graph.problem)
        if not problem or problem == state.draft.get(graph.problem):
            return reading, None
        try:
            with self._searchers.as_customer(store.client) as searcher:
                return reading, solved.nearest(searcher, store.client, problem)
        except Exception as error:
            if reading.by not in ("chat", "declined"):
                raise
            # Left pending, the turn would have the model sampled again, even after a blocked answer.
            _LOG.warning("A turn goes without suggestions: %s", without_text(error))
            return reading, Nearest()

    def _propose(self, store: Store, state: State, task: free_text.Task, turn: Turn) -> Reading:
        with self._searchers.as_customer(store.client) as searcher:
            cleaner = searcher.cleaner
            is_small_talk = not trim_description(cleaner.mask(turn.text, store.client), cleaner.language).text
            is_small_talk |= dialogue.says_nothing_else(turn.text)
            if turn.via == LOCAL:
                return Reading("local", is_small_talk)
            message = searcher.outbound(cleaner.mask(dialogue.without_lone_words(turn.text)))
            draft = {name: cleaner.mask(value) for name, value in state.draft.items() if name in task.allowed}
            draft |= {
                name: searcher.outbound(dialogue.without_lone_words(draft[name]))
                for name in draft
                if self._graph.fields[name].is_text
            }
            gate = store.session.gate(cleaner)
        with one_of(MODEL_CALLS, self._searchers.shared, store.client), gate.charging(store.client):
            reading = chat_route.read(gate, turn.via, self._graph, task, draft, message)
        return replace(reading, is_small_talk=is_small_talk)
