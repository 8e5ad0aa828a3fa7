"""`kb judge`: a model marks suggestions S (solves), P (helps in part) or N, and is held against the agents."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.models.cached_chat import REFUSAL, CachedChat, Outdated
from kb_assets.models.chat import Chat
from kb_assets.models.prompts import DATA_ONLY, fenced
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Blocked, route_named
from kb_assets.search import material
from kb_assets.search.open_tickets import OpenTicket, answer_for
from kb_assets.search.ranker import SHOWN
from kb_assets.search.searcher import Searcher, open_searcher
from kb_assets.search.training.agreement import Pair, agreement
from kb_assets.search.training.metrics import share_of

Problem = Callable[[], Passage | None]

ROUTE = "judge"
MARKS = ("S", "P", "N")
_INSTRUCTIONS = (
    "You are a support specialist. You get a new problem and one solved case that a search suggested for it. "
    "Give a one-sentence reason, then a mark. S: the case's fix would solve the problem. P: it would help in "
    "part, such as by pointing to the cause or to a useful check. N: it would not help. Shared words are not "
    f"enough. Be strict: in doubt, N. {DATA_ONLY}"
)
_SQL = queries("model_answers")
_OPEN = queries("open_tickets")
_CASE_CHARACTERS = 3000
_MAX_TOKENS = 200


class Opinion(BaseModel):
    reason: str  # Asked for so that the mark comes after some thought; never kept.
    mark: Literal["S", "P", "N"]


class _Judge:
    """Sees one suggestion at a time, and neither its place in the list nor the agent's verdict."""

    def __init__(self, staff: Searcher) -> None:
        self.chat = CachedChat(Chat(staff.gate, ROUTE, Purpose.JUDGE), staff.service)
        self.unmarked = Counter[str]()
        self.stopped: KbError | None = None
        self._reader = staff.reader

    # One suggestion a call, since the order of a list sways a model.
    def mark(self, read_problem: Problem, ticket: int) -> str | None:
        outcome = self.stopped.code if self.stopped else self._outcome(read_problem, ticket)
        if outcome in MARKS:
            return outcome
        self.unmarked[outcome] += 1
        return None

    def _outcome(self, read_problem: Problem, ticket: int) -> str:
        def read() -> tuple[Passage | None, list[material.ServedCase]]:
            return read_problem(), material.served_cases(self._reader, [ticket])

        problem, cases = read()
        if not problem or not cases or problem.ticket == ticket:
            return "not_served"
        parts = [*fenced("problem", problem), *material.case_parts(cases[0], characters=_CASE_CHARACTERS)]
        try:
            kept = self.chat.ask(
                _INSTRUCTIONS,
                parts,
                Opinion,
                lambda opinion: {"mark": opinion.mark},
                lambda: read() == (problem, cases),
                _MAX_TOKENS,
            )
        except (Blocked, Outdated) as error:
            return error.code
        except KbError as error:
            self.stopped = error
            return error.code
        return str(kept.get("mark") or kept[REFUSAL])


def judge(database: Database, questions: int, verdicts: int) -> tuple[dict[str, Any], KbError | None]:
    """Give the report, and what cut it short. Agents choose what they rate, so the shares have their own sample."""
    route_named(database.settings, ROUTE)
    with open_searcher(database) as staff:
        judging = _Judge(staff)
        lists = [
            (ticket, {each: judging.mark(problem, each) for each in shown})
            for ticket, problem, shown in _sample(staff, questions)
        ]
        latest = staff.service.all(tuple[UUID, int, int, bool], _SQL["latest_verdicts"], {"limit": verdicts})
        rated = [
            (problem, judging.mark(_asked(staff, question), ticket), helped)
            for question, problem, ticket, helped in latest
        ]
    marks = [mark for _, each in lists for mark in each.values() if mark]
    whole = [set(each.values()) for _, each in lists if None not in each.values()]
    table = Counter((mark, helped) for _, mark, helped in rated)
    return {
        "labels": "model-labelled",
        **judging.chat.summary(),
        "questions": len(lists),
        "shares": {name: share_of([mark == name for mark in marks], "suggestions") for name in MARKS},
        "with_s_or_p": share_of([bool(each - {"N"}) for each in whole], "questions"),
        "open_tickets": [{"ticket": ticket, "marks": each} for ticket, each in lists if ticket is not None],
        "against_agents": {
            name: {"helped": table[name, True], "did_not": table[name, False]} for name in MARKS
        },
        "agreement": agreement([Pair(each, mark != "N", helped) for each, mark, helped in rated if mark]),
        "unmarked": dict(judging.unmarked),
        "stopped": judging.stopped and judging.stopped.code,
    }, judging.stopped


def _sample(staff: Searcher, size: int) -> Iterator[tuple[int | None, Problem, list[int]]]:
    """Give the newest open tickets and, where there are too few, the latest questions that staff typed."""
    newest = staff.reader.all(OpenTicket, _OPEN["newest"], {"client": None, "limit": size, "offset": 0})
    for row in newest:
        # A ticket that states no problem was not searched, so its empty list is no failure of search.
        if (found := answer_for(staff, row.chamado)) and not found[1].needs_detail:
            size -= 1
            shown = [each.ticket for each in found[1].suggestions]
            yield row.chamado, partial(material.problem_of_ticket, staff.reader, row.chamado), shown
    typed = staff.service.all(tuple[UUID, list[int]], _SQL["latest_questions"], {"limit": size})
    for question, suggested in typed:
        yield None, _asked(staff, question), suggested[:SHOWN]


def _asked(staff: Searcher, question: UUID) -> Problem:
    return partial(material.problem_of_question, staff.reader, staff.service, question)
