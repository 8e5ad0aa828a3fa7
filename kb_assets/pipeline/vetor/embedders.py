"""`vetor/modelo`: the embedders that the operator wants, and a model made for each beside the live one."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, ModelRow, has_moved, model_name, probe
from kb_assets.models.history import DIMENSIONS
from kb_assets.models.history_fit import fit
from kb_assets.models.spec import API, HISTORY, WHOLE, Spec, chunk_characters
from kb_assets.outbound import spending
from kb_assets.outbound.gate import open_gate
from kb_assets.pipeline.executions import must_start_over, served_tickets
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext
from kb_assets.search.chunks import pieces
from kb_assets.settings import Settings

_SQL = queries("embedders")
_MODELS = queries("models")
_CONTROL = queries("control")
# These bound the fit's time and memory, whatever the size of the history.
_TRAINING_TICKETS = 30_000
_TRAINING_PARTS = 24
_PART_CHARACTERS = 300


class _Wanted(NamedTuple):
    especificacao: str
    modelo: str | None
    escolhido: bool
    guardado: bool


def chosen_spec(job: Connection) -> Spec:
    return Spec.parse(job.all(_Wanted, _SQL["wanted"])[0].especificacao)


def model_of(job: Connection, spec: Spec) -> Model | None:
    row = job.first(ModelRow, _SQL["model_of"], {"spec": str(spec)})
    return row and Model.of(row)


def want(database: Database, spec: Spec, chosen: bool) -> None:
    """Record an embedder to search with, or to keep beside that one. The next load builds it."""
    with database.connect(Role.JOB) as job:
        known = job.first(_Wanted, _SQL["wanted_one"], {"spec": str(spec)})
        built = model_of(job, spec)
        moved = built and has_moved(built, database.settings)
        if spec.kind != HISTORY and (moved or not built):
            with open_gate(database) as gate:
                probe(spec, database.settings, gate)
            spending.check_cap(job, database.settings, estimate(job, database.settings, spec)["dollars"])
        if known and not moved and (known.escolhido if chosen else known.guardado):
            return
        with holding(job, Lock.BASE), job.transaction():
            if chosen:
                job.execute(_SQL["unchoose"])
            job.execute(_SQL["want"], {"spec": str(spec), "chosen": chosen})
            if moved:
                job.execute(_SQL["assign_model"], {"spec": str(spec), "name": None})
            job.execute(_SQL["forget_unwanted"])
            job.execute(_CONTROL["index_is_stale"])


def drop(database: Database, spec: Spec) -> None:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        known = job.first(_Wanted, _SQL["wanted_one"], {"spec": str(spec)})
        if not known or known.escolhido:
            raise KbError("not_droppable", "That embedder is in use or is not stored. See `kb models`.")
        job.execute(_SQL["unkeep"], {"spec": str(spec)})
        job.execute(_SQL["forget_unwanted"])
        job.execute(_SQL["drop_unwanted_models"])


def estimate(connection: Connection, settings: Settings, spec: Spec) -> dict[str, Any]:
    """What embedding the published tickets that lack this embedder's vectors would send and cost."""
    form = {"spec": str(spec), "size": chunk_characters(spec.form), "whole": spec.form == WHOLE}
    chunks, characters = connection.one(tuple[int, int], _SQL["text_to_embed"], form)
    tokens = round(characters / spending.CHARACTERS_A_TOKEN)
    cost = spending.dollars(tokens, settings) if spec.kind == API else 0.0
    return {"embedder": str(spec), "chunks": chunks, "tokens": tokens, "dollars": cost}


def paid_estimates(job: Connection, settings: Settings) -> list[dict[str, Any]]:
    specs = (Spec.parse(row.especificacao) for row in job.all(_Wanted, _SQL["wanted"]))
    return [estimate(job, settings, spec) for spec in specs if spec.kind == API]


def describe(database: Database) -> dict[str, Any]:
    with database.connect(Role.JOB) as job:
        listed = {
            "models": _SQL["listing"],
            "spending": _MODELS["spending"],
            "transfers": _MODELS["transfers"],
        }
        return {name: job.all(dict, statement) for name, statement in listed.items()}


def make_models(context: StepContext, refit: bool = False) -> Counts:
    """Give each wanted embedder a model. `vetor/indice` switches to the chosen one once its vectors exist."""
    job, settings = context.job, context.database.settings
    # New rules alone do not call for a new embedder.
    start_over = refit or must_start_over(job, STEP.name)
    history = cache(lambda: fit(_training_parts(job)))
    made = 0
    with job.transaction(), open_gate(context.database) as gate:
        for wanted in job.all(_Wanted, _SQL["wanted"]):
            spec = Spec.parse(wanted.especificacao)
            if wanted.modelo and (spec.kind == API or not start_over):
                continue
            if spec.kind == HISTORY:
                model = Model(model_name(spec, history().digest), spec, None, DIMENSIONS)
            else:
                model = probe(spec, settings, gate)
            names = {
                "name": model.name,
                "spec": str(spec),
                "destination": model.destination,
                "form": spec.form,
            }
            if job.execute(_SQL["add_model"], {**names, "dimensions": model.dimensions}).rowcount:
                made += 1
            if spec.kind == HISTORY:
                # The weights are saved even under a known name, since an erasure may have taken terms from them.
                job.execute(_SQL["delete_weights"], names)
                history().save(job, model.name)
            job.execute(_SQL["assign_model"], names)
        job.execute(_SQL["drop_unwanted_models"])
        if made:
            job.execute(_CONTROL["rewind_all"], {"stage": Stage.PUBLISHED.value})
        job.execute(_CONTROL["index_is_stale"])
        tickets = served_tickets(job)
        job.execute(
            _CONTROL["mark_done" if start_over else "mark_kept"], {**context.scope, "tickets": tickets}
        )
        expected = paid_estimates(job, settings)
        # A cost over the cap is refused now, before any text leaves, rather than halfway through.
        spending.check_cap(job, settings, sum(each["dollars"] for each in expected))
    return {
        "models_made": made,
        "tickets": tickets,
        "api_tokens_expected": sum(e["tokens"] for e in expected),
    }


def _training_parts(job: Connection) -> Iterator[list[str]]:
    limits = {"tickets": _TRAINING_TICKETS, "characters": _TRAINING_PARTS * _PART_CHARACTERS}
    for title, text in job.stream(tuple[str, str], _SQL["training_sample"], limits):
        yield [title, *islice(pieces(text, _PART_CHARACTERS), _TRAINING_PARTS)]


def _is_due(job: Connection, rules: int) -> bool:
    return bool(served_tickets(job)) and (
        job.one(bool, _CONTROL["lacks_model"]) or must_start_over(job, STEP.name, rules)
    )


STEP: Step = Step(
    "vetor/modelo",
    "A model for each wanted embedder. The history model is fitted again when the history has grown by a "
    "tenth, or with `refit: true`.",
    inputs=("pronto/fio",),
    run=make_models,
    is_due=_is_due,
)
