"""What to ask next, and the options that go with it. All of it comes from the graph."""

from collections.abc import Collection, Iterable, Iterator
from uuid import UUID

from kb_assets.conversation.core.graph import NUMBER, PROTOCOL, Edge, Field, Graph, Option, token_of
from kb_assets.conversation.core.state import Known, Move, Offer, Paragraphs, State, protocol_of
from kb_assets.conversation.core.validation import skippable
from kb_assets.conversation.core.wordings.language import LANGUAGE


def opening(graph: Graph, known: Known, seed: str) -> State:
    return enter(graph, known, State(seed=seed, graph=graph.digest, step=graph.start), graph.start)


def adopted(graph: Graph, known: Known, state: State) -> State:
    """Under a new graph a prompt stands if it still fits. Otherwise the answers that fit start a new round."""
    if state.graph == graph.digest:
        return state
    draft = {
        name: value
        for name, value in state.draft.items()
        if (field := graph.fields.get(name))
        and (field.is_text or value in (option.value for option in options_of(field, known)))
    }
    if draft == state.draft and _still_fits(graph, known, state):
        return state.but(graph=graph.digest, beneath=())
    fresh = cleared(state).but(graph=graph.digest, draft=draft, proposed=state.proposed)
    return enter(graph, known, fresh, graph.start).but(unseen=True)


def _still_fits(graph: Graph, known: Known, state: State) -> bool:
    return (
        state.step in graph.steps
        and state.editing in (None, *graph.fields)
        and not state.before
        and skippable(graph, {state.step}) <= state.draft.keys()
        and prompted(graph, known, state.but(prompts=state.prompts - 1)).offers == state.offers
    )


def cleared(state: State) -> State:
    return State(**state.model_dump(include={"seed", "graph", "step", "prompts", "stopped"}))


def enter(graph: Graph, known: Known, state: State, name: str) -> State:
    """Pass over what is answered or has nothing to show, and make a new prompt where that stops."""
    while (step := graph.steps[name]).next:
        if step.field and step.field in state.draft:
            branches = {option.value: option.to for option in graph.fields[step.field].options}
            name = branches.get(state.draft[step.field]) or step.next
        elif step.kind == "suggest" and not (state.cases or state.articles):
            name = step.next
        else:
            break
    kept = cleared(state) if step.kind == "end" else state
    return prompted(graph, known, kept.but(step=name, menu=False, editing=None, aside="", is_insisting=False))


def prompted(graph: Graph, known: Known, state: State) -> State:
    """Make a new prompt, whose options have ids that no earlier one had."""
    state = state.but(prompts=state.prompts + 1, unseen=False, before=None, offers=(), beneath=())
    if state.menu and not state.detour:
        state = state.but(beneath=with_offers(state, _offers(graph, known, state.but(menu=False))).offers)
    return with_offers(state.but(heard=state.heard if state.detour else ""), _offers(graph, known, state))


def with_offers(state: State, more: Iterable[Offer]) -> State:
    prefix = state.bound("options").hex()[:12]
    offers = list(state.offers)
    for number, offer in enumerate(more, len(offers) + 1):
        tokens = {token_of(each) for each in (offer.label, *offer.tokens) if each} - {""}
        offers.append(offer.model_copy(update={"id": f"{prefix}.{number}", "tokens": tuple(sorted(tokens))}))
    return state.but(offers=tuple(offers))


def joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def told(graph: Graph, state: State) -> dict[str, str]:
    """Give the draft with all that was said and not placed in it, as a person is to get it."""
    problem = joined(state.draft.get(graph.problem, state.early), state.aside, state.heard)
    return {**state.draft, graph.problem: problem}


def without_detour(graph: Graph, known: Known, state: State) -> State:
    """Leave a detour that the customer did not answer. What it heard goes to the description."""
    if not state.detour:
        return state
    if graph.problem in state.draft:
        kept = state.but(
            draft={**state.draft, graph.problem: joined(state.draft[graph.problem], state.heard)}
        )
    else:
        kept = state.but(early=joined(state.early, state.heard))
    return prompted(graph, known, kept.but(detour=None))


def has_told(graph: Graph, state: State) -> bool:
    return bool(graph.problem in state.draft or state.heard or state.aside)


def asked_field(graph: Graph, state: State) -> str | None:
    return None if state.menu else state.editing or graph.steps[state.step].field


def options_of(field: Field, known: Known) -> list[Option]:
    """List a field's options: the customer's own values that the graph lacks, and then the graph's."""
    taken = {token_of(each) for option in field.options for each in (option.value, option.label)}
    found = {token_of(value): value for value in reversed(known.get(field.from_cases or "", []))}
    own = [value for token, value in reversed(found.items()) if token not in taken]
    return [*(Option(value=value, label=_capital(value)) for value in own), *field.options]


