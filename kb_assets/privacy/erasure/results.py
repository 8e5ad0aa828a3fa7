"""Erasure in the results of the officer's requests, where a ticket's key may name the person."""

from uuid import UUID

from psycopg.types.json import Jsonb

from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, queries
from kb_assets.privacy.erasure.conversations import rewritten, texts_in

_SQL = queries("subjects")


def erase(job: Connection, suppression: Suppression) -> None:
    job.execute(_SQL["drop_people"])
    for request, result in job.all(tuple[UUID, object], _SQL["results"]):
        texts = list(set(texts_in(result)))
        found = zip(texts, suppression.find_in_ticket(texts), strict=True)
        if hits := {text: each for text, each in found if each}:
            job.execute(_SQL["rewrite_result"], {"id": request, "result": Jsonb(rewritten(result, hits))})
