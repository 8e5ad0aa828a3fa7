"""Which option or command an everyday wording stands for. It needs no chat model, and it is only a guess."""

from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.conversation.core.graph import LOCAL, CommandName, Edge, Graph, Option, token_of
from kb_assets.conversation.core.prompts import asked_field, has_told
from kb_assets.conversation.core.state import Offer, State
from kb_assets.conversation.core.wordings import judge, naming
from kb_assets.conversation.core.wordings.language import LANGUAGE

_COMMANDS: tuple[CommandName, ...] = ("person", "opt_out", "privacy", "emergency")
_MOST_CHARACTERS = 2000


class Guess(NamedTuple):
    name: str  # An offer's action, a command or a kind of small talk.
    offer: Offer | None = None
    command: CommandName | None = None
    has_detail: bool = False  # The message says more than that.


def guess(graph: Graph, state: State, text: str, is_waiting: bool = False) -> Guess | None:
    """A customer who `is_waiting` has not seen the step's prompt, so none of its options is guessed."""
    text = text[:_MOST_CHARACTERS]
    found = _at_the_prompt(graph, state, text, is_waiting)
    if not state.beneath or is_waiting:
        return found
    # Under a menu the step's question still stands. A bare "sim", "não" or "2" answers the menu.
    step = state.but(menu=False, offers=state.beneath)
    answer = None if naming.by_place(text, step.offers) else _at_the_prompt(graph, step, text, is_waiting)
    if not (found and found.offer):
        return found if answer and answer.name == "correct" else answer
    if (
        not (answer and answer.offer)
        or answer.name == "correct"
        or LANGUAGE.meaning_of(text) in ("yes", "no")
    ):
        return found
    is_named = naming.by_name(text, {answer.offer: _names_of(graph, step, answer.offer)})[1]
    is_asked = graph.steps[state.step].kind != "confirm"
    return answer if is_named or (found.name == "back" and is_asked) else found


def _at_the_prompt(graph: Graph, state: State, text: str, is_waiting: bool) -> Guess | None:
    offers = [] if is_waiting and not state.detour else [each for each in state.offers if each.label]
    meanings = {each: _meaning_of(graph, state, each) for each in offers}
    question = _question_of(graph, state, set(meanings.values()))
    names = {each: [*_names_of(graph, state, each)] for each in offers}

    if question not in ("problem", "words") and (offer := naming.by_place(text, _listed(offers))):
        return Guess(offer.action, offer)
    named, is_all = naming.by_name(text, names)
    if named and is_all:
        return Guess(named.action, named)
    meaning, has_detail = _read(graph, text, question)

    if question in ("problem", "end") and meaning not in _COMMANDS and LANGUAGE.says("follow_up", text):
        return Guess("follow_up")
    if state.detour and question == "words" and judge.is_courtesy(text, meaning):
        return Guess("greeting")
    if question in LANGUAGE.choices and "other" not in meanings.values() and LANGUAGE.says("shrug", text):
        return Guess("plea")
    if graph.steps[state.step].kind == "end" and not state.detour and judge.is_farewell(text, meaning):
        return None if has_detail else Guess("thanks")
    if question == "end" and meaning == "undo" and not (state.before or has_detail):
        return Guess("plea")  # A late "não resolveu" describes nothing.
    if question == "words" and len(naming.content(text)) < 2:
        return None  # "Gerente" may well be the answer.
    if is_waiting and has_detail and meaning in ("opt_out", "privacy"):
        return None  # Only the queue can keep what came with it.
    if meaning in _COMMANDS and meaning not in meanings.values():
        return Guess(meaning, command=meaning, has_detail=has_detail)
    fitting = [each for each in offers if meaning and meanings[each] == meaning]
    fitting = [each for each in fitting if each.action != "set" or not naming.denies(text, names[each])]
    # The judge knows nothing of a customer's own names, and cannot tell two options of one meaning apart.
    named, says_more = naming.leading(text, names)
    named = named if named and not naming.denies(text, names[named]) else None
    if named and named.action in ("set", "go") and (not meanings[named] or len(fitting) != 1):
        return Guess(named.action, named, has_detail=says_more)
    if meaning in judge.SMALL_TALK:
        return None if question == "words" else Guess(meaning)  # Such a question takes any answer.
    if question == "confirm" and has_detail and not state.detour and graph.route_of(state.step) != LOCAL:
        return None  # A chat model can put the rest in the right field.
    if meaning == "helped" and len(fitting) > 1:
        unnumbered = (each for each in state.offers if each.action == "helped" and not each.label)
        fitting = [naming.place_within(text, fitting) or next(unnumbered)]
    return Guess(fitting[0].action, fitting[0], has_detail=has_detail) if len(fitting) == 1 else None


def _read(graph: Graph, text: str, question: str) -> tuple[str | None, bool]:
    """Give what the judge makes of a message, unless the graph's own words for a command say better."""
    commands = {name: graph.commands[name] for name in _COMMANDS}
    command, is_whole = naming.by_name(text, {name: each.wordings for name, each in commands.items()})
    if command and is_whole:
        return command, False
    meaning, has_detail = judge.read(text, question)
    if meaning in ("person", "opt_out") and LANGUAGE.says("refusal", text):
        return "greeting", False
    if meaning is None or meaning in judge.SMALL_TALK:
        # A cry for help is an emergency beside a plea too, and any keyword may be mistyped.
        words = LANGUAGE.words(text)
        for name, each in commands.items():
            is_read = len(words) == 1 or (name == "emergency" and meaning == "plea")
            if is_read and any(naming.is_like(word, token_of(key)) for word in words for key in each.tokens):
                return name, False
    return meaning, has_detail


def _listed(offers: list[Offer]) -> list[Offer]:
    return [each for each in offers if each.action != "undo"]


def _meaning_of(graph: Graph, state: State, offer: Offer) -> str | None:
    """An edge means its action, and an option whatever its label is a known name of."""
    if offer.action == "set" or offer.action == "go":
        ends = offer.to and graph.steps[offer.to].kind == "end"
        if ends and graph.steps[state.step].kind == "confirm":
            return "cancel"
        return LANGUAGE.meaning_of(offer.label or "", offer.value or "", *offer.tokens)
    return "confirm" if offer.action == "hand_over" else offer.action


def _question_of(graph: Graph, state: State, meanings: set[str | None]) -> str:
    """Name the kind of question that stands, which decides what a wording can mean."""
    if state.detour:
        return "leave" if state.detour == "leave" else "hand_over" if has_told(graph, state) else "words"
    if state.menu:
        return "menu"
    kind, asked = graph.steps[state.step].kind, asked_field(graph, state)
    if not asked:
        return kind
    if graph.fields[asked].is_text:
        return "problem" if asked == graph.problem else "words"
    overlaps = {name: len(meanings & LANGUAGE.questions[name].keys()) for name in LANGUAGE.choices}
    return max(overlaps, key=overlaps.__getitem__)


def _names_of(graph: Graph, state: State, offer: Offer) -> Iterator[str]:
    yield from offer.tokens
    if offer.action == "edit" and offer.field:
        source = "problem" if offer.field == graph.problem else graph.fields[offer.field].from_cases
        yield from LANGUAGE.fields.get(source or offer.field, ())
    options = graph.fields[offer.field].options if offer.action == "set" and offer.field else ()
    parts: list[Option | Edge] = [*options, *graph.steps[state.step].edges]
    for each in parts:
        if each.label == offer.label:
            yield from each.wordings
