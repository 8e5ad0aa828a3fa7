"""Erasure in the officer's log and report. The rows stay, without the person's name or a removed ticket's key."""

from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, queries

_SQL = queries("activity")
_REPORT = queries("report")


def erase(job: Connection, suppression: Suppression) -> None:
    """Call it after the withdrawals, which are what sets a key aside."""
    keys = job.all(tuple[int, str], _SQL["all_withdrawn_keys"])
    theirs = [ticket for ticket, key in keys if suppression.has_ticket(ticket) or suppression.find(key)]
    job.execute(_SQL["forget_keys"], {"ids": theirs})
    # It names held tickets and the source, and it lacks this erasure's receipt.
    job.execute(_REPORT["discard"])
