"""Answers that are remembered, so that a verdict can name the question that it is about."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.search import open_tickets
from kb_assets.search.question import CustomerQuestion, Question
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.search.searcher import Searcher, check_options
from kb_assets.search.shown.links import link_to
from kb_assets.search.shown.suggestions import Answer
from kb_assets.serving.keys import Caller

_SQL = queries("feedback")
_OPEN = queries("open_tickets")
_CHARACTERS_KEPT = 4000
_ROLES = re.compile(r"\[(?:CLIENTE|ATENDENTE)\]")


@dataclass(frozen=True, kw_only=True)
class Answered(Answer):
    question_id: UUID


@dataclass(frozen=True)
class OpenTicket:
    ticket: int
    key: str | None
    client: str | None
    opened_at: datetime
    title: str
    description: str
    module: str | None
    url: str | None


@dataclass(frozen=True, kw_only=True)
class AnsweredTicket(Answered):
    ticket: OpenTicket
    computed_at: datetime


def ask(searcher: Searcher, caller: Caller, question: Question, k: int, ranking: str) -> Answered:
    check_options(k, ranking)
    if caller.client and ranking != DEFAULT_RANKING:
        # The others are for comparing rankings, and show more of the whole base's statistics.
        raise KbError("forbidden", "A customer's key has only the default ranking.")
    cleaned = searcher.clean(question)
    answer = searcher.answer(cleaned, k, ranking)
    title, text = cleaned.title, cleaned.text
    if isinstance(cleaned, CustomerQuestion):
        title, text = cleaned.guarded
        # A role's marker would tell a customer who works at the desk.
        answer = replace(answer, question=_ROLES.sub("[PESSOA]", answer.question))
    title, text = title[:_CHARACTERS_KEPT], text[:_CHARACTERS_KEPT]
    if searcher.gate.objects_to(f"{title}\n{text}"):
        title = text = ""
    return Answered(**vars(answer), question_id=_remember(searcher, caller, answer, title=title, text=text))


def ask_for_open(searcher: Searcher, caller: Caller, number: int) -> AnsweredTicket:
    if not (found := open_tickets.answer_for(searcher, number)):
        raise KbError("not_found", "There is no such open ticket.")
    ticket, answer, computed_at = found
    question = _remember(searcher, caller, answer, open=number)
    return AnsweredTicket(
        **vars(answer), question_id=question, ticket=_shown(searcher, ticket), computed_at=computed_at
    )


def newest_open(searcher: Searcher, client: str | None, limit: int, offset: int = 0) -> list[OpenTicket]:
    client = searcher.cleaner.stored_customer(client)
    page = {"client": client, "limit": limit, "offset": offset}
    return [
        _shown(searcher, row) for row in searcher.reader.all(open_tickets.OpenTicket, _OPEN["newest"], page)
    ]


def give_verdict(service: Connection, caller: Caller, question: UUID, ticket: int, helped: bool) -> None:
    """A later verdict on the same suggestion replaces the earlier one."""
    verdict = {"question": question, "client": caller.client, "ticket": ticket, "helped": helped}
    if not service.execute(_SQL["give_verdict"], verdict).rowcount:
        raise KbError("not_found", "That ticket was not shown for that question.")


def _shown(searcher: Searcher, row: open_tickets.OpenTicket) -> OpenTicket:
    url = link_to(searcher.settings, row.chamado, row.chave)
    return OpenTicket(
        row.chamado, row.chave, row.cliente, row.aberto_em, row.titulo, row.descricao, row.modulo, url
    )


def _remember(searcher: Searcher, caller: Caller, answer: Answer, **about: str | int) -> UUID:
    """Store a question, which is `about` either a `title` and a `text` or an `open` ticket."""
    facts = {
        "client": caller.client,
        "shown": [each.ticket for each in answer.suggestions],
        "weaker": [each.ticket for each in answer.weaker],
        "articles": [each.id for each in answer.articles],
        "confidence": answer.confidence,
        "needs_detail": answer.needs_detail,
        **about,
    }
    return searcher.service.one(UUID, _SQL["remember"], {"title": "", "text": "", "open": None, **facts})
