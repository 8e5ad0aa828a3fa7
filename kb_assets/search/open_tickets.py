"""An open ticket as a question. Its text in `pronto.aberto` is already clean."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from kb_assets.db.queries import one, queries
from kb_assets.search.cards import cards_of
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.suggestions import Answer

ANSWER = TypeAdapter(Answer)
_SQL = queries("open_tickets")
_LONGEST = MAX_QUESTION_CHARACTERS // 2


def search_for(searcher: Searcher, ticket: Any) -> Answer:
    question = Question(title=ticket.titulo[:_LONGEST], text=ticket.descricao[:_LONGEST])
    return searcher.answer(question, ticket=ticket.chamado)


def answer_for(searcher: Searcher, number: int) -> tuple[Any, Answer, datetime] | None:
    """The ticket, its stored answer or else a fresh one, and when that was made; all in the searcher's scope."""
    if not (ticket := one(searcher.reader, _SQL["one"], {"id": number})):
        return None
    if stored := one(searcher.reader, _SQL["stored_answer"], {"id": number}):
        answer = ANSWER.validate_python(stored.resposta)
        cards = cards_of(searcher.reader, [each.ticket for each in answer.suggestions])
        suggestions = [replace(each, card=cards.get(each.ticket)) for each in answer.suggestions]
        return ticket, replace(answer, suggestions=suggestions), stored.calculada_em
    return ticket, search_for(searcher, ticket), datetime.now(UTC)
