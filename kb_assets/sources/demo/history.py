"""The demo's history: which tickets are opened, and how each one unfolds."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from random import Random
from typing import NamedTuple

from kb_assets.sources.demo.content import Problem, desk, incident, problems
from kb_assets.sources.demo.conversation import Conversation
from kb_assets.sources.demo.office_hours import DAY, SPAN, moment
from kb_assets.sources.source import Line, Source

SHOWCASE_MESSAGE: str = desk().showcase.message
QUESTIONS: tuple[str, ...] = desk().questions

# Above every invoice and order number in the texts, so that none is mistaken for a ticket.
_FIRST_ID = 50_001
_REMEMBERED_A_PROBLEM = 6
_LAST_SHARE_STILL_OPEN = 0.012
_INCIDENT_TICKETS = 14
_INCIDENT_SOLVED = 2
_INCIDENT_DAYS = 4
_INCIDENT_VERSION = "10.9.0"


class DemoSource(Source):
    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        return enumerate((json.dumps(ticket).encode() for ticket in demo_history()), 1)


class _Solved(NamedTuple):
    number: int
    customer: str
    closed: float


def invent_history(tickets: int = 600, seed: int = 1) -> Iterator[dict[str, object]]:
    """Invent tickets in the product's format, oldest first, spread over the same two years whatever their count."""
    draw = Random(seed)
    solved: dict[Problem, deque[_Solved]] = defaultdict(lambda: deque(maxlen=_REMEMBERED_A_PROBLEM))
    showcase_due = True
    for index in range(tickets):
        number, opened = _FIRST_ID + index, SPAN * (index + draw.random()) / tickets
        # The showcase says "bom dia", so it waits for a ticket that opens early.
        if showcase_due and index >= tickets // 2 and moment(opened).hour < 10:
            showcase_due = False
            yield _showcase(draw, number, opened)
            continue
        talk = _cast(draw, number, opened)
        earlier = [case for case in solved[talk.problem] if case.closed < opened]
        still_open = tickets - index <= tickets * _LAST_SHARE_STILL_OPEN
        ticket = _unfold(talk, earlier, still_open=still_open)
        if not still_open and not ticket["confidential"]:
            solved[talk.problem].append(_Solved(number, talk.customer.key, talk.minute))
        yield ticket


def demo_history() -> Iterator[dict[str, object]]:
    """The history that `kb demo` loads. In its last days a new version breaks one thing, for `kb investigate`."""
    ordinary = list(invent_history())
    yield from ordinary
    draw = Random(0)
    for index in range(_INCIDENT_TICKETS):
        opened = SPAN - DAY * _INCIDENT_DAYS * (1 - (index + draw.random()) / _INCIDENT_TICKETS)
        talk = _cast(draw, _FIRST_ID + len(ordinary) + index, opened, [incident()])
        talk.facts["version"] = _INCIDENT_VERSION
        yield _unfold(talk, [], still_open=index >= _INCIDENT_SOLVED)


def _cast(draw: Random, number: int, opened: float, among: Iterable[Problem] = ()) -> Conversation:
    month = moment(opened).month
    in_season = [problem for problem in among or problems() if month in problem.months]
    # A seasonal problem has its whole year's tickets in its season.
    [problem] = draw.choices(in_season, [12 / len(problem.months) for problem in in_season])
    customer = draw.choice(desk().customers)
    requester = draw.choice([member for member in customer.staff if problem.module in member.modules])
    agent = draw.choice([member for member in desk().agents if problem.module in member.modules])
    [manner] = draw.choices(("mail", "html", "chat", "pasted"), (3, 2, 3, 2 if problem.pasted else 0))
    return Conversation(draw, number, opened, problem, customer, requester, agent, manner)


