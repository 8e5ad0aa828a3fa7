"""`vetor/indice`: links and tiers by join, the HNSW index, the ranker, and the switch to a new model."""

from datetime import timedelta

from psycopg.types.json import Jsonb

from kb_assets.cleaning.threads.tiers import CITED_LATER, tier
from kb_assets.db import hnsw
from kb_assets.db.base import read_base
from kb_assets.db.queries import Connection, queries
from kb_assets.encoder.files import fetch_model
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.spec import PRETRAINED
from kb_assets.pipeline import executions
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.pipeline.vetor import retrieval_check
from kb_assets.pipeline.vetor.embedders import unless_unfetchable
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
    fitted: Counts = {}
    starts_over = (
        refit
        or executions.must_start_over(job, STEP.name, context.task.rules)
        or (chosen and set(chosen) != set(active))
    )
    if starts_over:
        job.execute(_SQL["vacuum"])
    hnsw.maintain(
        job, [hnsw.Vectors(each.name, each.dimensions, each.spec.form) for each in chosen or active]
    )
    if starts_over:
        if chosen:
            ranker, fitted = fit_ranker(context.database, job, context.language, chosen)
            names = [model.name for model in chosen]
            with job.transaction():
                job.execute(_SQL["deactivate"])
                job.execute(
                    _SQL["activate"], {"models": names, "ranker": Jsonb(ranker.model_dump(mode="json"))}
                )
        executions.mark_done(context, executions.served_tickets(job))
    # The old index goes first, so that deleting the old vectors has no graph to repair.
    for index in job.all(str, _SQL["unused_indexes"]):
        hnsw.drop(job, index)
    job.execute(_EMBEDDERS["drop_unwanted_models"])
    # On a busy desk the sensor comes here every few minutes, so it leaves the last hour's suggestions alone.
    job.execute(_OPEN["suggest_again"], {"age": timedelta(hours=context.by_sensor)})
    job.execute(_CONTROL["index_is_current"])
    return {**fitted, **context.totals(_SQL["totals"])}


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
