"""Erasure and expiry in the conversations, which hold customers' own words."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from psycopg.types.json import Jsonb

from kb_assets.cleaning.suppression import Hit, Kind, Suppression, masked
from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers.steps import Counts

_SQL = queries("conversation_privacy")
_BATCH = 200


class _Document(NamedTuple):
    kind: str
    id: str
    content: Any


def naming(job: Connection, suppression: Suppression) -> list[str]:
    """The conversations that name someone on the list. Each counts as one ticket, for the parts of a name."""
    if all(entry.kind is Kind.TICKET for entry in suppression.entries):
        return []
    names = [row.nome for row in job.execute(_SQL["names"])]
    return [
        name
        for start in range(0, len(names), _BATCH)
        for name, documents in _documents(job, names[start : start + _BATCH]).items()
        if _hits(suppression, name, documents)
    ]


def cases_sent(job: Connection, names: list[str]) -> int:
    """How many of their cases the helpdesk may have, in the person's own words."""
    return int(one(job, _SQL["sent_cases"], {"names": names}).cases)


def erase(job: Connection, suppression: Suppression) -> Counts:
    names = naming(job, suppression)
    counts = {"conversations": len(names), "cases_sent_to_the_helpdesk": cases_sent(job, names)}
    for name in names:
        job.execute(_SQL["hold"], {"name": name})
        documents = _documents(job, [name])[name]
        hits = _hits(suppression, name, documents)
        for document in documents:
            if (content := _rewritten(document.content, hits)) != document.content:
                place = {"name": name, "id": document.id}
                job.execute(_SQL[f"rewrite_{document.kind}"], {**place, "content": Jsonb(content)})
        if name in hits:
            job.execute(_SQL["rename"], {"name": name, "new": f"apagada-{secrets.token_hex(8)}"})
    return counts if names else {}


def expire(job: Connection, before: datetime) -> Counts:
    return {
        f"{kind}_deleted": job.execute(_SQL[f"old_{kind}"], {"before": before}).rowcount
        for kind in ("turns", "conversations", "cases")
    }


def _documents(job: Connection, names: list[str]) -> dict[str, list[_Document]]:
    documents = defaultdict(list)
    for name, *rest in job.execute(_SQL["documents"], {"names": names}):
        documents[name].append(_Document(*rest))
    return documents


def _hits(suppression: Suppression, name: str, documents: list[_Document]) -> dict[str, list[Hit]]:
    texts = list({name, *(text for document in documents for text in texts_in(document.content))})
    return {text: hits for text, hits in zip(texts, suppression.find_in_ticket(texts), strict=True) if hits}


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for each in value for text in texts_in(each))
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))


def _rewritten(value: Any, hits: dict[str, list[Hit]]) -> Any:
    if isinstance(value, list):
        return [_rewritten(each, hits) for each in value]
    if isinstance(value, dict):
        return {key: _rewritten(each, hits) for key, each in value.items()}
    return masked(value, hits[value]) if isinstance(value, str) and value in hits else value
