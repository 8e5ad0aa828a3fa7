"""Which way a turn goes. Only exact matches are deterministic, and a click never reaches a model."""

from typing import NamedTuple

from kb_assets.conversation.core.graph import CommandName, Graph, token_of
from kb_assets.conversation.core.state import Offer, Route, State

MOST_WAITING = 10


class Decision(NamedTuple):
    route: Route
    reason: str  # One line that starts with a code. It never holds what the customer sent.
    offer: Offer | None = None
    command: CommandName | None = None


def command_of(graph: Graph, text: str, choice_id: str) -> CommandName | None:
    return None if choice_id else graph.command_tokens.get(token_of(text))


def route_turn(graph: Graph, state: State, text: str, choice_id: str, waiting: int = 0) -> Decision:
    """`waiting` counts the earlier turns that a model has yet to read. They may change the draft."""
    place = f"step {state.step}"
    if command := command_of(graph, text, choice_id):
        return Decision(Route.DETERMINISTIC, f"command: {command} at {place}", command=command)
    if state.stopped:
        return Decision(Route.REJECTED, "opted_out: only commands are taken")
    if choice_id:
        offer = next((each for each in state.offers if each.label and each.id == choice_id), None)
        if not offer:
            return Decision(Route.REJECTED, f"choice_not_offered: not an option of the prompt at {place}")
    else:
        token = token_of(text)
        offer = next((each for each in state.offers if token in each.tokens), None)
    if offer and waiting:
        return Decision(Route.REJECTED, f"prompt_suspended: an earlier message is pending at {place}")
    if offer and choice_id:
        return Decision(Route.DETERMINISTIC, f"offered_choice: {offer.action} at {place}", offer)
    if offer and offer.action == "confirm" and state.unseen:
        # Unlike an option's id, a typed word does not prove which draft its writer saw.
        return Decision(Route.DETERMINISTIC, f"unseen_draft: shown again before a confirmation at {place}")
    if offer:
        return Decision(Route.DETERMINISTIC, f"edge_token: {offer.action} at {place}", offer)
    if waiting >= MOST_WAITING:
        return Decision(Route.REJECTED, f"queue_full: {waiting} messages are pending at {place}")
    return Decision(
        Route.MODEL, f"free_text: no option or token at {place}, route {graph.route_of(state.step)}"
    )
