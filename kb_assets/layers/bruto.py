"""`bruto`: the tickets in scope, as the intake staged them."""

from functools import partial

from kb_assets.db.queries import Connection, queries
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.work import Work

_SQL = queries("bruto")


def write_tickets(work: Work) -> Counts:
    extracted = work.carry(Stage.READ, Stage.EXTRACTED, partial(promote, work.job))
    return {"extracted": extracted, **work.totals(_SQL["totals"])}


def promote(job: Connection, ids: list[int]) -> None:
    for statement in ("delete_tickets", "promote_tickets", "promote_messages"):
        job.execute(_SQL[statement], {"ids": ids})
