"""The turns that need no model: clicks, tokens, commands and refusals. Only here is a case made."""

from dataclasses import replace

from kb_assets.conversation.core import person
from kb_assets.conversation.core.free_text import Reading, settle
from kb_assets.conversation.core.graph import PROTOCOL, CommandName, Graph
from kb_assets.conversation.core.guards import MOST_FIELD_CHARACTERS
from kb_assets.conversation.core.prompts import cleared, enter, joined, prompted, say, without_detour
from kb_assets.conversation.core.router import Decision
from kb_assets.conversation.core.state import Known, Move, NewCase, Offer, Route, State, Verdict, protocol_of
from kb_assets.conversation.core.wordings import judge


def answer(
    graph: Graph, known: Known, state: State, decision: Decision, waiting: int, as_ticket: bool = False
) -> Move:
    """Text for a route gets the canonical notice, which stands until the route has read it."""
    notices = graph.notices
    if decision.route is Route.MODEL:
        return Move(without_detour(graph, known, state), [notices.pending])
    if decision.command:
        return obey(graph, known, state, decision.command, waiting)
    if decision.offer:
        return follow(graph, known, state, decision.offer, as_ticket, waiting)
    if decision.route is Route.DETERMINISTIC:
        return say(graph, state, notices.look_again)
    refusal = notices.stopped if state.stopped else notices.waiting if waiting else notices.not_offered
    return say(graph, state, refusal, waiting=waiting)


def obey(graph: Graph, known: Known, state: State, command: CommandName, waiting: int) -> Move:
    words = graph.commands[command].say
    if command == "opt_out":
        return replace(say(graph, cleared(state).but(stopped=True), words), outcome="opt_out")
    if command == "person":
        return person.asked_for(graph, known, state, words)
    if command == "continue" and state.stopped:
        return say(graph, enter(graph, known, state.but(stopped=False), graph.start), words)
    if command == "continue" and state.detour:
        return _turn_back(graph, known, state, state.but(detour=None), waiting)
    about_models = graph.notices.privacy_model if command == "privacy" and graph.chat_routes else None
    move = say(graph, state, words, about_models, waiting=waiting)
    return replace(move, outcome="emergency") if command == "emergency" else move


def follow(
    graph: Graph, known: Known, state: State, offer: Offer, as_ticket: bool = False, waiting: int = 0
) -> Move:
    def onward(changed: State, words: str | None = offer.say, more: str | None = None) -> Move:
        return say(graph, enter(graph, known, changed, offer.to or state.step), words, more)

    match offer.action:
        case "confirm":
            case = NewCase(
                state.id_of("case"),
                {name: state.draft[name] for name in graph.fields if name in state.draft},
                tuple(name for name in state.proposed if name in state.draft),
                as_ticket,
            )
            words = offer.say and offer.say.replace(PROTOCOL, protocol_of(case.id))
            promise = graph.notices.ticket_follows if as_ticket else None
            return replace(onward(state, words, promise), outcome="case", case=case)
        case "hand_over":
            case = person.case_of(graph, state, as_ticket)
            words = graph.notices.person_sent.replace(PROTOCOL, protocol_of(case.id))
            ended = enter(graph, known, state, person.end_of(graph))
            move = say(graph, ended, words, graph.notices.ticket_follows if as_ticket else None)
            return replace(move, outcome="case", case=case)
        case "opt_out" | "person":
            return obey(graph, known, state, offer.action, waiting)
        case "back" if state.detour:
            return _turn_back(graph, known, state, state.but(detour=None), waiting)
        case "undo" if state.before:
            move = _turn_back(graph, known, state, state.before, waiting).after([graph.notices.undone])
            return replace(move, withdrawn=state.before.id_of("verdict") if state.before.cases else None)
        case "helped" | "not_helped":
            helped = {offer.case: True} if offer.case is not None else {}
            verdicts = helped if offer.action == "helped" else dict.fromkeys(state.cases, False)
            verdict = (
                Verdict(state.id_of("verdict"), state.cases, verdicts, state.confidence)
                if state.cases
                else None
            )
            return replace(onward(state.but(cases=(), articles=())), outcome=offer.action, verdict=verdict)
        case "set":
            proposed = tuple(name for name in state.proposed if name != offer.field)
            return onward(state.but(draft={**state.draft, offer.field: offer.value}, proposed=proposed))
        case "append":
            longer = joined(state.draft.get(graph.problem, state.early), state.aside)
            if len(longer) > MOST_FIELD_CHARACTERS:
                return onward(state, graph.notices.too_long)
            return onward(state.but(draft={**state.draft, graph.problem: longer}))
        case "correct":
            return say(graph, prompted(graph, known, state.but(menu=True)), offer.say)
        case "edit":
            return say(graph, prompted(graph, known, state.but(menu=False, editing=offer.field, aside="")))
    return onward(state)


def _turn_back(graph: Graph, known: Known, state: State, earlier: State, waiting: int) -> Move:
    """Return to an earlier question. What was heard meanwhile is read as plain text, so that it is not lost."""
    earlier = prompted(graph, known, earlier.but(prompts=state.prompts))
    if state.heard and not waiting:
        reading = Reading("kept", judge.read(state.heard, "problem")[0] in judge.SMALL_TALK)
        return settle(graph, known, earlier, state.heard, reading, None)[0]
    return say(graph, earlier, waiting=waiting)
