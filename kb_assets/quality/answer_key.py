"""The answer key: a ticket that cites an earlier one is a question, and the cited ticket is its answer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from kb_assets.cleaning.citations import without_citations
from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.models.port import Purpose
from kb_assets.search.query import Query
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.searcher import open_searcher

Result = TypeVar("Result")

_SQL = queries("evaluation")
_MOST_THREADS = 4


@dataclass(frozen=True)
class Pair:
    ticket: int
    asked_at: datetime
    question: Question  # The complaint as it arrived: cleaned, and limited to what was closed by then.
    official: Question | None  # The description, where an agent rewrote it.
    answers: frozenset[int]


def read_pairs(database: Database, latest: int, after: datetime | None = None) -> list[Pair]:
    """The latest questions, oldest first. Neither a held ticket nor a citation itself is in any of them."""
    with database.connect(Role.INSPECTOR) as inspector:
        unserved = [row.id for row in inspector.execute(_SQL["unserved"])]
    with database.connect(Role.SERVICE) as service:
        unserved += [row.chamado for row in service.execute(_SQL["retired"])]
    with database.connect(Role.AUDITOR) as auditor:
        keys = {row.key for row in auditor.execute(_SQL["keys"])}
        limits = {"latest": latest, "after": after, "characters": MAX_QUESTION_CHARACTERS // 2}
        rows = auditor.execute(_SQL["pairs"], {**limits, "unserved": unserved}).fetchall()

    def ask(title: str, text: str, when: datetime) -> Question:
        return Question(title=without_citations(title, keys), text=without_citations(text, keys), before=when)

    return [
        Pair(
            row.chamado,
            row.aberto_em,
            ask(row.titulo, row.original or row.oficial, row.aberto_em),
            ask(row.titulo, row.oficial, row.aberto_em)
            if row.original and row.original != row.oficial
            else None,
            frozenset(row.respostas),
        )
        for row in reversed(rows)
    ]


def ask_all(
    database: Database,
    pairs: Sequence[Pair],
    use: Callable[[Pair, Query], Result],
    model: str | None = None,
    side_by_side: bool = True,
) -> list[Result]:
    """`use` on each pair's query, in order. Most of the time is the database's, so threads share it out."""

    def ask(share: Sequence[Pair]) -> list[Result]:
        results = []
        with open_searcher(database) as searcher:
            for pair in share:
                with searcher.query(pair.question, model, pair.ticket, Purpose.EVALUATION) as query:
                    results.append(use(pair, query))
        return results

    threads = min(_MOST_THREADS, database.settings.workers) if side_by_side else 1
    size = max(1, -(-len(pairs) // threads))
    with ThreadPoolExecutor(threads) as pool:
        shares = pool.map(ask, (pairs[start : start + size] for start in range(0, len(pairs), size)))
        return [result for share in shares for result in share]
