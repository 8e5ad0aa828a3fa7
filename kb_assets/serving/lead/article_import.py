"""Stores the articles of one file, so that importing it again changes only what the file has changed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, NamedTuple
from uuid import UUID

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.db import activity
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.search.article_vectors import Stored
from kb_assets.search.searcher import Searcher
from kb_assets.serving.lead import articles
from kb_assets.sources.articles.entry import Entry
from kb_assets.vocabulary import key

Result = Literal["created", "updated", "unchanged", "refused"]

_SQL = queries("articles")
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")  # A browser's second download of faq.csv is "faq (1).csv".
_REFUSALS = {
    "repeated_title": "An earlier article of this import has the same title and another text. Retitle one.",
    "edited_here": "A lead has edited the article since it was imported. Delete it to take the file's version.",
    "stray_cells": "The row has more cells than the header. Put its text in quotes.",
}


@dataclass(frozen=True)
class Outcome:
    place: str | None  # A spreadsheet's row, as `7` or `Sheet!7`.
    result: Result
    id: UUID | None = None
    title: str | None = None  # Cleaned. A refused article has none, since its own may hold personal data.
    code: str | None = None
    message: str | None = None


class _Earlier(NamedTuple):
    id: UUID
    is_same: bool
    was_edited: bool


def with_repeats_marked(
    name: str, entries: Iterable[Entry], seen: dict[tuple[str, str], str]
) -> Iterator[Entry]:
    """Fault each entry that would write over another of the same import. `seen` remembers those."""
    for entry in entries:
        is_sound = not entry.fault and entry.title and entry.text
        first = seen.setdefault((_stem(name), key(entry.title)), entry.text) if is_sound else entry.text
        yield entry if first == entry.text else entry._replace(fault="repeated_title")


def store(searcher: Searcher, who: activity.Actor, name: str, entry: Entry) -> Outcome:
    try:
        if entry.fault:
            raise KbError(entry.fault, _REFUSALS[entry.fault])
        written = articles.cleaned(searcher, entry.title, entry.text)
        article, result = _save(searcher, who, name, written)
    except KbError as error:
        return Outcome(entry.place, "refused", code=error.code, message=error.message)
    if result == "updated":
        articles.note_change(searcher, article)
    if result != "unchanged":
        articles.embed(searcher, Stored(article, written.title, written.text, None))
    return Outcome(entry.place, result, article, written.title)


def _save(
    searcher: Searcher, who: activity.Actor, name: str, written: articles.Written
) -> tuple[UUID, Result]:
    service, digest = searcher.service, hash64(f"{written.title}\n{written.text}")
    # Two titles may be masked alike, so only its text tells such an article from another.
    identity = str(digest) if MARKER.search(written.title) else key(written.title)
    values = {
        **written._asdict(),
        "ticket": None,
        "source": hash64(f"{_stem(name)} {identity}"),
        "digest": digest,
    }
    with service.transaction():
        service.execute(_SQL["one_import_at_a_time"], values)
        earlier = service.first(_Earlier, _SQL["imported_before"], values)
        if not earlier:
            article = service.one(UUID, _SQL["create"], values)
        elif earlier.is_same:
            return earlier.id, "unchanged"
        elif earlier.was_edited:
            raise KbError("edited_here", _REFUSALS["edited_here"])
        else:
            article = earlier.id
            service.execute(_SQL["rewrite"], {**values, "id": article})
        activity.record(service, who, "article.import", subject=article)
    return article, "updated" if earlier else "created"


def _stem(name: str) -> str:
    return key(_COPY_NUMBER.sub("", PurePath(name).stem))
