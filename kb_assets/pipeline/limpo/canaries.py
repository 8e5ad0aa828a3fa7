"""Plants invented data in a ticket and takes it through the real layers, in a transaction that is rolled back."""

from datetime import UTC, datetime

from kb_assets.cleaning.audit.canaries import CANARIES
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto import extracted
from kb_assets.pipeline.bruto.extraction import Extractor
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.pipeline.limpo import masking, threads
from kb_assets.pipeline.step import StepContext
from kb_assets.ticket import LOWEST_ID, Message, Ticket

_SQL = queries("audit")


def pass_canaries(context: StepContext) -> None:
    """Fail if planted data is still there: a secret in `bruto`, or anything in `limpo`."""
    # Each field gets a hand of secrets and identifiers, since this runs before every range.
    hands = ["\n".join(canary.text for canary in CANARIES[first::4]) for first in range(4)]
    ticket = Ticket.model_construct(
        id=LOWEST_ID - context.execution,  # No source can use it, and no other run does.
        status="closed",
        opened_at=datetime.now(UTC),
        title=hands[0],
        description=hands[1],
        original_description=hands[2],
        subject=hands[3],
        messages=tuple(Message(text=canary.text) for canary in CANARIES),
    )
    staged = Extractor(Scope(UTC), context.rules, context.task.rules or 0).see(ticket, size=0).staged
    assert staged
    with context.job.transaction(force_rollback=True):
        context.job.execute(
            _SQL["stage_canary"], {"id": ticket.id, "ticket": staged[0], "messages": staged[1]}
        )
        extracted.promote(context.job, [ticket.id])
        masking.mask(context, masking.cleaner_of(context), [ticket.id])
        threads.clean(context, frozenset(), [ticket.id])
        raw, masked, kept = context.job.one(tuple[str, str, int], _SQL["canary_texts"], {"id": ticket.id})
    if not kept:
        raise KbError(
            "canary_lost", "Cleaning held back every canary, so it is failing. Reinstall kb-assets."
        )
    survivors = [
        canary.kind
        for canary in CANARIES
        if canary.planted in masked or (canary.routine == "secrets" and canary.planted in raw)
    ]
    if survivors:
        raise KbError(
            "canary_survived",
            f"Planted data ({', '.join(survivors)}) survived cleaning, so nothing is published. "
            "Check the entries to keep in rules.toml.",
        )
