"""What a chat model may read of a case or a problem: served text only, in the reader's scope."""

from typing import NamedTuple
from uuid import UUID

from kb_assets.db.queries import Connection, queries
from kb_assets.models.prompts import Parts, fenced, shortened
from kb_assets.outbound.passage import Passage

THREAD_CHARACTERS = 5000
SOLUTION_CHARACTERS = 1500
_TITLE_CHARACTERS = 300
_PROBLEM_CHARACTERS = 3000
_SQL = queries("model_answers")


class ServedCase(NamedTuple):
    chamado: int
    cliente: str | None
    chave: str | None
    titulo: str
    conversa: str
    solucao: str | None
    respondido: bool
    sensivel: bool


class StaffQuestion(NamedTuple):
    aberto: int | None
    titulo: str
    texto: str
    sugeridos: list[int]


def served_cases(reader: Connection, ids: list[int]) -> list[ServedCase]:
    return reader.all(ServedCase, _SQL["cases"], {"ids": ids})


def case_parts(case: ServedCase, heading: str = "", characters: int = THREAD_CHARACTERS) -> Parts:
    lines = (heading, shortened(case.titulo, _TITLE_CHARACTERS), shortened(case.conversa, characters))
    solution = shortened(case.solucao or "", SOLUTION_CHARACTERS)
    return [
        *fenced("case", Passage("\n".join(filter(None, lines)), case.chamado)),
        *fenced("recorded-solution", Passage(solution, case.chamado)),
    ]


def problem(title: str, text: str, ticket: int | None = None) -> Passage | None:
    """Join a title and a text, which must both be clean already, into a passage of bounded size."""
    joined = f"{shortened(title, _TITLE_CHARACTERS)}\n{shortened(text, _PROBLEM_CHARACTERS)}".strip()
    return Passage(joined, ticket) if joined else None


def problem_of_ticket(reader: Connection, ticket: int) -> Passage | None:
    row = reader.first(tuple[str, str], _SQL["complaint"], {"id": ticket})
    return problem(*row, ticket) if row else None


def staff_question(service: Connection, question: UUID) -> StaffQuestion | None:
    return service.first(StaffQuestion, _SQL["question"], {"id": question})


def problem_of_question(reader: Connection, service: Connection, question: UUID) -> Passage | None:
    """Give what staff asked, or None if its text was not kept, has expired, or is no longer served."""
    if not (row := staff_question(service, question)):
        return None
    return problem(row.titulo, row.texto) if row.aberto is None else problem_of_ticket(reader, row.aberto)
