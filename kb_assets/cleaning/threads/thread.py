"""Routines 4 to 7 on one whole ticket: verdicts, roles, citations, the solution and its signals."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from kb_assets.cleaning.engine.verdict import FAILED, Action, Cleaned
from kb_assets.cleaning.threads import tiers
from kb_assets.cleaning.threads.body import Body, body_of
from kb_assets.cleaning.threads.citations import references
from kb_assets.cleaning.threads.noise import judge
from kb_assets.cleaning.threads.roles import infer_role
from kb_assets.cleaning.threads.signals import accepts, closes_for_silence, reopens
from kb_assets.cleaning.threads.solution import Answer, choose, merit
from kb_assets.settings import Language
from kb_assets.ticket import ATTACHMENT

_NUMBERED_KEY = re.compile(r"(\D.{0,20}?-|)(\d{1,18})")


@dataclass(frozen=True)
class Turn:
    """One masked message. `marked_solution` is False for an answer that the source records as refused."""

    order: int
    role: str | None
    internal: bool
    marked_solution: bool | None
    masked: str
    by_requester: bool = False
    held: bool = False


@dataclass(frozen=True)
class Citation:
    """An unresolved reference, by id or by key. `order` is None in the title or a description."""

    order: int | None
    ticket: int | None
    key: str | None


@dataclass(frozen=True)
class Thread:
    turns: list[Cleaned]
    roles: list[str]
    solution: int | None
    signals: tuple[str, ...]
    citations: list[Citation]


class _Outcome:
    """Follows a ticket's public messages in order, noting each answer and whether the customer accepted it."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.answers: list[Answer] = []
        self.unjudged: list[Answer] = []
        self.judged: list[Answer] = []
        self.confirmed = self.reopened = self.silent = False

    def read(self, turn: Turn, role: str, body: Body, kept: bool) -> None:
        reopening = reopens(body.folded, self.language)
        if reopening:
            self.reopened, self.confirmed, self.silent = True, False, False
        closing = role != "client" and closes_for_silence(body.folded, self.language)
        self.silent = closing or (self.silent and role != "client")
        if turn.internal:
            return
        if role != "agent" or reopening:
            self._judge(accepts(body.folded, self.language), by_customer=role == "client")
        if kept and self.answers:
            self.answers[-1].last_word = False
        if kept and (turn.marked_solution or (role == "agent" and not reopening)):
            worth = merit(body, self.language)
            if turn.marked_solution or worth is not None:
                self.answers.append(Answer(turn.order, worth or 0, bool(turn.marked_solution)))
                if turn.marked_solution is False:
                    self.answers[-1].accepted = False
                else:
                    self.unjudged.append(self.answers[-1])

    def _judge(self, accepted: bool | None, *, by_customer: bool) -> None:
        # A program announces "resolvido" whatever the customer thinks, but its refusal comes from the customer.
        if accepted is None or (accepted and not by_customer):
            return
        self.confirmed = accepted
        if self.unjudged:
            self.judged, self.unjudged = self.unjudged, []
        for answer in self.judged:
            answer.accepted = accepted
        # A change of mind, with no new answer between, is about the best of those already judged.
        self.judged = sorted(self.judged, key=lambda answer: (answer.marked, answer.merit))[-1:]

    def signals(self, solution: Answer | None) -> tuple[str, ...]:
        refused = any(answer.accepted is False for answer in self.answers)
        recorded = {
            tiers.EXPLICIT_SOLUTION: solution and solution.marked,
            tiers.CUSTOMER_CONFIRMED: self.confirmed,
            tiers.REOPENED: self.reopened,
            tiers.SOLUTION_REFUSED: refused and not solution,
            tiers.CLOSED_FOR_SILENCE: self.silent and not self.confirmed,
            tiers.NO_SOLUTION: not solution,
        }
        return tuple(signal for signal, present in recorded.items() if present)


def read_thread(
    ticket: int,
    key: str | None,
    opening: Sequence[str],
    turns: Sequence[Turn],
    language: Language,
    templates: Container[int] = (),
) -> Thread:
    """Read one ticket. `opening` holds its masked title and descriptions, and `turns` are in the order written."""
    cited: list[Citation] = []
    for text in opening:
        with suppress(Exception):  # A text that cannot be read cites nothing.
            cited += _citations(body_of(text, keep_quoted=True), None, ticket, key)
    verdicts, roles = [], []
    outcome = _Outcome(language)
    for turn in turns:
        if turn.role == ATTACHMENT:  # An attachment has no greeting to cut, and neither answers nor cites.
            verdicts.append(Cleaned("", Action.HELD) if turn.held else Cleaned(turn.masked))
            roles.append(ATTACHMENT)
            continue
        try:
            body = body_of("" if turn.held else turn.masked)
            staff_only = turn.internal or bool(turn.marked_solution)
            role = turn.role or infer_role(
                turn.masked, body, language, by_requester=turn.by_requester, staff_only=staff_only
            )
            verdict = Cleaned("", Action.HELD) if turn.held else judge(body, language, templates, role)
            kept = verdict.action is Action.KEPT
            citations = list(_citations(body, turn.order, ticket, key)) if kept else []
            outcome.read(turn, role, body, kept)
        except Exception:
            verdict, role, citations = FAILED, turn.role or "agent", []
        cited += citations
        verdicts.append(verdict)
        roles.append(role)
    solution = choose(outcome.answers)
    order = solution.order if solution else None
    return Thread(verdicts, roles, order, outcome.signals(solution), list(dict.fromkeys(cited)))


def _citations(body: Body, order: int | None, ticket: int, key: str | None) -> Iterator[Citation]:
    for reference in references(body.text, body.folded):
        target = reference.target
        # Where keys are numbered apart from ids, people never see an id: "chamado 12" means SUP-12.
        if isinstance(target, int) and (own := _NUMBERED_KEY.fullmatch(key or "")) and int(own[2]) != ticket:
            if reference.linked:  # This helpdesk's links hold a key, so this one leads to another.
                continue
            width = len(own[2]) if own[2].startswith("0") else 0
            target = f"{own[1].upper()}{target:0{width}}"
        if target not in (ticket, (key or "").upper()):
            yield Citation(order, target, None) if isinstance(target, int) else Citation(order, None, target)
