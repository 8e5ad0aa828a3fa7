"""The answer key: a ticket that cites an earlier one is a question, and the cited ticket is its answer."""

from dataclasses import dataclass

from kb_assets.cleaning.citations import without_citations
from kb_assets.db.queries import Connection, queries
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question

_SQL = queries("evaluation")


@dataclass(frozen=True)
class Pair:
    ticket: int
    question: Question  # Already cleaned, and limited to what was closed when it was asked.
    answers: frozenset[int]


def read_pairs(connection: Connection, latest: int) -> list[Pair]:
    """The latest questions, oldest first. `connection` must be able to read `limpo`."""
    limits = {"latest": latest, "characters": MAX_QUESTION_CHARACTERS // 2}
    keys = {row.key for row in connection.execute(_SQL["keys"])}
    return [
        Pair(
            row.id,
            Question(
                title=without_citations(row.titulo, keys),
                text=without_citations(row.texto, keys),
                before=row.aberto_em,
            ),
            frozenset(row.answers),
        )
        for row in reversed(connection.execute(_SQL["pairs"], limits).fetchall())
    ]
