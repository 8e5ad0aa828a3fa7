"""An open ticket as a question. Its text in `pronto.aberto` is already clean."""

from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from kb_assets.db.queries import queries
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.suggestions import Answer, completed

ANSWER = TypeAdapter(Answer)
_SQL = queries("open_tickets")
_STORED_ANSWER = queries("search")["stored_answer"]
_LONGEST = MAX_QUESTION_CHARACTERS // 2


class OpenTicket(NamedTuple):
    chamado: int
    cliente: str | None
    chave: str | None
    aberto_em: datetime
    natureza: str | None
    assunto: str | None
    modulo: str | None
    versao: str | None
    titulo: str
    descricao: str
    sensivel: bool


def search_for(searcher: Searcher, ticket: OpenTicket) -> Answer:
    question = Question(title=ticket.titulo[:_LONGEST], text=ticket.descricao[:_LONGEST])
    return searcher.answer(question, ticket=ticket.chamado)


def answer_for(searcher: Searcher, number: int) -> tuple[OpenTicket, Answer, datetime] | None:
    """Give the ticket, its stored answer or else a fresh one, and when that was made, in the searcher's scope."""
    if not (ticket := searcher.reader.first(OpenTicket, _SQL["one"], {"id": number})):
        return None
    if stored := searcher.reader.first(tuple[object, datetime], _STORED_ANSWER, {"id": number}):
        return ticket, completed(searcher.reader, ANSWER.validate_python(stored[0])), stored[1]
    return ticket, search_for(searcher, ticket), datetime.now(UTC)
