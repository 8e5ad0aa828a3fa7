"""`kb eval`: rankings, models, dimensions and chunk forms, compared on the same held-out questions."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.protocol import unit_rows
from kb_assets.models.spec import API
from kb_assets.search.query import Query, Scored
from kb_assets.search.ranker import Ranker
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import Pair, ask_all, read_pairs

_SQL = queries("evaluation")
_DEPTH = 50
_CUT_DIMENSIONS = (256, 512, 1024, 1536)
_CUTOFF_KEEPS = 0.95

Report = dict[str, Any]
Ranks = dict[str, list[metrics.Rank]]


def evaluate(database: Database, questions: int) -> Report:
    models, ranker = stored_models(database)
    pairs = read_pairs(database, questions, after=ranker.trained_until)
    if not pairs:
        return {"questions": 0, "rankings": {}}
    rankings, ranks = compare_rankings(database, pairs)
    return {
        "questions": len(pairs),
        "trained_on": ranker.trained_on,
        "rankings": rankings,
        "models": _compare_models(database, pairs, models),
        "hnsw_recall@10": _hnsw_recall(database, pairs),
        "descriptions": _compare_descriptions(database, pairs, ranks[DEFAULT_RANKING]),
        "confidence": ranker.calibration and [band.model_dump() for band in ranker.calibration.bands],
        "citation_ages": _citation_ages(database),
    }


def stored_models(database: Database) -> tuple[list[Model], Ranker]:
    """Give the models, the active one first, and the active one's ranker."""
    with database.connect(Role.READER) as reader:
        rows = reader.all(ModelRow, _SQL["stored_models"])
    return [Model.of(row) for row in rows], Ranker(**(rows[0].ordenador if rows else None) or {})


def compare_rankings(database: Database, pairs: Sequence[Pair]) -> tuple[Report, Ranks]:
    def each_ranking(pair: Pair, query: Query) -> dict[str, tuple[metrics.Rank, float]]:
        results = {}
        for name, ranking in RANKINGS.items():
            started = time.perf_counter()
            scored = ranking(replace(query), _DEPTH)  # A fresh copy has nothing cached by an earlier ranking.
            results[name] = _rank(pair, scored), 1000 * (time.perf_counter() - started)
        return results

    results = ask_all(database, pairs, each_ranking, side_by_side=False)  # Threads would skew the times.
    ranks = {name: [result[name][0] for result in results] for name in RANKINGS}
    table = metrics.compare(ranks)
    for name, row in table.items():
        milliseconds = [result[name][1] for result in results]
        row["p50_ms"], row["p95_ms"] = np.quantile(milliseconds, [0.5, 0.95]).round(1).tolist()
    return table, ranks


def _rank(pair: Pair, scored: Scored) -> metrics.Rank:
    return next((place for place, (ticket, _) in enumerate(scored, 1) if ticket in pair.answers), None)


def _compare_models(database: Database, pairs: Sequence[Pair], models: Sequence[Model]) -> Report:
    """Compare models by exact vector search alone, so that neither an index nor the words hide a difference."""

    def each_length(pair: Pair, query: Query) -> dict[str, metrics.Rank]:
        model, vector = query.model, query.vector
        assert model
        ranks = {f"{model.spec} ({model.name})": _rank(pair, query.by_vectors(_DEPTH, exact=True))}
        # Such models put what matters first, so one stored vector stands for every shorter one.
        for length in (n for n in _CUT_DIMENSIONS if model.spec.kind == API and n < model.dimensions):
            cut = replace(query, vector=None if vector is None else unit_rows(vector[:length]))
            ranks[f"{model.spec} cut to {length}"] = _rank(pair, cut.by_vectors(_DEPTH, exact=True))
        return ranks

    ranks: Ranks = {}
    for model in models:
        results = ask_all(database, pairs, each_length, model.name)
        ranks |= {name: [result[name] for result in results] for name in results[0]}
    return metrics.compare(ranks)


def _hnsw_recall(database: Database, pairs: Sequence[Pair]) -> float | None:
    def recall(pair: Pair, query: Query) -> float | None:
        # The filter is dropped, since a small filtered set is searched exactly and would score 1 for free.
        everywhere = replace(query, question=query.question.model_copy(update={"before": None}))
        exact = dict(everywhere.by_vectors(10, exact=True))
        found = everywhere.by_vectors(_DEPTH)[:10]
        return sum(score >= min(exact.values()) for _, score in found) / len(exact) if exact else None

    shares = [share for share in ask_all(database, pairs, recall) if share is not None]
    return round(float(np.mean(shares)), 3) if shares else None


def _compare_descriptions(
    database: Database, pairs: Sequence[Pair], original: list[metrics.Rank]
) -> Report | None:
    """Compare asking with the customer's own words and with an agent's, where an agent rewrote them."""
    rewritten = [replace(pair, question=pair.official) for pair in pairs if pair.official]
    if not rewritten:
        return None
    ranking = RANKINGS[DEFAULT_RANKING]
    ranks = {
        "original": [rank for pair, rank in zip(pairs, original, strict=True) if pair.official],
        "official": ask_all(database, rewritten, lambda pair, query: _rank(pair, ranking(query, _DEPTH))),
    }
    return {"questions": len(rewritten), "scores": metrics.compare(ranks)}


def _citation_ages(database: Database) -> Report:
    with database.connect(Role.AUDITOR) as auditor:
        citations, latest, ages = auditor.one(tuple[int, datetime, list[int]], _SQL["citation_ages"])
    days = dict(zip((0.5, 0.9, 0.95, 0.99), ages, strict=True))
    return {
        "citations": citations,
        "days": {f"p{round(100 * share)}": age for share, age in days.items()},
        "suggested_cutoff": (latest - timedelta(days=days[_CUTOFF_KEEPS])).date(),
    }
