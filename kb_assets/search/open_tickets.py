"""An open ticket as a question. Its text in `pronto.aberto` is already clean."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from kb_assets.db.queries import queries
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.articles import Article, articles_for, has_articles
from kb_assets.search.shown.suggestions import Answer, completed, tickets_of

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
    return searcher.answer(_question(ticket), ticket=ticket.chamado)


def _question(ticket: OpenTicket) -> Question:
    return Question(title=ticket.titulo[:_LONGEST], text=ticket.descricao[:_LONGEST])


def _articles(searcher: Searcher, ticket: OpenTicket, stored: Answer) -> list[Article]:
    """No stored answer holds articles, so that none can be stale."""
    if stored.needs_detail or not has_articles(searcher.reader):
        return []
    with searcher.query(_question(ticket), ticket=ticket.chamado) as query:
        return articles_for(query, tickets_of(stored.suggestions))


def answer_for(searcher: Searcher, number: int) -> tuple[OpenTicket, Answer, datetime] | None:
    """Give the ticket, its stored answer or else a fresh one, and when that was made, in the searcher's scope."""
    if not (ticket := searcher.reader.first(OpenTicket, _SQL["one"], {"id": number})):
        return None
    if stored := searcher.reader.first(tuple[object, datetime], _STORED_ANSWER, {"id": number}):
        answer = completed(searcher.reader, ANSWER.validate_python(stored[0]))
        return ticket, replace(answer, articles=_articles(searcher, ticket, answer)), stored[1]
    return ticket, search_for(searcher, ticket), datetime.now(UTC)
