"""Routines 4 to 7 on one whole ticket: verdicts, roles, citations, the solution and its signals."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from kb_assets.cleaning.engine.verdict import FAILED, Action, Cleaned
from kb_assets.cleaning.threads import tiers
from kb_assets.cleaning.threads.body import QUOTED, Body, body_of
from kb_assets.cleaning.threads.citations import other_tickets
from kb_assets.cleaning.threads.courtesy import end_of_closing
from kb_assets.cleaning.threads.earlier import Earlier
from kb_assets.cleaning.threads.enclosures import enclosures, mentions_a_file
from kb_assets.cleaning.threads.noise import judge
from kb_assets.cleaning.threads.notices import is_auto_reply
from kb_assets.cleaning.threads.roles import infer_role
from kb_assets.cleaning.threads.signals import accepts, closes_for_silence, reopens
from kb_assets.cleaning.threads.solution import Answer, Kind, choose, merit
from kb_assets.cleaning.threads.statements import HEAD, Statement, statement, subject_words
from kb_assets.cleaning.threads.turn import Turn
from kb_assets.settings import Language
from kb_assets.ticket import ATTACHMENT

_MERIT_OF_A_FILE = 0.9  # As much as the fullest plain statement.
_WORDS_OF_A_COVER_NOTE = 4
_WORDS_OF_A_REMARK = 12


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

    def __init__(self, language: Language, files: Mapping[int, int]) -> None:
        self.language = language
        self.files = files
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
        accepted = accepts(body.folded, self.language) if role != "agent" or reopening else None
        self._judge(accepted, by_customer=role == "client")
        if kept and self.answers and role == "client" and self._goes_on(body.folded[:HEAD]):
            self.answers[-1].replied_to = True
        if turn.marked_solution or (role == "agent" and not reopening):
            answer = self._answer(turn, body, kept=kept, gives_up=closing)
        elif kept and accepted and role == "client":
            answer = self._own_fix(turn, body)
        else:
            return
        if answer:
            self.answers.append(answer)
            if turn.marked_solution is False:
                answer.accepted = False
            else:
                self.unjudged.append(answer)

    def _goes_on(self, folded: str) -> bool:
        """Whether a customer's message adds to the subject, which one that opens with thanks does not."""
        return not end_of_closing(folded) and bool(subject_words(folded, self.language))

    def _answer(self, turn: Turn, body: Body, *, kept: bool, gives_up: bool) -> Answer | None:
        """Give what an agent's message offers. A discarded one may still have brought the file that answers."""
        marked, file = bool(turn.marked_solution), self.files.get(turn.order)
        if not kept and file is None:
            return None
        said = statement(body.text, body.folded, self.language) if kept else Statement()
        answers = said.tells and (said.evidence or not gives_up)
        may_point = (file is not None or not answers) and (marked or not said.doubt)
        points = may_point and mentions_a_file(body.folded, self.language)
        if points and file is not None and not said.evidence and said.words <= _WORDS_OF_A_COVER_NOTE:
            return Answer(file, Kind.ANSWER, _MERIT_OF_A_FILE, marked)
        if answers:
            tentative = (
                bool(said.doubt or said.aside) and not said.evidence and said.words <= _WORDS_OF_A_REMARK
            )
            return Answer(turn.order, Kind.ANSWER, merit(said), marked, tentative)
        if marked and file is not None:
            return Answer(file, Kind.HINT, _MERIT_OF_A_FILE, marked)
        if kept and (marked or points):
            return Answer(turn.order, Kind.EMPTY, 0, marked, tentative=True)
        return None

    def _own_fix(self, turn: Turn, body: Body) -> Answer | None:
        said = statement(body.text, body.folded, self.language)
        return Answer(turn.order, Kind.HINT, merit(said)) if said.tells and said.evidence else None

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
        self.judged = sorted(self.judged, key=lambda answer: (answer.kind, answer.marked, answer.merit))[-1:]

    def signals(self, solution: Answer | None) -> tuple[str, ...]:
        refused = any(answer.accepted is False for answer in self.answers)
        recorded = {
            tiers.EXPLICIT_SOLUTION: any(each.marked and each.accepted is not False for each in self.answers),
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
            cited += _citations(body_of(text, keep_quoted=True).text, None, ticket, key)
    verdicts, roles, earlier = [], [], Earlier(*opening)
    outcome = _Outcome(language, enclosures(opening, turns, language))
    for turn in turns:
        if turn.role == ATTACHMENT:  # An attachment has no greeting to cut, and cites nothing.
            verdicts.append(Cleaned("", Action.HELD) if turn.held else Cleaned(turn.masked))
            roles.append(ATTACHMENT)
            continue
        try:
            verdict, role = _read(turn, earlier, outcome, templates)
            if verdict.text:
                cited += _citations(verdict.text.partition(QUOTED)[0], turn.order, ticket, key)
        except Exception:
            verdict, role = FAILED, turn.role or "agent"
        verdicts.append(verdict)
        roles.append(role)
    solution = choose(outcome.answers)
    order = solution.order if solution else None
    return Thread(verdicts, roles, order, outcome.signals(solution), list(dict.fromkeys(cited)))


def _read(turn: Turn, earlier: Earlier, outcome: _Outcome, templates: Container[int]) -> tuple[Cleaned, str]:
    earlier.by_agent = turn.role == "agent"
    body = body_of("" if turn.held else turn.masked, earlier)
    earlier.unread.append(turn.masked)
    role = turn.role or infer_role(turn, body, outcome.language)
    verdict = Cleaned("", Action.HELD) if turn.held else judge(body, outcome.language, templates, role)
    automatic = "automatic" in verdict.reasons
    if not (automatic and is_auto_reply(body.folded)):
        outcome.read(turn, role, body, verdict.action is Action.KEPT)
    if body.quoted and not automatic:
        verdict = Cleaned(f"{verdict.text}\n\n{QUOTED}{body.quoted}".lstrip(), Action.KEPT, body.reasons)
    return verdict, role


def _citations(text: str, order: int | None, ticket: int, key: str | None) -> Iterator[Citation]:
    for _, target in other_tickets(text, ticket, key):
        yield Citation(order, target, None) if isinstance(target, int) else Citation(order, None, target)
