"""Erasure in the conversations, which hold customers' own words."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from psycopg.types.json import Jsonb

from kb_assets.cleaning.suppression import Hit, Kind, Suppression, masked
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.step import Counts

_SQL = queries("conversation_privacy")
_BATCH = 200


class _Document(NamedTuple):
    conversation: str
    kind: str
    id: str
    content: object  # Any JSON value.


def naming(job: Connection, suppression: Suppression) -> list[str]:
    """Find the conversations that name someone on the list. For the parts of a name, each is like one ticket."""
    if all(entry.kind is Kind.TICKET for entry in suppression.entries):
        return []
    names = job.all(str, _SQL["names"])
    return [
        name
        for start in range(0, len(names), _BATCH)
        for name, documents in _documents(job, names[start : start + _BATCH]).items()
        if _hits(suppression, name, documents)
    ]


def erase(job: Connection, suppression: Suppression) -> Counts:
    names = naming(job, suppression)
    sent = job.one(int, _SQL["sent_cases"], {"names": names})
    for name in names:
        job.execute(_SQL["lock"], {"name": name})
        documents = _documents(job, [name])[name]
        hits = _hits(suppression, name, documents)
        for document in documents:
            if (content := rewritten(document.content, hits)) != document.content:
                place = {"name": name, "id": document.id}
                job.execute(_SQL[f"rewrite_{document.kind}"], {**place, "content": Jsonb(content)})
        if name in hits:
            job.execute(_SQL["rename"], {"name": name, "new": f"apagada-{secrets.token_hex(8)}"})
    return {"conversations": len(names), "cases_sent_to_the_helpdesk": sent} if names else {}


def _documents(job: Connection, names: list[str]) -> dict[str, list[_Document]]:
    documents = defaultdict(list)
    for document in job.all(_Document, _SQL["documents"], {"names": names}):
        documents[document.conversation].append(document)
    return documents


def _hits(suppression: Suppression, name: str, documents: list[_Document]) -> dict[str, list[Hit]]:
    return hits_in([name, *(document.content for document in documents)], suppression)


def hits_in(value: object, suppression: Suppression) -> dict[str, list[Hit]]:
    """Map each text of a JSON value that names someone on the list to where it does."""
    texts = list(set(texts_in(value)))
    return {text: hits for text, hits in zip(texts, suppression.find_in_ticket(texts), strict=True) if hits}


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for each in value for text in texts_in(each))
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))


def rewritten(value: object, hits: dict[str, list[Hit]]) -> object:
    if isinstance(value, list):
        return [rewritten(each, hits) for each in value]
    if isinstance(value, dict):
        return {key: rewritten(each, hits) for key, each in value.items()}
    return masked(value, hits[value]) if isinstance(value, str) and value in hits else value
