"""The last step of a load: links and tiers by join, term statistics, the HNSW index and the model switch."""

from typing import Any

from psycopg import sql

from kb_assets.cleaning.tiers import CITED_LATER, tier
from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers.planner import is_due
from kb_assets.layers.steps import Counts, Step
from kb_assets.layers.work import Work

_SQL = queries("index")
_VECTORS = queries("vectors")
_CONTROL = queries("control")


def build_index(work: Work, refit: bool = False) -> Counts:
    job = work.job
    recount = refit or is_due(job, Step.INDEX, work.task.rules)
    with job.transaction():
        _retier(job)
        job.execute(_SQL["refresh_links"])
    if recount:
        with job.transaction():
            job.execute(_SQL["count_stems"])
            tickets = one(job, _VECTORS["published"]).tickets
            job.execute(_CONTROL["mark_done"], {**work.scope, "tickets": tickets})
    successor = one(job, _SQL["complete_successor"])
    if successor:
        _build_hnsw(job, successor)
        with job.transaction():
            job.execute(_SQL["drop_active_model"])
            job.execute(_SQL["activate"], {"model": successor.nome})
    _drop_unused_indexes(job)
    if recount or successor:
        job.execute(_SQL["vacuum"])
    job.execute(_CONTROL["index_is_current"])
    return {"index_built": int(bool(successor)), **work.totals(_SQL["totals"])}


def _retier(job: Connection) -> None:
    """Being cited is a fact about another ticket, so it comes by join and re-cleans nothing."""
    changes = []
    for ticket in job.execute(_SQL["citedness_changed"], {"signal": CITED_LATER}).fetchall():
        signals = [signal for signal in ticket.sinais if signal != CITED_LATER] + [CITED_LATER] * ticket.cited
        changes.append({"id": ticket.id, "signals": signals, "tier": tier(signals)})
    job.cursor().executemany(_SQL["save_tier"], changes)


def _index_name(model: str) -> str:
    return f"vetor_hnsw_{model}"


def _build_hnsw(job: Connection, model: Any) -> None:
    """Built once, after the vectors: adding them one by one to a live graph is many times slower."""
    statement = sql.SQL(_SQL["build_hnsw"]).format(
        index=sql.Identifier(_index_name(model.nome)),
        model=model.nome,
        dimensions=model.dimensoes,
        form=model.forma,
    )
    with job.transaction():
        job.execute(statement)


def _drop_unused_indexes(job: Connection) -> None:
    used = {_index_name(model.nome) for model in job.execute(_VECTORS["models"])}
    for index in job.execute(_SQL["hnsw_indexes"]).fetchall():
        if index.name not in used:
            job.execute(sql.SQL(_SQL["drop_index"]).format(sql.Identifier("pronto", index.name)))