def _unfold(talk: Conversation, earlier: list[_Solved], *, still_open: bool) -> dict[str, object]:
    problem = talk.problem
    cited = talk.draw.choice(earlier) if earlier and talk.chance(0.3) else None
    confidential = problem.module == "folha" and talk.chance(0.06)
    aside = talk.line("confidential") if confidential else ""
    # A customer knows only its own tickets; the agent cites the others.
    cited_by_customer = cited is not None and cited.customer == talk.customer.key and not confidential
    if cited:
        talk.facts["cited"] = str(cited.number)
        aside = talk.line("seen_before") if cited_by_customer else aside

    ticket = _opening(talk, talk.draw.choice(problem.titles), talk.complaint(aside))
    ticket["confidential"] = confidential
    if talk.manner == "chat" and talk.chance(0.35):
        ticket["original_description"] = ticket["description"]
        ticket["description"] = talk.fill(problem.summary, talk.agent)
    _receive(talk)
    if still_open:
        talk.agent_says(problem.ask)
        return ticket | {"status": "open", "updated_at": moment(talk.minute).isoformat()}

    lead = _investigate(talk)
    _solve(talk, lead, cites=cited is not None and not cited_by_customer)
    _close(talk)
    if cited and talk.chance(0.5):
        ticket["links"] = [{"to": cited.number, "kind": "duplicate" if cited_by_customer else "related"}]
    return ticket | _closing(talk)


def _receive(talk: Conversation) -> None:
    if talk.chance(0.6):
        talk.system_says("received")
    if talk.chance(0.4):
        talk.wait(2, 30)
        talk.system_says("assigned")


def _investigate(talk: Conversation) -> str:
    """Write everything before the solution, and give the sentence that the solution opens with, if any."""
    if talk.chance(0.15):
        talk.agent_says(talk.line("looking"))
        if talk.chance(0.4):
            talk.wait(60, 200)
            talk.customer_says(talk.line("nudge"))
    refused = talk.chance(0.15)
    if refused:
        talk.agent_says(talk.problem.wrong)
        talk.customer_says(talk.line("refusal"))
    if talk.problem.nature == "erro" and talk.chance(0.2):
        talk.agent_says(talk.line("ask_access"))
        talk.customer_says(talk.line("give_access"))
        return talk.line("accessed")
    if refused or talk.chance(0.85):
        talk.agent_says(talk.problem.ask)
        talk.customer_says(talk.problem.reply)
    return ""


def _solve(talk: Conversation, lead: str, *, cites: bool) -> None:
    in_note = cites and talk.chance(0.5)
    if in_note or talk.chance(0.25):
        talk.agent_notes(_sentences([talk.problem.note, talk.line("cite_in_note") if in_note else ""]))
    citation = talk.line("cite_in_answer") if cites and not in_note else ""
    answer = _sentences([lead, talk.draw.choice(talk.problem.solutions), citation])
    # Agents often forget to mark their answer as the solution.
    talk.agent_says(answer, solution=talk.chance(0.65))


def _close(talk: Conversation) -> None:
    if talk.chance(0.15):
        talk.wait(2 * DAY, 3 * DAY)
        talk.system_says("reminder")
        talk.wait(5 * DAY, 5 * DAY)
        talk.system_says("closed_for_silence")
        return
    if talk.chance(0.75):
        talk.wait(30, DAY)
        talk.customer_says(talk.line("confirmation"))
        if talk.chance(0.3):
            talk.agent_says(talk.line("farewell"))
    if talk.chance(0.5):
        talk.system_says("closed")


def _showcase(draw: Random, number: int, opened: float) -> dict[str, object]:
    script = desk().showcase
    problem = next(problem for problem in problems() if problem.titles[0] == script.problem)
    agent = next(member for member in desk().agents if member.name == script.agent)
    customer, requester = next(
        (customer, member)
        for customer in desk().customers
        for member in customer.staff
        if member.name == script.requester
    )
    talk = Conversation(draw, number, opened, problem, customer, requester, agent, "mail")
    ticket = _opening(talk, script.problem, script.description)
    for speaker, text in ((agent, script.ask), (requester, script.message), (agent, problem.solutions[0])):
        talk.wait(10, 40)
        talk.post(talk.author(speaker), text, solution=text in problem.solutions)
    talk.customer_says(talk.line("confirmation"))
    return ticket | _closing(talk)


def _opening(talk: Conversation, title: str, description: str) -> dict[str, object]:
    return {
        "id": talk.number,
        "title": title,
        "description": description,
        "client": talk.customer.key,
        "confidential": False,
        "opened_at": moment(talk.minute).isoformat(),
        "nature": talk.problem.nature,
        "subject": talk.problem.subject,
        "module": talk.problem.module,
        "version": talk.facts["version"],
        "author": talk.author(talk.requester),
        "messages": talk.messages,
    }


def _closing(talk: Conversation) -> dict[str, object]:
    closed = moment(talk.minute).isoformat()
    return {"status": "closed", "closed_at": closed, "updated_at": closed}


def _sentences(texts: Iterable[str]) -> str:
    return " ".join(filter(None, texts))
