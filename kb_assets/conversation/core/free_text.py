"""The model turn's pure part: what a route is asked, and what becomes of its proposal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.conversation.core.graph import Graph, token_of
from kb_assets.conversation.core.guards import APPEND, MOST_FIELD_CHARACTERS, REPLACE, guard_state
from kb_assets.conversation.core.prompts import (
    asked_field,
    enter,
    joined,
    options_of,
    prompted,
    say,
    without_detour,
)
from kb_assets.conversation.core.state import Known, Move, State


class Task(NamedTuple):
    question: str  # What the customer was asked.
    asked: str | None
    allowed: dict[str, list[str]]  # The values that each field may be given.


class Nearest(NamedTuple):
    cases: tuple[int, ...] = ()  # Those to offer: none unless the customer has suggestions on.
    confidence: str = ""
    labels: Mapping[str, str] = {}  # Their prevailing `module` and `nature`.
    needs_detail: bool = False  # The text states no problem.
    articles: tuple[str, ...] = ()  # The ids of those to offer, on the same condition as the cases.


@dataclass(frozen=True)
class Reading:
    # The last is text that was taken back from a guess.
    by: Literal["local", "chat", "declined", "nobody", "unpaid", "kept"]
    is_small_talk: bool = False  # A greeting or thanks, and nothing else.
    patch: Mapping[str, object] = field(default_factory=dict)  # The state guard has yet to check it.
    speech: str = ""  # It has already passed the output guard.
    note: str = ""  # It is added to the turn's reason.


def state_for_text(graph: Graph, known: Known, state: State) -> State:
    """Give the state in which free text is read. After an end, that is the start of the next round."""
    return enter(graph, known, state, graph.start) if graph.steps[state.step].kind == "end" else state


def task_of(graph: Graph, known: Known, state: State) -> Task:
    step, asked = graph.steps[state.step], asked_field(graph, state)
    allowed = {
        name: [APPEND, REPLACE] if each.is_text else [option.value for option in options_of(each, known)]
        for name, each in graph.fields.items()
        if name in (asked, step.field, *step.may_set)
    }
    question = graph.notices.menu if state.menu else graph.step_of(asked).say if asked else step.say
    return Task(question, asked, allowed)


def patched(graph: Graph, task: Task, state: State, text: str, reading: Reading) -> tuple[State, int]:
    """Apply the allowed part of a patch. Give the new state, and how many proposals were refused."""
    patch, refused = guard_state(reading.patch, task.allowed)
    if reading.is_small_talk:
        patch.pop(graph.problem, None)
    elif reading.by == "local" and state.unseen and not state.menu and len(text.split()) > 1:
        # Whoever had not seen the question was still telling the problem.
        patch |= guard_state({graph.problem: APPEND}, task.allowed).patch
    # An answer to a question for a text is stored whatever a model makes of it.
    is_no_answer = reading.is_small_talk and task.asked == graph.problem
    if task.asked and graph.fields[task.asked].is_text and not is_no_answer:
        patch[task.asked] = REPLACE
    draft, proposed = dict(state.draft), set(state.proposed)
    for name, value in patch.items():
        words = f"{draft[name]}\n{text}" if value == APPEND and name in draft else text
        if name == graph.problem and name not in draft:
            words = joined(state.early, text)
        if not graph.fields[name].is_text:
            proposed |= {name} if draft.get(name) != value else set()
            draft[name] = value
        elif len(words) > MOST_FIELD_CHARACTERS:
            refused += 1
        else:
            draft[name] = words
    return state.but(draft=draft, proposed=tuple(sorted(proposed))), refused


def settle(
    graph: Graph, known: Known, before: State, text: str, reading: Reading, nearest: Nearest | None
) -> tuple[Move, str]:
    """Give the move for a text that was read, and a note for its reason. `nearest` comes with a new problem."""
    before = without_detour(graph, known, before)
    start = state_for_text(graph, known, before)
    is_vague = (nearest and nearest.needs_detail) or not any(map(str.isalpha, text))
    if asked_field(graph, start) == graph.problem and (reading.is_small_talk or is_vague):
        return ask_for_the_problem(graph, known, start, text, reading.is_small_talk), reading.note
    task = task_of(graph, known, start)
    state, refused = patched(graph, task, start, text, reading)
    note = "; ".join(filter(None, (reading.note, f"state guard refused {refused}" if refused else "")))
    if nearest is not None:
        state = state.but(cases=nearest.cases, articles=nearest.articles, confidence=nearest.confidence)
        if reading.by == "local":
            state = _with_labels(graph, task, state, nearest.labels)

    notices = graph.notices
    secret = secret_notice(graph, text)
    is_repeated = bool(task.asked and state.draft.get(task.asked) == text)
    unread = {"nobody": notices.unread, "declined": notices.declined, "unpaid": notices.share_spent}
    if state.draft != start.draft or is_repeated:
        stored = {by: f"{notice} {notices.stored}" for by, notice in unread.items()}
        lead: dict[str, str | None] = {
            "local": notices.local,
            "kept": notices.stored,
            "chat": reading.speech,
            **stored,
        }
        return say(graph, enter(graph, known, state, state.step), secret, lead[reading.by]), note
    if reading.is_small_talk:
        return say(graph, prompted(graph, known, before), secret, reading.speech), note
    # Nothing was placed, so the customer is shown where it could go.
    lead = {"local": notices.local_correction, "kept": None, "chat": reading.speech, **unread}
    aside = joined(state.aside, text)
    menu = state.but(
        menu=bool(state.draft), editing=None, is_insisting=False, aside=aside[: MOST_FIELD_CHARACTERS + 1]
    )
    return say(graph, prompted(graph, known, menu), secret, lead[reading.by]), note


def ask_for_the_problem(graph: Graph, known: Known, state: State, text: str, is_small_talk: bool) -> Move:
    """Ask again, as often as it takes. From the second time on, buttons lead on without a better description."""
    is_kept = not is_small_talk and text not in state.aside
    aside = joined(state.aside, text)[-MOST_FIELD_CHARACTERS:] if is_kept else state.aside
    asked = state.but(asked_for_detail=True, is_insisting=state.asked_for_detail, aside=aside)
    lead = graph.notices.insisting if asked.is_insisting else graph.notices.no_problem
    return say(graph, prompted(graph, known, asked), secret_notice(graph, text), lead)


def secret_notice(graph: Graph, text: str) -> str | None:
    return graph.notices.secret if {"[SEGREDO]", "[CIFRADO]"} & set(MARKER.findall(text)) else None


def give_up(graph: Graph, known: Known, state: State) -> Move:
    return say(graph, prompted(graph, known, without_detour(graph, known, state)), graph.notices.gave_up)


def _with_labels(graph: Graph, task: Task, state: State, labels: Mapping[str, str]) -> State:
    """Propose the nearest cases' labels. They replace an earlier proposal, never the customer's own choice."""
    patch = {
        name: next((each for each in values if token_of(each) == token_of(labels[source])), None)
        for name, values in task.allowed.items()
        if (source := graph.fields[name].from_cases)
        and source in labels
        and (name not in state.draft or name in state.proposed)
    }
    kept = guard_state(patch, task.allowed).patch
    return state.but(draft={**state.draft, **kept}, proposed=tuple(sorted({*state.proposed, *kept})))
