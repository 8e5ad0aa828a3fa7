"""The short way to a person: at most one question, one confirmation, and a case of what was said so far."""

from dataclasses import replace

from kb_assets.conversation.core.free_text import secret_notice
from kb_assets.conversation.core.graph import Field, Graph
from kb_assets.conversation.core.guards import MOST_FIELD_CHARACTERS
from kb_assets.conversation.core.prompts import enter, joined, prompted, say, told
from kb_assets.conversation.core.state import Known, Move, NewCase, State
from kb_assets.conversation.core.wordings.language import LANGUAGE


def asked_for(graph: Graph, known: Known, state: State, lead: str | None, detail: str = "") -> Move:
    if state.detour == "person":
        return hear(graph, known, state, detail) if detail else say(graph, state, lead)
    if state.stopped:
        state = enter(graph, known, state.but(stopped=False), graph.start)
    heard = joined(state.heard if state.detour else "", detail)
    asking = prompted(graph, known, state.but(detour="person", heard=heard))
    return replace(say(graph, asking, lead), outcome="person")


def hear(graph: Graph, known: Known, state: State, text: str) -> Move:
    heard = joined(state.heard, text)
    if state.heard and len(heard) > MOST_FIELD_CHARACTERS:
        return say(graph, state, graph.notices.too_long)
    return say(graph, prompted(graph, known, state.but(heard=heard)), secret_notice(graph, text))


def case_of(graph: Graph, state: State, as_ticket: bool) -> NewCase:
    """A receiver counts on every required field, so those not asked get a neutral value, marked as proposed."""
    said = told(graph, state)
    said[graph.problem] = f"{graph.notices.person_mark} {said[graph.problem]}"
    fields = {
        name: said.get(name) or _neutral(graph, field)
        for name, field in graph.fields.items()
        if name in said or field.required
    }
    proposed = tuple(name for name in fields if name in state.proposed or name not in said)
    return NewCase(state.id_of("case"), fields, proposed, as_ticket, wants_person=True)


def end_of(graph: Graph) -> str:
    """Give the end that a confirmed case leads to."""
    edges = (edge for step in graph.steps.values() for edge in step.edges)
    return next(edge.to for edge in edges if edge.action == "confirm" and edge.to)


def _neutral(graph: Graph, field: Field) -> str:
    neutral = (
        each for each in field.options if LANGUAGE.meaning_of(each.label, each.value) in LANGUAGE.neutral
    )
    return graph.notices.not_given if field.is_text else next(neutral, field.options[-1]).value
