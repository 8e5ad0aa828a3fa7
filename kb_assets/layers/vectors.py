"""`pronto.vetor`: the embedding model, and a vector for each chunk. Unchanged text is never embedded twice."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

from pgvector import HalfVector
from pgvector.psycopg import register_vector

from kb_assets.db.queries import Connection, one, queries
from kb_assets.errors import KbError
from kb_assets.layers.planner import is_due
from kb_assets.layers.steps import Counts, Stage, Step
from kb_assets.layers.work import Work
from kb_assets.models.history import DIMENSIONS, HistoryModel
from kb_assets.models.history_fit import fit
from kb_assets.search.chunks import FORM, as_embedded, pieces

_SQL = queries("vectors")
_CONTROL = queries("control")
# These bound the fit's time and memory, whatever the size of the history.
_TRAINING_TICKETS = 30_000
_TRAINING_PARTS = 24
_PART_CHARACTERS = 300
_VECTOR_TYPES = ("int8", "text", "int4", "int8", "text", "int4", "text", "halfvec")


def fit_model(work: Work, refit: bool = False) -> Counts:
    """Fit a model and set it beside the active one. `vetor/indice` switches once its vectors exist."""
    job = work.job
    if not refit and not is_due(job, Step.MODEL):
        job.execute(_CONTROL["mark_kept"], work.scope)  # New rules alone do not call for a new embedder.
        return {"fitted": 0}
    tickets = one(job, _SQL["published"]).tickets
    with job.transaction():
        model = fit(_training_parts(job))
        job.execute(_SQL["drop_other_candidates"], {"model": model.name})
        if job.execute(
            _SQL["add_model"], {"model": model.name, "dimensions": DIMENSIONS, "form": FORM}
        ).rowcount:
            model.save(job)
            job.execute(_CONTROL["rewind_all"], {"stage": Stage.PUBLISHED.value})
        job.execute(_CONTROL["index_is_stale"])
        job.execute(_CONTROL["mark_done"], {**work.scope, "tickets": tickets})
    return {"fitted": 1, "tickets": tickets, "terms": len(model.rows), "dimensions": DIMENSIONS}


def _training_parts(job: Connection) -> Iterator[list[str]]:
    limits = {"tickets": _TRAINING_TICKETS, "characters": _TRAINING_PARTS * _PART_CHARACTERS}
    with job.cursor("training") as tickets:
        for ticket in tickets.execute(_SQL["training_sample"], limits):
            yield [ticket.titulo, *islice(pieces(ticket.texto, _PART_CHARACTERS), _TRAINING_PARTS)]


def embed_range(work: Work) -> Counts:
    job = work.job
    register_vector(job)
    models = job.execute(_SQL["models"]).fetchall()
    load = cache(partial(HistoryModel.load, job))
    counts = Counter(chunks_embedded=0)

    def embed(ids: list[int]) -> None:
        if not models:
            raise KbError("no_model", "There is no embedding model yet. Materialize vetor/modelo first.")
        for model in models:
            chunks = _reuse_vectors(job, model, ids)
            if chunks:
                vectors = load(model.nome).embed([as_embedded(chunk.titulo, chunk.texto) for chunk in chunks])
                _save(job, model, chunks, [HalfVector(vector) for vector in vectors])
            counts["chunks_embedded"] += len(chunks)
        job.execute(_SQL["drop_kept"], {"ids": ids})

    indexed = work.carry(Stage.PUBLISHED, Stage.EMBEDDED, embed)
    return {"indexed": indexed, **counts, **work.totals(_SQL["totals"])}


def _reuse_vectors(job: Connection, model: Any, ids: list[int]) -> list[Any]:
    """Give each chunk the vector that its text already has, wherever it stood; return the chunks left."""
    names = {"ids": ids, "model": model.nome, "dimensions": model.dimensoes, "form": model.forma}
    job.execute(_SQL["set_aside_moved"], names)
    job.execute(_SQL["restore_kept"], names)
    return job.execute(_SQL["chunks_without_vector"], names).fetchall()


def _save(job: Connection, model: Any, chunks: list[Any], vectors: list[HalfVector]) -> None:
    with job.cursor().copy(_SQL["copy_vectors"]) as copy:
        copy.set_types(_VECTOR_TYPES)
        for chunk, vector in zip(chunks, vectors, strict=True):
            place = (chunk.chamado, chunk.cliente, chunk.ordem, chunk.resumo)
            copy.write_row((*place, model.nome, model.dimensoes, model.forma, vector))
