"""An article's vector: of its title and its start, as a case's summary is. Words find the rest of it."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, open_embedder
from kb_assets.models.protocol import Vectors
from kb_assets.models.spec import SUMMARY, chunk_characters
from kb_assets.outbound.gate import Gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.chunks import led_by_title, pieces

_SQL = queries("articles")


class Stored(NamedTuple):
    id: UUID
    title: str
    text: str
    ticket: int | None


def embed_articles(connection: Connection, gate: Gate, model: Model, articles: Sequence[Stored]) -> bool:
    """Store their vectors, and say whether the embedder worked. If not, words find them until a later try."""
    size = chunk_characters(SUMMARY)
    passages = [Passage(led_by_title(a.title, next(pieces(a.text, size), "")), a.ticket) for a in articles]
    vectors: Sequence[Vectors | None]
    try:
        vectors, failed = open_embedder(model, connection, gate).embed(passages, Purpose.INDEX), False
    except KbError:
        vectors, failed = [None] * len(articles), True
    for article, vector in zip(articles, vectors, strict=True):
        outcome = {"vector": None if vector is None else str(vector.tolist()), "failed": failed}
        connection.execute(_SQL["save_vector"], {**article._asdict(), **outcome, "model": model.name})
    return not failed
