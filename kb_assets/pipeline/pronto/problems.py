"""`pronto/problema`: the served cases, grouped by the problem that they report. Only ids are stored.

With the history model alone, a new case in words that it has not learnt may be misplaced until all are regrouped.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from psycopg.rows import tuple_row

from kb_assets.db.queries import Connection, queries
from kb_assets.models.embedders import ModelRow
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.pipeline.vetor import index
from kb_assets.search.grouping import centre_of, grouped

_SQL = queries("grouping")
_MODELS = queries("search")["models"]
_SAMPLE = 1000
_DIMENSIONS = 512  # The first ones of a longer vector tell enough, and a large history's must fit in memory.
_BATCH = 5000
_NEIGHBOURS = 20
_MOST_PLACED_SINGLY = 1000  # Each takes a search, so for more it is quicker to start over.


class _Space:
    """The active models' stored vectors, each without its history's centre, side by side."""

    def __init__(self, job: Connection) -> None:
        self._job = job
        self.models = job.all(ModelRow, _MODELS, {"models": None})
        sample = job.all(int, _SQL["sample"], {"limit": _SAMPLE})
        self._centres = [centre_of(self._stored(model, sample)) for model in self.models]

    def vectors(self, ids: list[int]) -> Vectors:
        return np.vstack([self._centred(batch) for batch in chunked(ids, _BATCH)])

    def _centred(self, ids: list[int]) -> Vectors:
        parts = [np.zeros((len(ids), 0), np.float32)]
        for model, centre in zip(self.models, self._centres, strict=True):
            stored = self._stored(model, ids)
            # Cases that lack a vector must not be alike for that.
            parts.append(unit_rows(stored - centre) * stored.any(axis=1, keepdims=True))
        return unit_rows(np.hstack(parts))

    def _stored(self, model: ModelRow, ids: list[int]) -> Vectors:
        stored = np.zeros((len(ids), min(model.dimensoes, _DIMENSIONS)), np.float32)
        rows = dict(zip(ids, stored, strict=True))
        wanted = {"model": model.nome, "dimensions": stored.shape[1], "ids": ids}
        for ticket, sent in self._job.cursor(binary=True, row_factory=tuple_row).execute(
            _SQL["vectors"], wanted
        ):
            rows[ticket][:] = np.frombuffer(sent, ">f2", offset=4)  # Its length comes first.
        return unit_rows(stored)


class _Placed(NamedTuple):
    chamado: int
    problema: int
    tipico: float


def group_problems(context: StepContext) -> Counts:
    job = context.job
    new = job.all(int, _SQL["unplaced"])
    is_current = job.one(bool, _SQL["is_current"], {"step": STEP.name, "index": index.STEP.name})
    starts_over = not is_current or len(new) > _MOST_PLACED_SINGLY
    with job.transaction():
        if starts_over:
            job.execute(_SQL["forget"])
            new = job.all(int, _SQL["unplaced"])
        if new:
            space = _Space(job)
            ids = new if starts_over else _with_neighbours(job, space, new)
            columns = map(list, zip(*_placed(job, ids, space.vectors(ids)), strict=True))
            job.execute(_SQL["save"], dict(zip(("ids", "problems", "typical"), columns, strict=True)))
        job.execute(_SQL["follow_duplicates"])
    return {"regrouped" if starts_over else "placed": len(new), **context.totals(_SQL["totals"])}


def _with_neighbours(job: Connection, space: _Space, new: list[int]) -> list[int]:
    searches = ({"id": ticket, "model": model.nome} for model in space.models[:1] for ticket in new)
    near = (job.all(int, _SQL["neighbours"], {**search, "limit": _NEIGHBOURS}) for search in searches)
    return sorted(set(new).union(*near))


def _placed(job: Connection, ids: list[int], vectors: Vectors) -> Iterator[_Placed]:
    """Place those of `ids` that have no problem yet. Each takes the one that most of its group have, or a new one."""
    known = dict(job.all(tuple[int, int], _SQL["problems_of"], {"ids": ids}))
    numbers = count(job.one(int, _SQL["last_number"]) + 1)
    for group in grouped(vectors):
        tickets, members = [ids[row] for row in group], vectors[group]
        taken = Counter(known[ticket] for ticket in tickets if ticket in known)
        problem = taken.most_common(1)[0][0] if taken else next(numbers)
        typical = (members @ members.sum(axis=0) - 1).clip(min=0) / max(1, len(group) - 1)
        for ticket, cosine in zip(tickets, typical.tolist(), strict=True):
            if ticket not in known:
                yield _Placed(ticket, problem, cosine)


STEP: Step = Step(
    "pronto/problema",
    "The served cases, grouped by the problem that they report. A new case is placed among its neighbours; all "
    "are grouped again when the index starts over.",
    inputs=("vetor/indice",),
    run=group_problems,
)
