"""Plants invented data in a ticket and takes it through the real layers, in a transaction that is rolled back."""

from datetime import UTC, datetime

from kb_assets.cleaning.audit.canaries import CANARIES
from kb_assets.db.queries import one, queries
from kb_assets.errors import KbError
from kb_assets.layers import bruto, limpo, masking
from kb_assets.layers.extraction import Extractor
from kb_assets.layers.scope import Scope
from kb_assets.layers.work import Work
from kb_assets.ticket import LOWEST_ID, Message, Ticket

_SQL = queries("audit")


def pass_canaries(work: Work) -> None:
    """Fail if planted data is still there: a secret in `bruto`, or anything in `limpo`."""
    everything = "\n".join(canary.text for canary in CANARIES)
    ticket = Ticket.model_construct(
        id=LOWEST_ID - work.execution,  # No source can use it, and no other run does.
        status="closed",
        opened_at=datetime.now(UTC),
        title=everything,
        description=everything,
        original_description=everything,
        subject=everything,
        messages=tuple(Message(text=canary.text) for canary in CANARIES),
    )
    staged = Extractor(Scope(UTC), work.rules, work.task.rules or 0).see(ticket, size=0).staged
    assert staged
    with work.job.transaction(force_rollback=True):
        work.job.execute(_SQL["stage_canary"], {"id": ticket.id, "ticket": staged[0], "messages": staged[1]})
        bruto.promote(work.job, [ticket.id])
        masking.mask(work, masking.cleaner_of(work), [ticket.id])
        limpo.clean(work, frozenset(), [ticket.id])
        stored = one(work.job, _SQL["canary_texts"], {"id": ticket.id})
    if not stored.kept:
        raise KbError(
            "canary_lost", "Cleaning held back every canary, so it is failing. Reinstall kb-assets."
        )
    survivors = [
        canary.kind
        for canary in CANARIES
        if canary.planted in stored.limpo or (canary.routine == "secrets" and canary.planted in stored.bruto)
    ]
    if survivors:
        raise KbError(
            "canary_survived",
            f"Planted data ({', '.join(survivors)}) survived cleaning, so nothing is published. "
            "Check the entries to keep in rules.toml.",
        )
