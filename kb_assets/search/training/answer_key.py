"""The answer key: a ticket that cites an earlier one is a question, and the cited ticket is its answer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from kb_assets.cleaning.threads.citations import without_citations
from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.outbound.passage import Purpose
from kb_assets.search.query import Query
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.searcher import open_searcher

Result = TypeVar("Result")

_SQL = queries("evaluation")
_MOST_THREADS = 4
_LONGEST = MAX_QUESTION_CHARACTERS // 2


@dataclass(frozen=True)
class Pair:
    ticket: int | None  # Where the question comes from.
    asked_at: datetime
    question: Question  # The complaint as it arrived: cleaned, and limited to what was closed by then.
    official: Question | None  # The description, where an agent rewrote it.
    answers: frozenset[int]


def unserved(database: Database) -> set[int]:
    """Give the held and the retired tickets, which may be neither question nor answer."""
    with database.connect(Role.INSPECTOR) as inspector, database.connect(Role.SERVICE) as service:
        return {*inspector.all(int, _SQL["unserved"]), *service.all(int, _SQL["retired"])}


def read_pairs(database: Database, latest: int, after: datetime | None = None) -> list[Pair]:
    """Read the latest questions, oldest first. Neither a held ticket nor a citation itself is in any of them."""
    left_out = list(unserved(database))
    with database.connect(Role.AUDITOR) as auditor:
        keys = set(auditor.all(str, _SQL["keys"]))
        limits = {"latest": latest, "after": after, "characters": _LONGEST, "unserved": left_out}
        rows = auditor.all(tuple[int, datetime, list[int], str, str | None, str], _SQL["pairs"], limits)

    def ask(title: str, text: str, when: datetime) -> Question:
        return Question(title=without_citations(title, keys), text=without_citations(text, keys), before=when)

    pairs = []
    for ticket, when, answers, title, original, official in reversed(rows):
        rewritten = ask(title, official, when) if original and original != official else None
        pairs.append(
            Pair(ticket, when, ask(title, original or official, when), rewritten, frozenset(answers))
        )
    return pairs


def ask_all(
    database: Database,
    pairs: Sequence[Pair],
    use: Callable[[Pair, Query], Result],
    models: list[str] | None = None,
    side_by_side: bool = True,
) -> list[Result]:
    """Call `use` on each pair's query, in order. Most of the time is the database's, so threads share it out."""

    def ask(share: Sequence[Pair]) -> list[Result]:
        results = []
        with open_searcher(database) as searcher:
            for pair in share:
                with searcher.query(pair.question, models, pair.ticket, Purpose.EVALUATION) as query:
                    results.append(use(pair, query))
        return results

    threads = min(_MOST_THREADS, database.settings.workers) if side_by_side else 1
    size = max(1, -(-len(pairs) // threads))
    with ThreadPoolExecutor(threads) as pool:
        shares = pool.map(ask, (pairs[start : start + size] for start in range(0, len(pairs), size)))
        return [result for share in shares for result in share]
