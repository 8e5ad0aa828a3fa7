"""`kb eval`: what is shown, and rankings, models, dimensions and chunk forms compared on the same questions."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.protocol import unit_rows
from kb_assets.models.spec import API
from kb_assets.search.query import Embedding, Query, Scored
from kb_assets.search.question import Question
from kb_assets.search.ranker import Ranker
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.searcher import ranker_of
from kb_assets.search.training import metrics, no_answer, showing
from kb_assets.search.training.answer_key import Pair, ask_all
from kb_assets.search.training.keys import Key, key_of_history
from kb_assets.search.training.remembering import remembering

_SQL = queries("evaluation")
_DEPTH = 50
_COMPLAINTS = 100
_CUT_DIMENSIONS = (256, 512, 1024, 1536)
_CUTOFF_KEEPS = 0.95

Report = dict[str, Any]
Ranks = dict[str, list[metrics.Rank]]


class Result(NamedTuple):
    """How search did on one question. One that has no answer is not ranked."""

    ranks: dict[str, metrics.Rank]
    milliseconds: dict[str, float]
    shown: showing.Outcome


def evaluate(database: Database, questions: int, own: Key | None = None) -> Report:
    """Measure on the desk's `own` questions, or else on the latest `questions` of the history's best key."""
    models, ranker = stored_models(database)
    key = own or key_of_history(database, questions, ranker.trained_until)
    complaints = no_answer.complaints(database, _COMPLAINTS)
    report, results = measure(database, key, time_all=True)
    report["shown"] |= showing.without_a_key(database, complaints)
    pairs = [pair for pair in key.pairs if pair.answers]
    ranks = [result.ranks[DEFAULT_RANKING] for result in results if result.ranks]
    lines = zip(key.lines, results, strict=False)  # Only a file has lines.
    return {
        **report,
        "missed_lines": [line for line, result in lines if not result.shown.is_right],
        "skipped_lines": key.skipped_lines,
        "trained_on": ranker.trained_on,
        "models": _compare_models(database, pairs, models) if pairs else {},
        "hnsw_recall@10": _hnsw_recall(database, pairs or complaints),
        "descriptions": _compare_descriptions(database, pairs, ranks),
        "confidence": [band.model_dump() for band in ranker.calibration.bands],
        "citation_ages": _citation_ages(database),
    }


def stored_models(database: Database) -> tuple[list[Model], Ranker]:
    """Give the models, the active ones first, and their ranker."""
    with database.connect(Role.READER) as reader:
        rows = reader.all(ModelRow, _SQL["stored_models"])
    return [Model.of(row) for row in rows], ranker_of([row for row in rows if row.ativo])


def measure(database: Database, key: Key, time_all: bool = False) -> tuple[Report, list[Result]]:
    """Report what is ranked and what is shown. Without `time_all`, the rankings share their statements'
    results, which is quicker, and so only the first is timed."""

    def ask(pair: Pair, query: Query) -> Result:
        ranks: dict[str, metrics.Rank] = {}
        shared, milliseconds = remembering(query), {}
        for name, ranking in RANKINGS.items() if pair.answers else ():
            is_timed = time_all or name == DEFAULT_RANKING
            started = time.perf_counter()
            # A fresh copy has nothing cached by an earlier ranking.
            scored = ranking(replace(query) if is_timed and ranks else shared, _DEPTH)
            if is_timed:
                milliseconds[name] = 1000 * (time.perf_counter() - started)
            ranks[name] = _rank(pair, scored)
        return Result(ranks, milliseconds, showing.outcome(pair, shared, database.settings))

    results = ask_all(database, key.pairs, ask, side_by_side=False)  # Threads would skew the times.
    ranked = [result for result in results if result.ranks]
    table = metrics.compare({name: [each.ranks[name] for each in ranked] for name in RANKINGS if ranked})
    for name in ranked[0].milliseconds if ranked else ():
        times = np.quantile([each.milliseconds[name] for each in ranked], [0.5, 0.95])
        table[name]["p50_ms"], table[name]["p95_ms"] = times.round(1).tolist()
    shown = showing.with_a_key([result.shown for result in results])
    return {"key": key.name, "questions": len(ranked), "shown": shown, "rankings": table}, results


def _rank(pair: Pair, scored: Scored) -> metrics.Rank:
    return next((place for place, (ticket, _) in enumerate(scored, 1) if ticket in pair.answers), None)


def _compare_models(database: Database, pairs: Sequence[Pair], models: Sequence[Model]) -> Report:
    """Compare models by exact vector search alone, so that neither an index nor the words hide a difference."""

    def each_length(model: Model, pair: Pair, query: Query) -> dict[str, metrics.Rank]:
        ranks = {f"{model.spec} ({model.name})": _rank(pair, query.by_vectors(_DEPTH, exact=True))}
        # Such models put what matters first, so one stored vector stands for every shorter one.
        for length in (n for n in _CUT_DIMENSIONS if model.spec.kind == API and n < model.dimensions):
            cut = replace(
                query, embeddings=[Embedding(model, unit_rows(e.vector[:length])) for e in query.embeddings]
            )
            ranks[f"{model.spec} cut to {length}"] = _rank(pair, cut.by_vectors(_DEPTH, exact=True))
        return ranks

    ranks: Ranks = {}
    for model in models:
        results = ask_all(database, pairs, partial(each_length, model), [model.name])
        ranks |= {name: [result[name] for result in results] for name in results[0]}
    return metrics.compare(ranks)


def _hnsw_recall(database: Database, pairs: Sequence[Pair]) -> float | None:
    def recalls(pair: Pair, query: Query) -> list[float]:
        # The filters are dropped, since a small filtered set is searched exactly and would score 1 for free.
        everywhere, shares = replace(query, question=Question()), []
        for each in query.embeddings:
            if exact := dict(everywhere.by_vectors(10, exact=True, by=each)):
                found = everywhere.by_vectors(_DEPTH, by=each)[:10]
                shares.append(sum(score >= min(exact.values()) for _, score in found) / len(exact))
        return shares

    shares = [share for each in ask_all(database, pairs, recalls) for share in each]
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


def _citation_ages(database: Database) -> Report | None:
    with database.connect(Role.AUDITOR) as auditor:
        citations, latest, ages = auditor.one(tuple[int, datetime, list[int]], _SQL["citation_ages"])
    if not citations:
        return None
    days = dict(zip((0.5, 0.9, 0.95, 0.99), ages, strict=True))
    return {
        "citations": citations,
        "days": {f"p{round(100 * share)}": age for share, age in days.items()},
        "suggested_cutoff": (latest - timedelta(days=days[_CUTOFF_KEEPS])).date(),
    }