def say(graph: Graph, state: State, *lead: str | None, waiting: int = 0) -> Move:
    """Reply with `lead` and then the present prompt, which is withheld while a pending turn could change it."""
    reply: Paragraphs = [each for each in lead if each]
    if state.stopped or (waiting and not state.detour):
        return Move(state, reply or [graph.notices.stopped if state.stopped else graph.notices.pending])
    options = [{"id": offer.id, "label": offer.label} for offer in state.offers if offer.label]
    return Move(state.but(unseen=False), reply + _question(graph, state), options)


def news_of(graph: Graph, case: UUID, number: str | None) -> str:
    """Tell a case's ticket number, or that none will come."""
    words = graph.notices.ticket_opened if number else graph.notices.ticket_unknown
    return words.replace(PROTOCOL, protocol_of(case)).replace(NUMBER, number or "")


def _question(graph: Graph, state: State) -> Paragraphs:
    step = graph.steps[state.step]
    if state.detour == "leave":
        return [graph.notices.leave]
    if state.detour and not has_told(graph, state):
        return [graph.notices.person_question]
    if state.detour:
        lines = summary(graph, told(graph, state), state.proposed)
        return [joined(graph.notices.person_summary, *lines), graph.notices.person_confirm]
    if state.menu and state.aside and step.kind != "confirm":
        return [graph.notices.unplaced, step.say]
    if state.menu:
        return [graph.notices.menu]
    if state.editing:
        return [graph.step_of(state.editing).say]
    if step.kind == "suggest":
        cases: Paragraphs = [graph.notices.cases, *state.cases]
        articles: Paragraphs = [graph.notices.articles, *({"article": each} for each in state.articles)]
        return [*(cases if state.cases else []), *(articles if state.articles else []), step.say]
    if step.kind == "confirm":
        return ["\n".join([graph.notices.summary, *summary(graph, state.draft, state.proposed)]), step.say]
    return [step.say]


def summary(graph: Graph, draft: dict[str, str], proposed: Collection[str]) -> Iterator[str]:
    for name, field in graph.fields.items():
        if value := draft.get(name):
            label = next((option.label for option in field.options if option.value == value), None)
            label = label or (value if field.is_text else _capital(value))
            mark = f" ({graph.notices.proposed})" if name in proposed else ""
            yield f"{field.label}: {label}{mark}"


def _capital(value: str) -> str:
    return value[:1].upper() + value[1:]


def _offers(graph: Graph, known: Known, state: State) -> Iterator[Offer]:
    notices = graph.notices
    if state.detour:
        if state.detour == "leave":
            yield Offer(action="opt_out", label=notices.leave_yes, tokens=LANGUAGE.yes)
        elif has_told(graph, state):
            yield Offer(action="hand_over", label=notices.person_yes, tokens=LANGUAGE.confirm)
        yield Offer(action="back", label=notices.back)
        return
    if state.is_insisting:
        if state.aside:
            yield Offer(action="append", label=notices.go_on)
        yield Offer(action="person", label=notices.person)
    if state.menu:
        if state.aside and graph.problem in state.draft:
            yield Offer(action="append", label=graph.notices.append)
        for name, field in graph.fields.items():
            if name in state.draft:
                yield Offer(action="edit", label=field.label, field=name)
    elif asked := asked_field(graph, state):
        for option in options_of(graph.fields[asked], known):
            yield Offer(
                action="set", label=option.label, tokens=option.tokens, field=asked, value=option.value
            )
    if state.menu or state.editing:
        yield Offer(action="back", label=graph.notices.back)
    else:
        for edge in graph.steps[state.step].edges:
            yield from _of_edge(edge, (*state.cases, *[None] * len(state.articles)))


def _of_edge(edge: Edge, cases: tuple[int | None, ...]) -> Iterator[Offer]:
    """Make an edge's offers. With several cases there is a button for each, and a keyword names none.

    None stands for an article, which takes no verdict.
    """
    offer = Offer(**dict(edge))
    if edge.action == "helped" and edge.label and len(cases) > 1:
        for number, case in enumerate(cases, 1):
            yield offer.model_copy(update={"label": f"{edge.label} ({number})", "tokens": (), "case": case})
        yield offer.model_copy(update={"label": None, "tokens": (edge.label, *edge.tokens)})
    else:
        yield offer.model_copy(update={"case": cases[0] if len(cases) == 1 else None})
