"""Articles as staff list and read them, and as a lead writes, shares and deletes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from uuid import UUID

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db import activity, revocations
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.spec import HISTORY
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.article_vectors import Stored, embed_articles
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.articles import Article
from kb_assets.serving import cases
from kb_assets.serving.keys import Caller
from kb_assets.ticket import tidy

Audience = Literal["staff", "some", "all"]
MAX_TITLE, MAX_TEXT = 200, 50_000

_SQL = queries("articles")
_MODELS = queries("search")["models"]
# A reply that has lost its greeting starts in lower case.
_FIRST_LETTER = re.compile(r"\A[^\W\d](?=[^\W\d_]*[ ,])")


@dataclass(frozen=True)
class Listed(Article):
    """An article with what only staff may know of it."""

    ticket: int | None
    key: str | None
    state: Literal["published", "held", "reported", "restored", "ticket_out"]
    sensitive: bool  # It or its ticket is, so no customer sees it whatever the audience.
    audience: Audience
    clients: list[str]
    imported: bool
    can_change: bool  # Whether this caller may rewrite, share or delete it.

    @property
    def tickets(self) -> list[int]:
        return [] if self.ticket is None else [self.ticket]


@dataclass(frozen=True)
class ArticleDraft:
    title: str
    text: str
    ticket: int
    key: str | None


class Written(NamedTuple):
    title: str
    text: str
    sensitive: bool


def listing(
    service: Connection, caller: Caller, words: str, ticket: int | None, limit: int, offset: int
) -> list[Listed]:
    """Those that are out of search come first, then the newest. Each has only the start of its text."""
    asked = {"words": tidy(words), "ticket": ticket, "limit": limit, "offset": offset}
    return service.all(Listed, _SQL["listing"], {**asked, "id": None, "lead": caller.is_lead})


def find(service: Connection, caller: Caller, article: UUID) -> Listed:
    everything = {"words": "", "ticket": None, "limit": 1, "offset": 0}
    if found := service.first(Listed, _SQL["listing"], {**everything, "id": article, "lead": caller.is_lead}):
        return found
    raise no_such_article()


def no_such_article() -> KbError:
    return KbError("not_found", "There is no such article.")


def draft_from(searcher: Searcher, ticket: int) -> ArticleDraft:
    case = cases.read_case(searcher, ticket)
    problem = case.description or next((each.text for each in case.messages if not each.is_solution), "")
    problem, solution = (
        _FIRST_LETTER.sub(lambda found: found[0].upper(), each)[: MAX_TEXT // 2 - 20]
        for each in (problem, case.solution or "")
    )
    text = f"## Problema\n\n{problem}\n\n## Solução\n\n{solution}"
    return ArticleDraft(case.title[:MAX_TITLE], text, case.ticket, case.key)


def cleaned(searcher: Searcher, title: str, text: str) -> Written:
    if len(title) > MAX_TITLE:
        raise KbError("title_too_long", f"A title may have {MAX_TITLE} characters. Shorten it.")
    if len(text) > MAX_TEXT:
        raise KbError("article_too_long", f"An article may have {MAX_TEXT:,} characters. Split it.")
    title, text = searcher.cleaner.clean_written(title, text)
    for name, part in (("title", title), ("text", text)):
        if not any(map(str.isalnum, without_markers(part))):
            raise KbError(
                f"no_{name}", f"The article's {name} is empty, or holds only personal data. Write one."
            )
    return Written(tidy(title), text, searcher.gate.objects_to(f"{title}\n{text}"))


def create(searcher: Searcher, caller: Caller, title: str, text: str, ticket: int | None) -> Listed:
    if ticket is None and caller.customers is not None:
        raise KbError("beyond_limit", "A lead of some customers writes an article from one of their cases.")
    tickets = [] if ticket is None else [cases.read_case(searcher, ticket).ticket]
    written, service = cleaned(searcher, title, text), searcher.service
    with service.transaction():
        origin = {"ticket": ticket, "source": None, "digest": None}
        article = service.one(UUID, _SQL["create"], {**written._asdict(), **origin})
        activity.record(service, caller, "article.create", tickets, article)
    embed(searcher, Stored(article, written.title, written.text, ticket))
    return find(service, caller, article)


def edit(searcher: Searcher, caller: Caller, article: UUID, title: str, text: str) -> Listed:
    written, service = cleaned(searcher, title, text), searcher.service
    with service.transaction():
        before = _to_change(service, caller, article)
        service.execute(_SQL["rewrite"], {**written._asdict(), "id": article, "digest": None})
        activity.record(service, caller, "article.edit", before.tickets, article)
    note_change(searcher, article)
    embed(searcher, Stored(article, written.title, written.text, before.ticket))
    return find(service, caller, article)


def share(
    searcher: Searcher, caller: Caller, article: UUID, audience: Audience, clients: list[str]
) -> Listed:
    service = searcher.service
    if bool(clients) != (audience == "some"):
        raise KbError("bad_audience", "Give `clients` with the audience `some`, and with no other.")
    if audience == "all" and caller.customers is not None:
        raise KbError("beyond_limit", "A lead of some customers shares an article with those only.")
    named = {searcher.cleaner.stored_customer(tidy(each)) for each in clients}
    if not named <= set(customers(service)):
        raise KbError(
            "no_such_customer", "No ticket or key has one of those customers. Names must match exactly."
        )
    with service.transaction():
        before = _to_change(service, caller, article)
        if before.sensitive and audience != "staff":
            raise KbError(
                "article_sensitive", "The article or its ticket is sensitive, so it stays with staff."
            )
        service.execute(_SQL["share"], {"id": article, "all": audience == "all", "clients": list(named)})
        activity.record(service, caller, "article.audience", before.tickets, article)
    if before.audience != "staff" and audience != "all":
        note_change(searcher, article)
    return find(service, caller, article)


def delete(searcher: Searcher, caller: Caller, article: UUID) -> None:
    service = searcher.service
    with service.transaction():
        before = _locked(service, caller, article)
        service.execute(_SQL["delete"], {"id": article})
        activity.record(service, caller, "article.delete", before.tickets, article)
    note_change(searcher, article)


def customers(service: Connection) -> list[str]:
    return service.all(str, _SQL["customers"])


def for_an_assistant(searcher: Searcher, articles: Sequence[Article]) -> list[Article]:
    """Keep those that the gate lets leave. The ledger names each one's ticket."""
    if not articles:
        return []
    ids = {"ids": [each.id for each in articles]}
    origins = dict(searcher.cleaner.service.all(tuple[UUID, int | None], _SQL["for_an_assistant"], ids))
    allowed = [each for each in articles if each.id in origins]
    passages = [Passage(f"{each.title}\n{each.text}", origins[each.id]) for each in allowed]
    cleared = searcher.gate.clear("mcp", Purpose.ASSISTANT, passages)
    return [each for each, may_leave in zip(allowed, cleared, strict=True) if may_leave]


def embed(searcher: Searcher, article: Stored) -> None:
    """Embed it with a model on this machine. An API is left to the pipeline, so that no save waits for one."""
    for model in map(Model.of, searcher.reader.all(ModelRow, _MODELS, {"models": None})):
        if model.spec.kind != HISTORY and not model.destination:
            embed_articles(searcher.cleaner.service, searcher.gate, model, [article])


def note_change(searcher: Searcher, article: UUID) -> None:
    """Tell the home's journal, so that no restore serves the article as it was."""
    revocations.note_from_the_server(searcher.settings, articles=[article])


def _locked(service: Connection, caller: Caller, article: UUID) -> Listed:
    service.execute(_SQL["lock"], {"id": article})
    if not (found := find(service, caller, article)).can_change:
        raise KbError(
            "beyond_limit", "That article is not only your customers'. Ask a lead of every customer."
        )
    return found


def _to_change(service: Connection, caller: Caller, article: UUID) -> Listed:
    found = _locked(service, caller, article)
    if found.state == "ticket_out":
        raise KbError(
            "article_hidden", "The article's ticket is out of search. Wait for it, or delete the article."
        )
    return found
