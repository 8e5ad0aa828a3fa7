"""Tickets that speak of sensitive personal data (LGPD art. 5, II), and how far they may go."""

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers import withdrawal
from kb_assets.settings import Settings

_SQL = queries("sensitive")
_CONTROL = queries("control")


def flag(job: Connection, categories: dict[int, set[str]]) -> None:
    """Record each ticket's categories, if any. Under every policy, a flagged ticket is for staff only."""
    spelled = [" ".join(sorted(found)) for found in categories.values()]
    job.execute(_SQL["flag"], {"ids": list(categories), "categories": spelled})
    job.execute(_SQL["keep_from_customers"], {"ids": [ticket for ticket in categories if categories[ticket]]})
    withdrawal.withdraw(job, excluded(job, list(categories)))


def excluded(job: Connection, ids: list[int] | None = None) -> list[int]:
    """Those that the base's policy keeps out of `pronto`."""
    return [row.id for row in job.execute(_SQL["excluded"], {"ids": ids})]


def apply_policy(job: Connection, settings: Settings) -> None:
    """The policy is stored, so that a process started without KB_SENSITIVE cannot loosen it."""
    base = one(job, _CONTROL["base"])
    if base and settings.sensitive not in (None, base.sensiveis):
        with holding(job, Lock.BASE), job.transaction():
            job.execute(_SQL["set_policy"], {"policy": settings.sensitive})
            withdrawal.withdraw(job, excluded(job))
