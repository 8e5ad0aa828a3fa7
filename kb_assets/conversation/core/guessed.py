"""What a guess may do. It says what it understood, can be undone, and asks before anything that cannot."""

from dataclasses import replace

from kb_assets.conversation.core import choices, person
from kb_assets.conversation.core.free_text import ask_for_the_problem, secret_notice, state_for_text
from kb_assets.conversation.core.graph import OPTION, CommandName, Graph
from kb_assets.conversation.core.guards import MOST_FIELD_CHARACTERS
from kb_assets.conversation.core.guessing import Guess
from kb_assets.conversation.core.prompts import asked_field, has_told, joined, prompted, say, with_offers
from kb_assets.conversation.core.state import Known, Move, Offer, State
from kb_assets.conversation.core.wordings import judge
from kb_assets.conversation.core.wordings.language import LANGUAGE


def answer(graph: Graph, known: Known, state: State, guess: Guess | None, text: str, waiting: int) -> Move:
    """Answer text that no route needs to read: a guess, or else more words for a person."""
    if guess is None:
        return person.hear(graph, known, state, text)
    detail = text if guess.has_detail else ""
    if guess.command:
        move = _command(graph, known, state, guess.command, text, detail, waiting)
    elif guess.offer:
        move = _option(graph, known, state, guess.offer, detail, waiting)
    else:
        move = _small_talk(graph, known, state, guess.name, text, waiting)
    secret = secret_notice(graph, text)
    if secret and secret not in move.reply:
        # Nothing may come before the emergency numbers.
        place = int(move.outcome == "emergency")
        return replace(move, reply=[*move.reply[:place], secret, *move.reply[place:]])
    return move


def _command(
    graph: Graph, known: Known, state: State, command: CommandName, text: str, detail: str, waiting: int
) -> Move:
    if command == "person":
        # Whoever answers the one question by asking again is not asked a second time.
        is_answer = state.detour == "person" and not has_told(graph, state)
        return person.asked_for(
            graph, known, state, graph.notices.person_guessed, text if is_answer else detail
        )
    if command == "opt_out":
        heard = joined(state.heard if state.detour else "", detail)
        return say(graph, prompted(graph, known, state.but(detour="leave", heard=heard)))
    if waiting or state.detour:
        return choices.obey(graph, known, state, command, waiting)
    move = choices.obey(graph, known, prompted(graph, known, state), command, waiting)
    return _undoable(graph, move, state, text)


def _option(graph: Graph, known: Known, state: State, offer: Offer, detail: str, waiting: int) -> Move:
    notices = graph.notices
    label = offer.label or next(each.label or "" for each in state.offers if each.action == offer.action)
    label = label if offer.label else label.rpartition(" (")[0]
    if offer in state.beneath:
        # The menu is left, and the text that it was about stays with the answer.
        longer, added = _with_detail(
            graph, state.but(menu=False, aside=""), offer, joined(state.aside, detail)
        )
    else:
        longer, added = _with_detail(graph, state, offer, detail)
    move = choices.follow(graph, known, longer, offer, waiting=waiting)
    if move.outcome in ("case", "opt_out") or _drops_a_form(graph, state, move):
        asking = prompted(graph, known, longer) if longer != state else state
        return say(graph, asking, added, notices.ask_to_choose.replace(OPTION, label))
    move = move.after([*filter(None, [notices.understood.replace(OPTION, label), added])])
    # A menu has its own way back, and going back needs none.
    is_plain = offer.action in ("correct", "edit", "back", "undo", "person")
    # At the summary, "Corrigir" already changes a field.
    is_shown = offer.action != "set" or graph.steps[move.state.step].kind != "confirm"
    return move if is_plain else _undoable(graph, move, state, detail, is_shown)


def _with_detail(graph: Graph, state: State, offer: Offer, detail: str) -> tuple[State, str | None]:
    """Keep what came with an answer, and give the notice that says so."""
    if not detail or offer.action == "helped":
        return state, None
    if state.detour or offer.action == "undo":
        return state.but(heard=joined(state.heard, detail)[:MOST_FIELD_CHARACTERS]), None
    if offer.action in ("correct", "append"):
        return state.but(aside=joined(state.aside, detail)[: MOST_FIELD_CHARACTERS + 1]), None
    if graph.problem not in state.draft:
        return state.but(early=joined(state.early, detail)[: MOST_FIELD_CHARACTERS // 2]), None
    longer = joined(state.draft[graph.problem], detail)
    if len(longer) > MOST_FIELD_CHARACTERS:
        return state, graph.notices.too_long
    return state.but(draft={**state.draft, graph.problem: longer}), graph.notices.detail_added


def _drops_a_form(graph: Graph, state: State, move: Move) -> bool:
    """A problem that is solved takes only its description along, and undoing brings that back."""
    spared = {graph.problem, *state.proposed} if move.outcome == "helped" else set()
    return graph.steps[move.state.step].kind == "end" and bool(state.draft.keys() - spared)


def _undoable(graph: Graph, move: Move, before: State, heard: str, is_shown: bool = True) -> Move:
    label = graph.notices.undo
    undo = Offer(action="undo", label=label if is_shown else None, tokens=(label, *LANGUAGE.undo))
    state = with_offers(move.state.but(before=before.but(before=None, offers=()), heard=heard), [undo])
    button = [{"id": state.offers[-1].id, "label": label}] if is_shown else []
    return replace(move, state=state, options=[*move.options, *button])


def _small_talk(graph: Graph, known: Known, state: State, kind: str, text: str, waiting: int) -> Move:
    if waiting or state.detour:
        return say(graph, state, waiting=waiting)
    step = graph.steps[state.step]
    if kind == "thanks" and step.kind == "end":
        return replace(say(graph, prompted(graph, known, state)), reply=[graph.notices.goodbye])
    state = state_for_text(graph, known, state)
    if kind == "follow_up":
        kept = state.but(is_insisting=True, aside=joined(state.aside, text)[-MOST_FIELD_CHARACTERS:])
        return say(graph, prompted(graph, known, kept), graph.notices.follow_up)
    if asked_field(graph, state) != graph.problem:
        move = say(graph, state)
        return replace(move, reply=[step.say]) if step.kind == "suggest" and not state.menu else move
    if kind == "greeting" and judge.is_greeting(text):
        return say(graph, state)
    return ask_for_the_problem(graph, known, state, text, is_small_talk=not judge.hints_at_a_fault(text))
