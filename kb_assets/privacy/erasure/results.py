"""Erasure in the results of the officer's requests, where a ticket's key may name the person."""

from uuid import UUID

from psycopg.types.json import Jsonb

from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, queries
from kb_assets.privacy.erasure.conversations import hits_in, rewritten

_SQL = queries("subjects")


def erase(job: Connection, suppression: Suppression) -> None:
    job.execute(_SQL["drop_people"])
    for request, result in job.all(tuple[UUID, object], _SQL["results"]):
        if hits := hits_in(result, suppression):
            job.execute(_SQL["rewrite_result"], {"id": request, "result": Jsonb(rewritten(result, hits))})
