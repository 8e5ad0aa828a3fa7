"""The routes for articles. Staff read them, and only a lead changes them."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import Query
from pydantic import Base64Bytes, BaseModel, Field

from kb_assets.db import activity
from kb_assets.search.shown.articles import Article, articles_of
from kb_assets.serving.lead import article_import, articles
from kb_assets.serving.lead.articles import ArticleDraft, Audience, Listed
from kb_assets.sources.articles.files import read_articles
from kb_assets.ticket import SourceId
from kb_assets.web.access import AnyCaller, Lead, Offset, Searchers, Staff, keeps_to_a_limit, keyed_router
from kb_assets.web.api import TicketId

router = keyed_router()
_IMPORTED_AT_ONCE = 25  # So that no request holds a searcher for long.


class Writing(BaseModel):
    title: str = Field(description="Up to 200 characters.")
    text: str = Field(
        description="Up to 50,000 characters. A line that starts with `##` is a heading, with `1.` a step and "
        "with `-` an item. Three backticks enclose code, and ` | ` parts a table's cells."
    )


class NewArticle(Writing):
    ticket: SourceId | None = Field(default=None, description="The case that it was written from.")


class Sharing(BaseModel):
    audience: Audience
    clients: list[Annotated[str, Field(max_length=1000)]] = Field(
        default=[], max_length=5000, description="For `some`, names from `/v1/articles/clients`."
    )


class Upload(BaseModel):
    name: str = Field(max_length=500, examples=["faq.csv"])
    content: Base64Bytes
    offset: int = Field(default=0, ge=0, description="The `next_offset` of the previous answer.")


@dataclass(frozen=True)
class Imported:
    articles: list[article_import.Outcome]
    total: int
    next_offset: int | None  # Send the file again with this, until it is null.


@router.get("/articles", summary="The articles, each with the start of its text")
@keeps_to_a_limit
def listing(
    caller: Staff,
    searchers: Searchers,
    q: Annotated[str, Query(max_length=200)] = "",
    ticket: SourceId | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Offset = 0,
) -> list[Listed]:
    """List articles.

    It needs staff. Each comes with the start of its text. `q` keeps those that hold some words, and `ticket`
    those that were written from a case.
    """
    with searchers.searcher(caller) as searcher:
        return articles.listing(searcher.service, caller, q, ticket, limit, offset)


@router.post("/articles", status_code=201, summary="Write an article, for staff only")
@keeps_to_a_limit
def create(new: NewArticle, caller: Lead, searchers: Searchers) -> Listed:
    """Write an article.

    It needs a lead, and only staff see the article until it is shared. Personal data and secrets are masked
    before it is stored, and a text that the audit still suspects gets 422 `text_held`. A lead who is limited
    to some customers must give one of their cases as `ticket`.
    """
    with searchers.searcher(caller) as searcher:
        return articles.create(searcher, caller, new.title, new.text, new.ticket)


@router.post("/articles/import", summary="Import a Markdown, HTML, CSV or xlsx file")
def import_file(upload: Upload, caller: Lead, searchers: Searchers) -> Imported:
    """Import articles from a file.

    It needs a lead with no limit, and takes a Markdown, text, HTML, CSV, TSV or xlsx file of up to 750 KB.
    One request imports 25 articles, so send it again with `offset` until `next_offset` is null. An import
    deletes nothing.

    Each `result` is `created`, `unchanged`, `updated` (a file of this name gave the title before, with
    another text) or `refused`, with a `code` and a `message`.
    """
    entries = list(
        article_import.with_repeats_marked(upload.name, read_articles(upload.name, upload.content), {})
    )
    end = upload.offset + _IMPORTED_AT_ONCE
    with searchers.searcher(caller) as searcher:
        outcomes = [
            article_import.store(searcher, caller, upload.name, e) for e in entries[upload.offset : end]
        ]
    return Imported(outcomes, len(entries), end if end < len(entries) else None)


@router.get("/articles/clients", summary="The customers that an article can be shared with")
@keeps_to_a_limit
def clients(caller: Lead, searchers: Searchers) -> list[str]:
    """List the customers to share articles with.

    It needs a lead.
    """
    with searchers.searcher(caller) as searcher:
        return articles.customers(searcher.service)


@router.get("/articles/{id}", summary="An article; a customer gets neither its audience nor its ticket")
@keeps_to_a_limit
def read(id: UUID, caller: AnyCaller, searchers: Searchers) -> Listed | Article:
    """Read an article.

    A customer gets only the title, text and date of one that is shared with it. Staff also get its ticket,
    its audience and its `state`: `published`, `held` (the audit suspects it), `reported` (its ticket had a
    leak), `restored` (a backup brought it back) or `ticket_out` (its ticket is out of search).
    """
    with searchers.searcher(caller) as searcher:
        found: Article | None
        if caller.client is None:
            found = articles.find(searcher.service, caller, id)
        elif not (found := next(iter(articles_of(searcher.reader, [id])), None)):
            raise articles.no_such_article()
        tickets = found.tickets if isinstance(found, Listed) else []
        activity.record(searcher.service, caller, "article.read", tickets, id)
        return found


@router.put("/articles/{id}", summary="Rewrite an article")
@keeps_to_a_limit
def edit(id: UUID, writing: Writing, caller: Lead, searchers: Searchers) -> Listed:
    """Rewrite an article.

    It needs a lead. The new title and text are masked and audited as a new article's are.
    """
    with searchers.searcher(caller) as searcher:
        return articles.edit(searcher, caller, id, writing.title, writing.text)


@router.put("/articles/{id}/audience", summary="Choose which customers see an article")
@keeps_to_a_limit
def share(id: UUID, sharing: Sharing, caller: Lead, searchers: Searchers) -> Listed:
    """Choose which customers see an article.

    It needs a lead. Masking leaves companies' names and ticket numbers, so read the article first. One that
    is sensitive, or comes from a sensitive ticket, stays with staff. A lead who is limited to some customers
    may share only with those.
    """
    with searchers.searcher(caller) as searcher:
        return articles.share(searcher, caller, id, sharing.audience, sharing.clients)


@router.delete("/articles/{id}", status_code=204, summary="Delete an article")
@keeps_to_a_limit
def delete(id: UUID, caller: Lead, searchers: Searchers) -> None:
    """Delete an article.

    It needs a lead.
    """
    with searchers.searcher(caller) as searcher:
        articles.delete(searcher, caller, id)


@router.get(
    "/tickets/{ticket:path}/article-draft", summary="An article's draft from a case; nothing is stored"
)
@keeps_to_a_limit
def draft(ticket: TicketId, caller: Lead, searchers: Searchers) -> ArticleDraft:
    """Draft an article from a case.

    It needs a lead. No chat model is used, and nothing is stored.
    """
    with searchers.searcher(caller) as searcher:
        drafted = articles.draft_from(searcher, ticket)
        activity.record(searcher.service, caller, "article.read", [ticket])
        return drafted
