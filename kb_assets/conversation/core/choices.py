"""The turns that need no model: clicks, tokens, commands and refusals. Only here is a case made."""

from dataclasses import replace
from uuid import UUID

from kb_assets.conversation.core.graph import PROTOCOL, CommandName, Graph
from kb_assets.conversation.core.guards import MOST_FIELD_CHARACTERS
from kb_assets.conversation.core.prompts import cleared, enter, prompted, say
from kb_assets.conversation.core.router import Decision
from kb_assets.conversation.core.state import Known, Move, NewCase, Offer, Route, State, Verdict, protocol_of


def answer(
    graph: Graph, known: Known, state: State, decision: Decision, waiting: int, as_ticket: bool = False
) -> Move:
    """A model turn gets the canonical notice, which stands until a route has read it."""
    notices = graph.notices
    if decision.route is Route.MODEL:
        return Move(state, [notices.pending])
    if decision.command:
        return _obey(graph, known, state, decision.command, waiting)
    if decision.offer:
        return _follow(graph, known, state, decision.offer, as_ticket)
    if decision.route is Route.DETERMINISTIC:
        return say(graph, state, notices.look_again)
    refusal = notices.stopped if state.stopped else notices.waiting if waiting else notices.not_offered
    return say(graph, state, refusal, waiting=waiting)


def _obey(graph: Graph, known: Known, state: State, command: CommandName, waiting: int) -> Move:
    words = graph.commands[command].say
    if command == "opt_out":
        return replace(say(graph, cleared(state).but(stopped=True), words), outcome="opt_out")
    if command == "continue" and state.stopped:
        return say(graph, enter(graph, known, state.but(stopped=False), graph.start), words)
    about_models = graph.notices.privacy_model if command == "privacy" and graph.chat_routes else None
    return say(graph, state, words, about_models, waiting=waiting)


def _follow(graph: Graph, known: Known, state: State, offer: Offer, as_ticket: bool) -> Move:
    def onward(changed: State, words: str | None = offer.say, more: str | None = None) -> Move:
        return say(graph, enter(graph, known, changed, offer.to or state.step), words, more)

    match offer.action:
        case "confirm":
            # The id comes from the prompt, so one confirmation cannot make two cases.
            case = NewCase(
                UUID(bytes=state.bound("case")[:16], version=4),
                {name: state.draft[name] for name in graph.fields if name in state.draft},
                tuple(name for name in state.proposed if name in state.draft),
                as_ticket,
            )
            words = offer.say and offer.say.replace(PROTOCOL, protocol_of(case.id))
            promise = graph.notices.ticket_follows if as_ticket else None
            return replace(onward(state, words, promise), outcome="case", case=case)
        case "helped" | "not_helped":
            helped = {offer.case: True} if offer.case is not None else {}
            verdicts = helped if offer.action == "helped" else dict.fromkeys(state.cases, False)
            verdict = Verdict(state.cases, verdicts, state.confidence) if state.cases else None
            return replace(onward(state.but(cases=(), articles=())), outcome=offer.action, verdict=verdict)
        case "set":
            proposed = tuple(name for name in state.proposed if name != offer.field)
            return onward(state.but(draft={**state.draft, offer.field: offer.value}, proposed=proposed))
        case "append":
            longer = f"{state.draft[graph.problem]}\n{state.aside}"
            if len(longer) > MOST_FIELD_CHARACTERS:
                return onward(state, graph.notices.too_long)
            return onward(state.but(draft={**state.draft, graph.problem: longer}))
        case "correct":
            return say(graph, prompted(graph, known, state.but(menu=True)), offer.say)
        case "edit":
            return say(graph, prompted(graph, known, state.but(menu=False, editing=offer.field, aside="")))
    return onward(state)
