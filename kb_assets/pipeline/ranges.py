"""Id ranges. They cover all integers and are cut by ticket count, since ids may be sparse."""

import math

from psycopg.types.range import Range

from kb_assets.db.queries import Connection, queries

_SQL = queries("control")
_FIRST = "desde-o-inicio"
_SLACK = 1.2  # A range that just passes its size is not worth a new partition.


def cut_ranges(job: Connection, size: int) -> None:
    """Split each range that has outgrown `size`. A range is named by its start, so names never change."""
    if not range_names(job):
        job.execute(_SQL["save_range"], {"name": _FIRST, "start": None, "end": None, "of": None})
    for first, span, tickets in job.all(tuple[str, Range[int], int], _SQL["range_sizes"]):
        if tickets <= size * _SLACK:
            continue
        ids = job.all(int, _SQL["ids_in_range"], {"ids": span})
        parts = math.ceil(len(ids) / size)
        cuts = [ids[len(ids) * part // parts] for part in range(1, parts)]
        names = [first, *(f"desde-{cut}" for cut in cuts)]
        starts, ends = [span.lower, *cuts], [*cuts, span.upper]
        for name, start, end in zip(names, starts, ends, strict=True):
            job.execute(_SQL["save_range"], {"name": name, "start": start, "end": end, "of": first})


def range_names(job: Connection) -> list[str]:
    return job.all(str, _SQL["range_names"])
