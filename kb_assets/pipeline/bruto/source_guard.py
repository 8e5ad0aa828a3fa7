"""What keeps a wrong or damaged source from emptying the base. Call these inside the pass over it."""

from typing import NamedTuple

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("source_guard")
_TOO_FEW_TO_TELL = 3


class _Comparison(NamedTuple):
    known: int
    absent: int
    quarantined: int
    reopened: int
    strangers: int


def refuse_another_history(job: Connection, location: str, whole: bool, damaged: bool) -> None:
    """Refuse a source that differs too much from the base. A damaged one is judged by what it still has."""
    base = job.one(_Comparison, _SQL["compare_with_base"])
    signs = {
        "lacks": base.quarantined + (base.absent if whole and not damaged else 0),
        "has other tickets, opened on other days, under the ids of": base.strangers,
        "shows as not closed": base.reopened,
    }
    judged = base.known - (base.absent if damaged else 0)
    # One ticket of one may well be reopened; but a source that shares none with the base is another.
    if whole and 1 < base.known == base.absent + base.quarantined:
        signs["lacks"] = base.known
    elif sum(signs.values()) <= max(_TOO_FEW_TO_TELL, judged / 2):
        return
    sign = max(signs, key=signs.__getitem__)
    raise KbError(
        "too_many_removals",
        f"{location} {sign} {signs[sign]} of the base's {base.known} tickets; nothing was loaded. "
        "Load the whole history, or run `kb load` with --allow-removals.",
    )


def count_absent(job: Connection) -> int:
    """The closed and open tickets of the base that the pass did not meet."""
    return job.one(int, _SQL["count_absent"])


def forget_if_cut(job: Connection, last: int) -> bool:
    """Whether the file was cut inside its last ticket's last cell, which is then taken out of the pass.

    Such a row reads well. The sign is that it has no line break, that it has changed, and that others are gone.
    """
    return bool(count_absent(job) and job.execute(_SQL["forget_if_changed"], {"id": last}).rowcount)
