"""Erasure in the leads' articles. One that came from an erased ticket is deleted with it, by a trigger."""

from collections.abc import Iterator
from uuid import UUID

from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, queries
from kb_assets.search.article_vectors import Stored

_SQL = queries("articles")


def count(job: Connection) -> int:
    return job.one(int, _SQL["count"])


def naming(job: Connection, suppression: Suppression, tickets: list[int]) -> list[str]:
    """Give the ids of the articles that name someone on the list, or were written from these tickets."""
    written_from = job.all(UUID, _SQL["written_from"], {"ids": tickets})
    return sorted(map(str, {*written_from, *(article.id for article in _masked(job, suppression))}))


def erase(job: Connection, suppression: Suppression) -> int:
    rewritten = list(_masked(job, suppression))
    for article in rewritten:
        job.execute(_SQL["erase"], article._asdict())
    return len(rewritten)


def _masked(job: Connection, suppression: Suppression) -> Iterator[Stored]:
    for article in job.all(Stored, _SQL["stored"], {"ids": None}):
        title, text = suppression.apply([Cleaned(article.title), Cleaned(article.text)])
        if title.reasons or text.reasons:
            yield article._replace(title=title.text, text=text.text)
