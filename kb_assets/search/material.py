"""What a chat model may read of a case or a problem: served text only, in the reader's scope."""

from typing import Any
from uuid import UUID

from kb_assets.db.queries import Connection, one, queries
from kb_assets.models.port import Passage
from kb_assets.models.prompts import Parts, fenced, shortened

THREAD_CHARACTERS = 5000
SOLUTION_CHARACTERS = 1500
_TITLE_CHARACTERS = 300
_PROBLEM_CHARACTERS = 3000
_SQL = queries("model_answers")


def served_cases(reader: Connection, ids: list[int]) -> list[Any]:
    """Those that are still served, in the order asked."""
    return reader.execute(_SQL["cases"], {"ids": ids}).fetchall()


def case_parts(case: Any, heading: str = "", characters: int = THREAD_CHARACTERS) -> Parts:
    lines = (heading, shortened(case.titulo, _TITLE_CHARACTERS), shortened(case.conversa, characters))
    solution = shortened(case.solucao or "", SOLUTION_CHARACTERS)
    return [
        *fenced("case", Passage("\n".join(filter(None, lines)), case.chamado)),
        *fenced("recorded-solution", Passage(solution, case.chamado)),
    ]


def problem(title: str, text: str, ticket: int | None = None) -> Passage | None:
    """Both texts must be clean already."""
    joined = f"{shortened(title, _TITLE_CHARACTERS)}\n{shortened(text, _PROBLEM_CHARACTERS)}".strip()
    return Passage(joined, ticket) if joined else None


def problem_of_ticket(reader: Connection, ticket: int) -> Passage | None:
    row = one(reader, _SQL["complaint"], {"id": ticket})
    return problem(row.titulo, row.descricao, ticket) if row else None


def staff_question(service: Connection, question: UUID) -> Any:
    return one(service, _SQL["question"], {"id": question})


def problem_of_question(reader: Connection, service: Connection, question: UUID) -> Passage | None:
    """None if its text was not kept, has expired, or is no longer served."""
    if not (row := staff_question(service, question)):
        return None
    return problem(row.titulo, row.texto) if row.aberto is None else problem_of_ticket(reader, row.aberto)
