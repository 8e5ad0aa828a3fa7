"""A draft reply from the suggested cases, for an agent to read and edit. Nothing sends it anywhere.

Only staff get one, since a customer's portal would show it with no agent in between.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.models.cached_chat import REFUSAL, CachedChat, Kept, Outdated
from kb_assets.models.chat import Chat
from kb_assets.models.prompts import DATA_ONLY, LANGUAGES, Parts, fenced, passages_of, text_of
from kb_assets.models.written import fault_in, visible
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Blocked, is_on
from kb_assets.search import material
from kb_assets.search.material import ServedCase
from kb_assets.search.open_tickets import answer_for
from kb_assets.search.question import Question
from kb_assets.search.ranker import SHOWN
from kb_assets.search.searcher import Searcher
from kb_assets.serving import draft_check
from kb_assets.serving.wording import WORDS

ROUTE = "draft"
_INSTRUCTIONS = (
    "You draft a support agent's reply to a customer's problem, from solved cases. Write in {language}, in plain "
    "text, in at most 150 words. Use only steps that the cases give. Each case opens with its number: name each "
    'one that you use in the reply, as in "{noun} N", list the same numbers in `cited`, and name no other. '
    "Write no person's name, signature, marker, gap to fill in, promise or deadline, and no link or number that "
    f"is not in the cases. If no case fits the problem, leave `reply` and `cited` empty. {DATA_ONLY}"
)
_NOUNS = {"portuguese": "chamado", "english": "ticket"}
_SQL = queries("model_answers")
_CASE_CHARACTERS = 2000
_MAX_TOKENS = 700


class Proposal(BaseModel):
    reply: str
    cited: list[str]


@dataclass(frozen=True)
class Draft:
    """Either `text` and `cited`, or a `refusal`. Show `notice` with both."""

    notice: str
    text: str | None = None
    cited: list[int] = field(default_factory=list)
    refusal: str | None = None
    model: str | None = None
    written_by: Literal["model"] = "model"


def refused(code: str) -> Draft:
    words = WORDS["draft"]
    cause = words["causes"].get(code, words["causes"]["other"])
    return Draft(words["refused"].format(cause=cause, code=code), refusal=code)


def for_question(staff: Searcher, question: UUID) -> Draft:
    """Draft from the cases that were shown for a question, so that a caller cannot choose what is cited."""
    if not (row := material.staff_question(staff.service, question)):
        raise KbError("not_found", "Staff asked no such question.")
    read = partial(material.problem_of_question, staff.reader, staff.service, question)
    return _draft(staff, read, row.sugeridos)


def for_open_ticket(staff: Searcher, number: int) -> Draft:
    if not (found := answer_for(staff, number)):
        raise KbError("not_found", "There is no such open ticket. `kb lineage TICKET` says where it is.")
    read = partial(material.problem_of_ticket, staff.reader, number)
    return _draft(staff, read, [each.ticket for each in found[1].suggestions])


def for_text(staff: Searcher, question: Question) -> Draft:
    cleaned = staff.clean(question)
    tickets = [each.ticket for each in staff.answer(cleaned).suggestions]
    return _draft(staff, partial(material.problem, cleaned.title, cleaned.text), tickets)


def _draft(staff: Searcher, read_problem: Callable[[], Passage | None], tickets: list[int]) -> Draft:
    cleaner = staff.cleaner
    if not is_on(cleaner.settings, ROUTE):
        return refused("chat_off")
    if not (problem := read_problem()):
        return refused("no_question")
    chat = CachedChat(Chat(cleaner.gate, ROUTE, Purpose.DRAFT, retries=0), cleaner.service)
    instructions = _INSTRUCTIONS.format(language=LANGUAGES[cleaner.language], noun=_NOUNS[cleaner.language])
    cases = _usable(staff, tickets)[:SHOWN]

    def is_current() -> bool:
        same_cases = _usable(staff, [case.chamado for case in cases]) == cases
        return same_cases and read_problem() == problem and cleaner.is_current()

    while cases:
        parts, check = _parts(problem, cases), partial(_checked, staff, problem, cases)
        try:
            kept = chat.ask(instructions, parts, Proposal, check, is_current, _MAX_TOKENS)
        except Blocked as error:  # Nothing was sent, so the other cases can still go.
            stopped = {passages_of(parts)[place].ticket for place in error.reasons}
            cases = [case for case in cases if case.chamado not in stopped]
            if 0 in error.reasons or not cases:  # The first passage is the problem itself.
                return refused(error.code)
        except Outdated as error:
            return refused(error.code)
        else:
            if REFUSAL in kept:
                return refused(kept[REFUSAL])
            return Draft(WORDS["draft"]["notice"], kept["text"], kept["cited"], model=chat.chat.route.model)
    return refused("no_cases")


def _usable(staff: Searcher, tickets: list[int]) -> list[ServedCase]:
    """A draft is written for a customer, so it rests on no sensitive case, whatever the gate lets through."""
    retired = staff.service.all(int, _SQL["retired"], {"ids": tickets})
    cases = material.served_cases(staff.reader, tickets)
    return [case for case in cases if not (case.sensivel or case.chamado in retired)]


def _parts(problem: Passage, cases: list[ServedCase]) -> Parts:
    parts = fenced("problem", problem)
    for label, case in zip(draft_check.labels_of(cases), cases, strict=True):
        parts += material.case_parts(case, f"#{label}", _CASE_CHARACTERS)
    return parts


def _checked(staff: Searcher, problem: Passage, cases: list[ServedCase], proposal: Proposal) -> Kept:
    text, labels = visible(proposal.reply), draft_check.labels_of(cases)
    everything = _parts(problem, cases)
    given, from_cases = text_of(everything), text_of(passages_of(everything)[1:])
    # A model may list "#101" or "chamado 101".
    cited = {each.strip().upper().replace("#", " ").rpartition(" ")[2] for each in proposal.cited}
    in_prose = draft_check.mentioned(text, labels)
    in_prose -= _error_codes(staff, in_prose - labels.keys(), given, cases)
    fault = (
        draft_check.citation_fault(cited, in_prose, labels)
        or ("leftover_marker" if draft_check.has_placeholder(text, from_cases) else None)
        # A link in the problem is the customer's own, and nobody has vouched for it.
        or fault_in(text, staff.gate, links_from=from_cases, numbers_from=given)
    )
    if fault:
        return {REFUSAL: fault}
    return {"text": text, "cited": [ticket for label, ticket in labels.items() if label in cited]}


def _error_codes(staff: Searcher, words: set[str], given: str, cases: list[ServedCase]) -> set[str]:
    """Pick out the words such as S-1200, which look like keys but come from the texts and name no ticket."""
    projects = tuple(f"{case.chave.upper().partition('-')[0]}-" for case in cases if case.chave)
    codes = {each for each in words if each[0].isalpha() and each in given.upper()}
    codes = {each for each in codes if not each.startswith(projects)}
    return codes and codes - set(staff.reader.all(str, _SQL["known_keys"], {"keys": list(codes)}))
