"""`vetor/indice`: links and tiers by join, the HNSW index, the ranker, and the switch to a new model."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from psycopg.types.json import Jsonb

from kb_assets.cleaning.threads.tiers import CITED_LATER, tier
from kb_assets.db import hnsw
from kb_assets.db.base import loaded_base, read_base
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.encoder.files import fetch_model
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.spec import PRETRAINED
from kb_assets.pipeline import executions
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.pipeline.vetor import retrieval_check
from kb_assets.pipeline.vetor.embedders import unless_unfetchable
from kb_assets.search.ranker import Ranker
from kb_assets.search.training.calibration import label_free
from kb_assets.search.training.ranker_fit import fit_ranker

_SQL = queries("index")
_EMBEDDERS = queries("embedders")
_SEARCH = queries("search")
_OPEN = queries("open_tickets")
_CONTROL = queries("control")
_FEEDBACK = queries("feedback")
_VERDICTS_WORTH_A_FIT = 50


def build_index(context: StepContext, refit: bool = False) -> Counts:
    job = context.job
    with job.transaction():
        _retier(job)
        job.execute(_SQL["refresh_links"])
    if any(row.especificacao == PRETRAINED for row in job.all(ModelRow, _SQL["chosen_models"])):
        with unless_unfetchable(job):  # The fit and the check ask questions, which need its files.
            fetch_model(context.database.settings.pretrained_dir)
    chosen = [Model.of(row) for row in job.all(ModelRow, _SQL["chosen_models"])]
    active = [Model.of(row) for row in job.all(ModelRow, _SEARCH["models"], {"models": None})]
    is_outdated = executions.must_start_over(job, STEP.name, context.task.rules)
    starts_over = refit or (chosen and set(chosen) != set(active)) or (is_outdated and _has_changed_much(job))
    # A fit would be thrown away within minutes, so search starts on the built-in weights.
    is_stopgap = bool(chosen) and not active and job.one(bool, _EMBEDDERS["pretrained_is_coming"])
    graphs = [hnsw.Vectors(each.name, each.dimensions, each.spec.form) for each in chosen or active]
    if starts_over or is_outdated:
        job.execute(_SQL["vacuum_vectors"])
        with ThreadPoolExecutor(1) as beside:  # A graph takes minutes, and mostly one core.
            readied = beside.submit(_ready_search, context, chosen if is_stopgap else [])
            hnsw.maintain(job, graphs)
            readied.result()
    else:
        hnsw.maintain(job, graphs)
    fitted: Counts = {}
    if is_stopgap:
        # Having seen no ticket, the step stays due, and so fits even if the embedder never comes.
        executions.mark_done(context, 0)
    elif starts_over:
        if chosen:
            ranker, fitted = fit_ranker(context.database, job, context.language, chosen)
            _switch(job, chosen, ranker)
        executions.mark_done(context, executions.served_tickets(job))
    elif is_outdated:
        job.execute(_CONTROL["mark_kept"], context.scope)
    # The old index goes first, so that deleting the old vectors has no graph to repair.
    for index in job.all(str, _SQL["unused_indexes"]):
        hnsw.drop(job, index)
    job.execute(_EMBEDDERS["drop_unwanted_models"])
    # On a busy desk the sensor comes here every few minutes, so it leaves the last hour's suggestions alone.
    job.execute(_OPEN["suggest_again"], {"age": timedelta(hours=context.by_sensor)})
    job.execute(_CONTROL["index_is_current"])
    return {**fitted, **context.totals(_SQL["totals"])}


def _has_changed_much(job: Connection) -> bool:
    """New rules alone do not call for a new fit."""
    return executions.must_start_over(job, STEP.name) or job.one(
        bool, _SQL["many_texts_changed"], {"step": STEP.name}
    )


def _ready_search(context: StepContext, first_models: list[Model]) -> None:
    """Do what needs no graph. Until theirs is built, `first_models` are searched exactly."""
    with context.database.connect(Role.JOB) as job:
        job.execute(_SQL["vacuum_words"])
        if first_models:
            language = loaded_base(context.database, job).idioma
            calibration = label_free(context.database, language, first_models, Ranker())
            _switch(job, first_models, Ranker(calibration=calibration))


def _switch(job: Connection, models: list[Model], ranker: Ranker) -> None:
    with job.transaction():
        job.execute(_SQL["deactivate"])
        job.execute(
            _SQL["activate"],
            {"models": [model.name for model in models], "ranker": Jsonb(ranker.model_dump(mode="json"))},
        )


def _retier(job: Connection) -> None:
    """Update the tiers of cited tickets. Being cited is a fact about another ticket, so nothing is re-cleaned."""
    changes = []
    changed = job.all(tuple[int, list[str], bool], _SQL["citedness_changed"], {"signal": CITED_LATER})
    for ticket, before, is_cited in changed:
        signals = [signal for signal in before if signal != CITED_LATER] + [CITED_LATER] * is_cited
        changes.append({"id": ticket, "signals": signals, "tier": tier(signals)})
    job.cursor().executemany(_SQL["save_tier"], changes)


def refit_if_verdicts_teach(job: Connection) -> None:
    """Only the job can read agents' verdicts, so it notes their effect where the inspector sees it."""
    if job.one(int, _FEEDBACK["since_last_fit"], {"step": STEP.name}) >= _VERDICTS_WORTH_A_FIT:
        executions.start_over(job, STEP.name)


def _is_due(job: Connection, rules: int) -> bool:
    base, check = read_base(job), executions.latest_run(job, retrieval_check.CHECK.recorded_as)
    is_unchecked = bool(check and not check.succeeded)
    return (
        bool(base and base.indice_pendente)
        or is_unchecked
        or executions.must_start_over(job, STEP.name, rules)
    )


STEP: Step = Step(
    "vetor/indice",
    "Links and tiers by join, the HNSW index, the `learned` ranker and its decision to show, fitted on "
    "the history itself; then the switch to a new model. `refit: true` fits the ranker again.",
    inputs=("vetor/trecho",),
    run=build_index,
    is_due=_is_due,
    checks=(retrieval_check.CHECK,),
)
