"""Tickets that speak of sensitive personal data (LGPD art. 5, II), and how far they may go."""

from kb_assets.db.base import read_base
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline import withdrawal
from kb_assets.settings import Settings

_SQL = queries("sensitive")


def flag(job: Connection, categories: dict[int, set[str]]) -> None:
    """Record each ticket's categories, if any. Under every policy, a flagged ticket is for staff only."""
    spelled = [" ".join(sorted(found)) for found in categories.values()]
    job.execute(_SQL["flag"], {"ids": list(categories), "categories": spelled})
    job.execute(_SQL["keep_from_customers"], {"ids": [ticket for ticket in categories if categories[ticket]]})
    withdrawal.withdraw(job, excluded(job, list(categories)))


def excluded(job: Connection, ids: list[int] | None = None) -> list[int]:
    """The tickets that the base's policy keeps out of `pronto`."""
    return job.all(int, _SQL["excluded"], {"ids": ids})


def apply_policy(job: Connection, settings: Settings) -> None:
    """Store the policy, so that a process started without KB_SENSITIVE cannot loosen it."""
    base = read_base(job)
    if base and settings.sensitive not in (None, base.sensiveis):
        with holding(job, Lock.BASE), job.transaction():
            job.execute(_SQL["set_policy"], {"policy": settings.sensitive})
            withdrawal.withdraw(job, excluded(job))
