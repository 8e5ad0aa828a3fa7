"""`vetor/modelo`: the embedders that the operator wants, and a model made for each beside the live one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.encoder.files import is_fetched
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, ModelRow, has_moved, model_name, probe
from kb_assets.models.history import DIMENSIONS
from kb_assets.models.history_fit import fit
from kb_assets.models.spec import API, HISTORY, LOCAL, PRETRAINED, SUMMARY, WHOLE, Spec, chunk_characters
from kb_assets.outbound import spending
from kb_assets.outbound.gate import open_gate
from kb_assets.pipeline import sensitive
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


def _wanted(job: Connection) -> dict[Spec, _Wanted]:
    return {Spec.parse(row.especificacao): row for row in job.all(_Wanted, _SQL["wanted"])}


def chosen_spec(job: Connection) -> Spec:
    """Give the embedder as the operator chose it: `pretrained` stands for the history model too."""
    return [spec for spec, row in _wanted(job).items() if row.escolhido][-1]


@contextmanager
def unless_unfetchable(job: Connection) -> Iterator[None]:
    """Note that the pretrained model's files cannot be had, and go on: search works without it."""
    try:
        yield
    except KbError as error:
        job.execute(_SQL["fetch_failed"], {"message": error.message})


def fetch_warnings(connection: Connection) -> list[str]:
    return [
        "Search goes by words and the history model alone, and only rules flag sensitive content, "
        f"until a load gets the pretrained embedder. {message}"
        for message in connection.all(str, _SQL["fetch_failure"])
    ]


def fetch_again(job: Connection) -> None:
    job.execute(_SQL["fetch_again"], {"is_fetched": is_fetched()})


def model_of(job: Connection, spec: Spec) -> Model | None:
    row = job.first(ModelRow, _SQL["model_of"], {"spec": str(spec)})
    return row and Model.of(row)


def want(database: Database, spec: Spec, chosen: bool) -> None:
    """Record an embedder to search with, or to keep beside that one. The next load builds it."""
    with database.connect(Role.JOB) as job:
        known = _wanted(job).get(spec)
        built = model_of(job, spec)
        moved = built and has_moved(built, database.settings)
        if spec.kind in (LOCAL, API) and (moved or not built):
            with open_gate(database) as gate:
                probe(spec, database.settings, gate)
            spending.check_cap(job, database.settings, estimate(job, database.settings, spec)["dollars"])
        if known and not moved and (chosen_spec(job) == spec if chosen else known.guardado):
            return
        with holding(job, Lock.BASE), job.transaction():
            if chosen:
                job.execute(_SQL["unchoose"])
            for each in (HISTORY, spec) if chosen and spec.kind == PRETRAINED else (spec,):
                job.execute(_SQL["want"], {"spec": str(each), "chosen": chosen})
            if spec.kind == PRETRAINED and not known:
                job.execute(queries("sensitive")["owe_second_opinion"])
            if moved:
                job.execute(_SQL["assign_model"], {"spec": str(spec), "name": None})
            job.execute(_SQL["forget_unwanted"])
            job.execute(_CONTROL["index_is_stale"])


def drop(database: Database, spec: Spec) -> None:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        known = _wanted(job).get(spec)
        if not known or known.escolhido:
            raise KbError("not_droppable", "That embedder is in use or is not stored. See `kb models`.")
        job.execute(_SQL["unkeep"], {"spec": str(spec)})
        job.execute(_SQL["forget_unwanted"])
        job.execute(_SQL["drop_unwanted_models"])


def estimate(connection: Connection, settings: Settings, spec: Spec) -> dict[str, Any]:
    """What embedding the published tickets that lack this embedder's vectors would send and cost."""
    form = {"spec": str(spec), "size": chunk_characters(spec.form), "whole": spec.form in (WHOLE, SUMMARY)}
    chunks, characters = connection.one(tuple[int, int], _SQL["text_to_embed"], form)
    tokens = round(characters / spending.CHARACTERS_A_TOKEN)
    cost = spending.dollars(tokens, settings) if spec.kind == API else 0.0
    return {"embedder": str(spec), "chunks": chunks, "tokens": tokens, "dollars": cost}


def paid_estimates(job: Connection, settings: Settings) -> list[dict[str, Any]]:
    return [estimate(job, settings, spec) for spec in _wanted(job) if spec.kind == API]


def describe(database: Database) -> dict[str, Any]:
    with database.connect(Role.JOB) as job:
        listed = {
            "models": _SQL["listing"],
            "spending": _MODELS["spending"],
            "transfers": _MODELS["transfers"],
        }
        return {name: job.all(dict, statement) for name, statement in listed.items()}


def make_models(context: StepContext, refit: bool = False) -> Counts:
    """Give each wanted embedder a model. `vetor/indice` switches to the chosen ones once their vectors exist."""
    job, settings = context.job, context.database.settings
    # New rules alone do not call for a new embedder.
    start_over = refit or must_start_over(job, STEP.name)
    history = cache(lambda: fit(_training_parts(job)))
    made = 0
    with job.transaction(), open_gate(context.database) as gate:
        for spec, wanted in _wanted(job).items():
            if spec.kind == PRETRAINED:
                if job.one(bool, _SQL["pretrained_is_due"]):
                    with unless_unfetchable(job):
                        sensitive.catch_up(job, settings)
                        _add(job, probe(spec, settings, gate))
                        made += 1  # Even a known one lacks the tickets that came while it could not be had.
            elif wanted.modelo and (spec.kind == API or not start_over):
                continue
            elif spec.kind == HISTORY:
                model = Model(model_name(spec, history().digest), spec, None, DIMENSIONS)
                made += _add(job, model)
                # The weights are saved even under a known name, since an erasure may have taken terms from them.
                job.execute(_SQL["delete_weights"], {"name": model.name})
                history().save(job, model.name)
            else:
                made += _add(job, probe(spec, settings, gate))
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


def _add(job: Connection, model: Model) -> int:
    """Make this model its embedder's, and give 1 if it is new."""
    names = {"name": model.name, "spec": str(model.spec), "form": model.spec.form}
    job.execute(_SQL["assign_model"], names)
    sizes = {"destination": model.destination, "dimensions": model.dimensions}
    return job.execute(_SQL["add_model"], names | sizes).rowcount


def _training_parts(job: Connection) -> Iterator[list[str]]:
    limits = {"tickets": _TRAINING_TICKETS, "characters": _TRAINING_PARTS * _PART_CHARACTERS}
    for title, text in job.stream(tuple[str, str], _SQL["training_sample"], limits):
        yield [title, *islice(pieces(text, _PART_CHARACTERS), _TRAINING_PARTS)]


def _is_due(job: Connection, rules: int) -> bool:
    return bool(served_tickets(job)) and (
        job.one(bool, _SQL["lacks_model"])
        or job.one(bool, _SQL["pretrained_is_due"])
        or must_start_over(job, STEP.name, rules)
    )


STEP: Step = Step(
    "vetor/modelo",
    "A model for each wanted embedder. The history model is fitted again when the history has grown by a "
    "tenth, or with `refit: true`. The pretrained one is fetched once search works without it.",
    inputs=("pronto/fio",),
    run=make_models,
    is_due=_is_due,
)
