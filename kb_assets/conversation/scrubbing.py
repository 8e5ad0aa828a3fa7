"""Takes a secret out of what a conversation has stored, once a later message shows it to be one."""

import re
from collections.abc import Collection

from psycopg.types.json import Jsonb

from kb_assets.conversation.core.graph import Graph
from kb_assets.conversation.core.state import State
from kb_assets.conversation.inbound import SCRUBBED
from kb_assets.conversation.solved import neutral
from kb_assets.conversation.store import Store

NOTE = "a secret was removed from an earlier turn"


def scrub(store: Store, graph: Graph, state: State, secrets: Collection[str]) -> State | None:
    """Rewrite every copy in the caller's transaction. Give the state to store, or None if no turn held any."""
    if not secrets:
        return None
    spelled = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w\[-])(?:{spelled})(?!\w)", re.IGNORECASE)

    def without(text: str) -> str:
        return pattern.sub("[SEGREDO]", text)

    def form(fields: dict[str, str]) -> dict[str, str]:
        chosen = {name for name, field in graph.fields.items() if not field.is_text}
        return {name: text if name in chosen else without(text) for name, text in fields.items()}

    def clean(state: State) -> State:
        loose = {"aside": without(state.aside), "heard": without(state.heard), "early": without(state.early)}
        return state.but(draft=form(state.draft), before=state.before and clean(state.before), **loose)

    turns = store.turns()
    if not any(pattern.search(turn.text) for turn in turns):
        return None
    for turn in turns:
        text, reply = (
            without(turn.text),
            [without(each) if isinstance(each, str) else each for each in turn.reply],
        )
        if (text, reply) != (turn.text, turn.reply):
            digest = SCRUBBED if turn.digest and text != turn.text else turn.digest
            store.rewrite("turn", key=turn.key, text=text, reply=Jsonb(reply), digest=digest)
    for case, fields in store.forms():
        store.rewrite("case", id=case, fields=Jsonb(form(fields)))
    for number, queued in store.queued():
        if pattern.search(queued):
            store.rewrite("queued", id=number, reply=neutral(without(queued)))
    return clean(state)
