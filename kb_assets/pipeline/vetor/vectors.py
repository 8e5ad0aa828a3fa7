"""`vetor/trecho`: a vector for each chunk under each stored model. Unchanged text is never embedded twice."""

from collections import Counter
from contextlib import nullcontext
from typing import NamedTuple

from pgvector import HalfVector
from pgvector.psycopg import register_vector

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.models.embedders import Model, ModelRow, open_embedder
from kb_assets.models.protocol import Embedder
from kb_assets.models.spec import PRETRAINED, SUMMARY
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext
from kb_assets.pipeline.vetor.embedders import unless_unfetchable
from kb_assets.search.chunks import chunks, led_by_title, summary

_SQL = queries("vectors")
_VECTOR_TYPES = ("int8", "text", "int4", "int8", "text", "int4", "text", "halfvec")


class _Case(NamedTuple):
    chamado: int
    cliente: str | None
    titulo: str
    conversa: str
    queixa: str
    solucao: str | None

    def chunks(self, form: str) -> list[str]:
        if form == SUMMARY:
            return [summary(self.queixa, self.solucao)]
        return chunks(self.titulo, self.conversa, form)


def embed_range(context: StepContext) -> Counts:
    job = context.job
    register_vector(job)
    counts = Counter(chunks_embedded=0, chunks_blocked=0)
    with open_gate(context.database) as gate:
        models = [Model.of(row) for row in job.all(ModelRow, _SQL["wanted_models"])]
        embedders: dict[Model, Embedder | None] = dict.fromkeys(models)
        for model in models:
            with unless_unfetchable(job) if model.spec.kind == PRETRAINED else nullcontext():
                embedders[model] = open_embedder(model, job, gate)

        def embed(ids: list[int]) -> None:
            if not models:
                raise KbError("no_model", "There is no embedding model yet. Materialize vetor/modelo first.")
            cases = job.all(_Case, _SQL["cases"], {"ids": ids})
            for model, embedder in embedders.items():
                counts.update(_embed(job, model, embedder, cases))
            job.execute(_SQL["drop_kept"], {"ids": ids})

        indexed = context.advance(embed)
    return {"indexed": indexed, **counts, **context.totals(_SQL["totals"])}


def _embed(job: Connection, model: Model, embedder: Embedder | None, cases: list[_Case]) -> Counts:
    """With no embedder, the vectors of text that has changed still go."""
    texts = {
        (case.chamado, case.cliente, order): led_by_title(case.titulo, chunk)
        for case in cases
        for order, chunk in enumerate(case.chunks(model.spec.form))
    }
    names = {"model": model.name, "dimensions": model.dimensions, "form": model.spec.form}
    names["ids"] = [case.chamado for case in cases]
    job.execute(_SQL["begin_batch"])
    hashes = ((*place, hash64(without_markers(text))) for place, text in texts.items())
    copy_rows(job, "trecho", "chamado cliente ordem resumo", hashes)
    # A chunk takes the vector that its text already has, wherever in the ticket that text stood.
    job.execute(_SQL["set_aside_moved"], names)
    job.execute(_SQL["restore_kept"], names)
    missing = job.all(tuple[int, str | None, int, int], _SQL["chunks_without_vector"], names)
    if not missing or not embedder:
        return {}
    vectors = embedder.embed([Passage(texts[chunk[:3]], chunk[0]) for chunk in missing], Purpose.INDEX)
    made = [(chunk, vector) for chunk, vector in zip(missing, vectors, strict=True) if vector is not None]
    with job.cursor().copy(_SQL["copy_vectors"]) as copy:
        copy.set_types(_VECTOR_TYPES)
        for chunk, vector in made:
            copy.write_row((*chunk, model.name, model.dimensions, model.spec.form, HalfVector(vector)))
    return {"chunks_embedded": len(made), "chunks_blocked": len(missing) - len(made)}


STEP = Step(
    "vetor/trecho",
    "A vector for each chunk of up to 1,000 characters, and a pretrained one for each ticket. Unchanged text is "
    "never embedded again.",
    inputs=("pronto/fio", "vetor/modelo"),
    run=embed_range,
    by_range=True,
    stages=(Stage.PUBLISHED, Stage.EMBEDDED),
)
