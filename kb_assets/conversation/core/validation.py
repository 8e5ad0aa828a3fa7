"""Reads a graph, and refuses one in which a customer could get stuck or confirm an incomplete case."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kb_assets.conversation.core.graph import LOCAL, PROTOCOL, Edge, Graph, Option, Step, token_of
from kb_assets.errors import KbError

SHIPPED_GRAPH = Path(__file__).with_name("intake.toml")
_KIND_OF_ACTION = {"confirm": "confirm", "helped": "suggest", "not_helped": "suggest"}
# A graph begins as a copy of the shipped one, so it may hold sentences of ours that are no longer true.
# They are replaced one by one, since operators add their on-call contact to that very text.
_OUTDATED = {
    "Este canal é automático e ninguém o acompanha em tempo real.": (
        "Registrei um alerta para a equipe de suporte, mas este canal é automático e ela pode demorar a vê-lo."
    ),
    "Eu não o interpreto: só o comparo com": "Eu o comparo com",
    "Eu não interpreto texto livre: só guardo o que você escreve e sugiro o módulo e a natureza.": (
        "Não reconheci uma das opções na sua mensagem."
    ),
}


def read_graph(file: Path | None = None, route: str = LOCAL) -> Graph:
    """`route` serves the steps for which the graph names none."""
    try:
        return parse_graph((file or SHIPPED_GRAPH).read_text(encoding="utf-8-sig"), route)
    except (OSError, UnicodeDecodeError):
        raise KbError("bad_graph", f"Cannot read {file} as UTF-8. Check KB_CONVERSATION_GRAPH.") from None


def parse_graph(text: str, route: str = LOCAL) -> Graph:
    shipped = tomllib.loads(SHIPPED_GRAPH.read_text(encoding="utf-8"))
    try:
        own = tomllib.loads(text)
        inherited = {name: _merged(shipped[name], own.get(name, {})) for name in ("commands", "notices")}
        graph = Graph.model_validate({"route": route, **own, **inherited})
    except tomllib.TOMLDecodeError as error:
        raise _refusal(str(error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    # The order matters, since each check relies on those before it.
    for check in (_field_faults, _step_faults, _token_faults, _path_faults):
        for fault in check(graph):
            raise _refusal(fault)
    return graph


def _merged(shipped: Any, own: Any) -> Any:
    if isinstance(own, str):
        return reduce(lambda text, change: text.replace(*change), _OUTDATED.items(), own)
    if not (isinstance(shipped, dict) and isinstance(own, dict)):
        return own
    return {**shipped, **{name: _merged(shipped.get(name), value) for name, value in own.items()}}


def _refusal(fault: str) -> KbError:
    return KbError("bad_graph", f"The conversation graph is not valid: {fault}. Correct it.")


def _field_faults(graph: Graph) -> Iterator[str]:
    if [field.is_text and field.required for field in graph.fields.values() if field.problem] != [True]:
        yield "exactly one field must have `problem = true`, and it must be a required text"
    for name, field in graph.fields.items():
        if sum(step.field == name for step in graph.steps.values()) != 1:
            yield f"exactly one step must ask for the field {name}"
        if field.from_cases and not field.options:
            yield f"the field {name} needs an option of its own, for a customer with no cases"
        if _repeated(option.value for option in field.options):
            yield f"the field {name} has a value twice"


def _step_faults(graph: Graph) -> Iterator[str]:
    if graph.start not in graph.steps or graph.steps[graph.start].kind != "ask":
        yield "`start` must name a step that asks"
    for name, step in graph.steps.items():
        if (step.kind == "ask") != (step.field is not None):
            yield f"the step {name} must have a `field` if it asks, and none otherwise"
        if (step.kind in ("ask", "suggest")) != (step.next is not None):
            yield f"the step {name} must have a `next` if it asks or suggests, and none otherwise"
        if step.kind == "end" and (step.route or step.may_set):
            yield f"the step {name} is an end, where free text follows the first step's `route` and `may_set`"
        for field in {*step.may_set, *filter(None, [step.field])} - graph.fields.keys():
            yield f"the step {name} names the unknown field {field}"
        for target in _links(graph, step) - graph.steps.keys():
            yield f"the step {name} leads to the unknown step {target}"
        buttons = Counter[str](edge.action for edge in step.edges if edge.label)
        for action, kind in _KIND_OF_ACTION.items():
            if step.kind == kind and buttons[action] != 1:
                yield f"the step {name} needs exactly one labelled edge with the action {action}"
        for edge in step.edges:
            yield from (f"an edge of the step {name} {fault}" for fault in _edge_faults(graph, step, edge))


def _edge_faults(graph: Graph, step: Step, edge: Edge) -> Iterator[str]:
    if not (edge.label or edge.tokens):
        yield "has neither a label nor a token"
    if (edge.action == "correct") != (edge.to is None):
        yield "must have `to`, or else the action correct"
    if _KIND_OF_ACTION.get(edge.action, step.kind) != step.kind:
        yield f"has the action {edge.action}, which only a {_KIND_OF_ACTION[edge.action]} step may have"
    if edge.action == "confirm" and edge.to and graph.steps[edge.to].kind != "end":
        yield "confirms, so it must lead to an end"
    if edge.action != "confirm" and PROTOCOL in (edge.say or ""):
        yield f"says {PROTOCOL} but confirms nothing"


def _token_faults(graph: Graph) -> Iterator[str]:
    if not all(command.tokens for command in graph.commands.values()):
        yield "every command needs a token"
    strict = [each for name, each in graph.commands.items() if name != "person"]
    commands = [token for each in strict for token in set(map(token_of, each.tokens))]
    places: dict[str, list[Edge | Option]] = {
        f"the step {name}": [*step.edges, *(graph.fields[step.field].options if step.field else ())]
        for name, step in graph.steps.items()
    }
    menu = (*(field.label for field in graph.fields.values()), graph.notices.append, graph.notices.back)
    places["the menu of fields"] = [Edge(label=label) for label in menu]
    for place, choices in places.items():
        own = [set(map(token_of, filter(None, (each.label, *each.tokens)))) for each in choices]
        for token in _repeated([*commands, *(token for tokens in own for token in tokens)]):
            yield f"`{token}` has two meanings at {place}"


def _path_faults(graph: Graph) -> Iterator[str]:
    steps = graph.steps
    ends, confirms = ({name for name in steps if steps[name].kind == kind} for kind in ("end", "confirm"))
    if not confirms:
        yield "no step confirms"
    try:
        TopologicalSorter({name: _onward(graph, step) for name, step in steps.items()}).prepare()
    except CycleError as cycle:
        yield f"`next` goes round in a circle at the step {cycle.args[1][0]}"
    for name in sorted(steps.keys() - _reached({graph.start}, lambda name: _links(graph, steps[name]))):
        yield f"nothing leads to the step {name}"
    for name in steps:
        if not ends & _reached({name}, lambda name: _links(graph, steps[name])):
            yield f"no end can be reached from the step {name}"
    # An end clears the draft, so a round may also begin at one.
    for name in sorted(skippable(graph, {graph.start, *ends})):
        yield f"a confirmation can be reached without the required field {name}"


def skippable(graph: Graph, starts: set[str]) -> set[str]:
    """Give the required fields that some way from these steps to a confirmation does not ask for."""
    confirms = {name for name, step in graph.steps.items() if step.kind == "confirm"}
    return {
        name
        for name, field in graph.fields.items()
        if field.required and confirms & _reached(starts, _without_answering(graph, name))
    }


def _without_answering(graph: Graph, field: str) -> Callable[[str], set[str]]:
    def links(name: str) -> set[str]:
        step = graph.steps[name]
        return {edge.to for edge in step.edges if edge.to} if step.field == field else _links(graph, step)

    return links


def _onward(graph: Graph, step: Step) -> set[str]:
    """Where a step goes once it is answered, or when it is passed over."""
    options = graph.fields[step.field].options if step.field else ()
    return {target for target in (step.next, *(option.to for option in options)) if target}


def _links(graph: Graph, step: Step) -> set[str]:
    return _onward(graph, step) | {edge.to for edge in step.edges if edge.to}


def _reached(starts: set[str], links: Callable[[str], set[str]]) -> set[str]:
    seen: set[str] = set()
    while new := starts - seen:
        seen |= new
        starts = {target for name in new for target in links(name)}
    return seen


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, times in Counter(values).items() if times > 1]
