"""Which way a turn goes. Only exact matches are deterministic, and a click never reaches a model."""

from typing import NamedTuple

from kb_assets.conversation.core.graph import LOCAL, CommandName, Graph, token_of
from kb_assets.conversation.core.guessing import Guess, guess
from kb_assets.conversation.core.state import Offer, Route, State

MOST_WAITING = 10


class Decision(NamedTuple):
    route: Route
    reason: str  # One line that starts with a code. It never holds what the customer sent.
    offer: Offer | None = None
    command: CommandName | None = None
    guess: Guess | None = None  # Only an exact match fills `offer` or `command`.
    via: str | None = None  # The route that is yet to read the text.

    @property
    def overtakes(self) -> bool:
        """Whether the turn is a command, exact or guessed, and so does not wait for a model."""
        return bool(self.command or (self.guess and self.guess.command))


def route_turn(
    graph: Graph, state: State, text: str, choice_id: str, waiting: int = 0, waited: bool = False
) -> Decision:
    """`waiting` counts the earlier turns that a model has yet to read. They may change the draft.

    A turn that `waited` was written before this prompt was shown, so it is not guessed to answer it.
    """
    place = f"step {state.step}"
    token = token_of(text)
    named = None if state.stopped else next((each for each in state.offers if token in each.tokens), None)
    command = None if choice_id else graph.command_tokens.get(token)
    if command and not (command == "person" and named):
        return Decision(Route.DETERMINISTIC, f"command: {command} at {place}", command=command)
    if state.stopped:
        return Decision(Route.REJECTED, "opted_out: only commands are taken")
    if choice_id:
        offer = next((each for each in state.offers if each.label and each.id == choice_id), None)
        if not offer:
            return Decision(Route.REJECTED, f"choice_not_offered: not an option of the prompt at {place}")
    else:
        offer = named
    if offer and waiting and not state.detour:
        return Decision(Route.REJECTED, f"prompt_suspended: an earlier message is pending at {place}")
    if offer and choice_id:
        return Decision(Route.DETERMINISTIC, f"offered_choice: {offer.action} at {place}", offer)
    if offer and offer.action in ("confirm", "hand_over", "opt_out") and state.unseen:
        # Unlike an option's id, a typed word does not prove which draft its writer saw.
        return Decision(Route.DETERMINISTIC, f"unseen_draft: shown again before a confirmation at {place}")
    if offer:
        return Decision(Route.DETERMINISTIC, f"edge_token: {offer.action} at {place}", offer)
    if guessed := guess(graph, state, text, bool(waiting) or waited):
        # A guess is no exact match, and a fourth route would break the programs that know three.
        return Decision(Route.MODEL, f"guess: {guessed.name} at {place}, route {LOCAL}", guess=guessed)
    if state.detour == "person":
        return Decision(Route.MODEL, f"free_text: kept for a person at {place}, route {LOCAL}")
    if waiting >= MOST_WAITING:
        return Decision(Route.REJECTED, f"queue_full: {waiting} messages are pending at {place}")
    via = graph.route_of(state.step)
    return Decision(Route.MODEL, f"free_text: no option or token at {place}, route {via}", via=via)
