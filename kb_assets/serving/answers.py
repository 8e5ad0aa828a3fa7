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
from kb_assets.search.shown.citations import Citation, Linked, citations_in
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


@dataclass(frozen=True, kw_only=True)
class AnsweredAgain(Answered):
    verdicts: dict[int, bool]  # By ticket, whether this key said that it helped.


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
class AnsweredTicket(AnsweredAgain):
    ticket: OpenTicket
    computed_at: datetime
    citations: list[Citation]  # Those in the ticket's description.


def ask(searcher: Searcher, caller: Caller, question: Question, k: int, ranking: str) -> Answered:
    cleaned, answer = _search(searcher, caller, question, k, ranking)
    title, text = cleaned.guarded if isinstance(cleaned, CustomerQuestion) else (cleaned.title, cleaned.text)
    title, text = title[:_CHARACTERS_KEPT], text[:_CHARACTERS_KEPT]
    if searcher.gate.objects_to(f"{title}\n{text}"):
        title = text = ""
    asked = _remember(searcher, caller, answer, title=title, text=text, filtered=bool(question.filters))
    return Answered(**vars(answer), question_id=asked)


def ask_again(
    searcher: Searcher, caller: Caller, asked: UUID, question: Question, k: int, ranking: str
) -> AnsweredAgain:
    """Answer, as the base is now, a question that this key has asked. Its stored text may be cut or left out."""
    own = {"question": asked, "by": caller.name, "client": caller.client}
    if not searcher.service.one(bool, _SQL["is_own"], own):
        raise KbError("not_found", "This key asked no such question.")
    return _shown_again(searcher, asked, _search(searcher, caller, question, k, ranking)[1])


def ask_for_open(searcher: Searcher, caller: Caller, number: int) -> AnsweredTicket:
    """However often a key asks about an open ticket, that is one question."""
    if not (found := open_tickets.answer_for(searcher, number)):
        raise KbError("not_found", "There is no such open ticket.")
    ticket, answer, computed_at = found
    question = _remember(searcher, caller, answer, open=number)
    return AnsweredTicket(
        **vars(_shown_again(searcher, question, answer)),
        ticket=_shown(searcher, ticket),
        computed_at=computed_at,
        citations=citations_in(searcher.reader, {Linked(number, ticket.chave): [ticket.descricao]})[number],
    )


def clients_with_open(searcher: Searcher) -> list[str]:
    return searcher.reader.all(str, _OPEN["clients"])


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


def _search(
    searcher: Searcher, caller: Caller, question: Question, k: int, ranking: str
) -> tuple[Question, Answer]:
    check_options(k, ranking)
    if searcher.scope.customers is not None and ranking != DEFAULT_RANKING:
        # The others are for comparing rankings, and show more of the whole base's statistics.
        raise KbError("forbidden", "Only staff who see every customer may choose a ranking.")
    cleaned = searcher.clean(question)
    answer = searcher.answer(cleaned, k, ranking)
    if not searcher.scope.is_staff:
        # A role's marker would tell a customer who works at the desk.
        answer = replace(answer, question=_ROLES.sub("[PESSOA]", answer.question))
    return cleaned, answer


def _facts(answer: Answer) -> dict[str, object]:
    return {
        "shown": [each.ticket for each in answer.suggestions],
        "weaker": [each.ticket for each in answer.weaker],
        "articles": [each.id for each in answer.articles],
        "confidence": answer.confidence,
        "needs_detail": answer.needs_detail,
    }


def _remember(searcher: Searcher, caller: Caller, answer: Answer, **about: str | int) -> UUID:
    """Store a question, which is `about` either a `title` and a `text` or an `open` ticket."""
    facts = {"client": caller.client, "by": caller.name, "filtered": False, **_facts(answer), **about}
    return searcher.service.one(UUID, _SQL["remember"], {"title": "", "text": "", "open": None, **facts})


def _shown_again(searcher: Searcher, question: UUID, answer: Answer) -> AnsweredAgain:
    facts = {"question": question, **_facts(answer)}
    searcher.service.execute(_SQL["shown_again"], facts)
    verdicts = dict(searcher.service.all(tuple[int, bool], _SQL["verdicts"], facts))
    return AnsweredAgain(**vars(answer), question_id=question, verdicts=verdicts)
