"""`bruto/chamado`: the tickets in scope, as the intake staged them."""

from functools import partial

from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext

_SQL = queries("bruto")


def write_tickets(context: StepContext) -> Counts:
    return {"extracted": context.advance(partial(promote, context.job)), **context.totals(_SQL["totals"])}


def promote(job: Connection, ids: list[int]) -> None:
    for statement in ("delete_tickets", "promote_tickets", "promote_messages"):
        job.execute(_SQL[statement], {"ids": ids})


STEP = Step(
    "bruto/chamado",
    "Closed, non-confidential tickets, with their messages in bruto.mensagem. Secrets are gone; "
    "personal data stays, so that new rules can clean it again without the source.",
    inputs=("bruto/entrada",),
    run=write_tickets,
    by_range=True,
    by_rules=False,
    stages=(Stage.READ, Stage.EXTRACTED),
)
