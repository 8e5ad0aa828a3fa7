"""The audit's record of what it suspects in closed and open tickets: shapes and hashes, never text."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.shapes import shape
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64

_SQL = queries("audit")


class Suspicion(NamedTuple):
    chamado: int
    campo: str
    ordem: int
    detector: str
    forma: str
    resumo: int


def find(
    texts: Iterable[tuple[int, str, int, str]], auditor: Auditor, rules: OperatorRules
) -> Iterator[Suspicion]:
    for ticket, field, order, text in texts:
        for found in suspect(text, auditor, rules):
            form = shape(text[found.start : found.end])
            yield Suspicion(ticket, field, order, found.detector, form, hash64(text))


def record(job: Connection, ids: list[int], found: list[Suspicion]) -> list[Suspicion]:
    """Replace these tickets' suspicions, and give those that hold. One in the same text keeps its date and release."""
    earlier = job.all(tuple[int, str, int, datetime, datetime | None], _SQL["take_suspicions"], {"ids": ids})
    if not found:
        return []
    known, new = {row[:3]: row[3:] for row in earlier}, (job.one(datetime, _SQL["now"]), None)
    dates = {each: known.get((each.chamado, each.detector, each.resumo), new) for each in found}
    columns = f"{' '.join(Suspicion._fields)} desde liberada_em"
    copy_rows(job, "controle.suspeita", columns, ((*each, *dates[each]) for each in found))
    return [each for each in found if dates[each][1] is None]
