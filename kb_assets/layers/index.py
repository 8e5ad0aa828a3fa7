"""The last step of a load: links and tiers by join, the HNSW index, the ranker, and the switch to a new model."""

from collections.abc import Callable
from datetime import timedelta

from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.cleaning.tiers import CITED_LATER, tier
from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers.planner import is_due
from kb_assets.layers.steps import Counts, Step
from kb_assets.layers.work import Work
from kb_assets.models.embedders import Model
from kb_assets.search.ranker import Ranker

_SQL = queries("index")
_EMBEDDERS = queries("embedders")
_OPEN = queries("open_tickets")
_CONTROL = queries("control")


def build_index(
    work: Work,
    fit_ranker: Callable[[Work, Model], tuple[Ranker, Counts]],
    refit: bool = False,
    reuse_recent: bool = False,
) -> Counts:
    """With `reuse_recent`, the stored suggestions of the last hour stay."""
    job = work.job
    with job.transaction():
        _retier(job)
        job.execute(_SQL["refresh_links"])
    chosen = one(job, _SQL["chosen_model"])
    fitted: Counts = {}
    if refit or is_due(job, Step.INDEX, work.task.rules) or (chosen and not chosen.ativo):
        job.execute(_SQL["vacuum"])
        if chosen:
            model = Model.of(chosen)
            _build_hnsw(job, model)
            ranker, fitted = fit_ranker(work, model)
            with job.transaction():
                job.execute(_SQL["deactivate"])
                job.execute(
                    _SQL["activate"], {"model": model.name, "ranker": Jsonb(ranker.model_dump(mode="json"))}
                )
        job.execute(_CONTROL["mark_done"], {**work.scope, "tickets": one(job, _CONTROL["published"]).tickets})
    # The old index goes first, so that deleting the old vectors has no graph to repair.
    for index in job.execute(_SQL["unused_indexes"]).fetchall():
        job.execute(sql.SQL(_SQL["drop_index"]).format(sql.Identifier("pronto", index.name)))
    job.execute(_EMBEDDERS["drop_unwanted_models"])
    job.execute(_OPEN["suggest_again"], {"age": timedelta(hours=reuse_recent)})
    job.execute(_CONTROL["index_is_current"])
    return {**fitted, **work.totals(_SQL["totals"])}


def _retier(job: Connection) -> None:
    """Being cited is a fact about another ticket, so it comes by join and re-cleans nothing."""
    changes = []
    for ticket in job.execute(_SQL["citedness_changed"], {"signal": CITED_LATER}).fetchall():
        signals = [signal for signal in ticket.sinais if signal != CITED_LATER] + [CITED_LATER] * ticket.cited
        changes.append({"id": ticket.id, "signals": signals, "tier": tier(signals)})
    job.cursor().executemany(_SQL["save_tier"], changes)


def _build_hnsw(job: Connection, model: Model) -> None:
    """Built once, after the vectors: adding them one by one to a live graph is many times slower."""
    index = sql.Identifier(f"vetor_hnsw_{model.name}")
    names = {"model": model.name, "dimensions": model.dimensions, "form": model.spec.form}
    with job.transaction():
        job.execute(_SQL["make_room_for_hnsw"])
        job.execute(sql.SQL(_SQL["build_hnsw"]).format(index=index, **names))
