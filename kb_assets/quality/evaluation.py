"""Scores rankings on the answer key, for `kb eval` and for the retrieval check."""

from collections.abc import Sequence
from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work
from kb_assets.quality import metrics
from kb_assets.quality.answer_key import Pair, read_pairs
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.searcher import open_searcher

_SQL = queries("evaluation")
_DEPTH = 50
_CHECK_QUESTIONS = 100
_ENOUGH_QUESTIONS = 20


def evaluate(database: Database, questions: int) -> dict[str, Any]:
    with database.connect(Role.AUDITOR) as auditor:
        pairs = read_pairs(auditor, questions)
    ranks = _ranks(database, pairs, list(RANKINGS)) if pairs else {}
    return {
        "questions": len(pairs),
        "rankings": {name: metrics.summary(found) for name, found in ranks.items()},
    }


def check_retrieval(work: Work) -> Counts:
    """Fails when search finds nothing that was cited, or is surely worse than at the last pass."""
    pairs = read_pairs(work.job, _CHECK_QUESTIONS)
    ranks = _ranks(work.database, pairs, [DEFAULT_RANKING])[DEFAULT_RANKING]
    now = {pair.ticket: rank for pair, rank in zip(pairs, ranks, strict=True)}
    before = {
        row.pergunta: row.posicao for row in work.job.execute(_SQL["last_ranks"]) if row.pergunta in now
    }
    blind = len(pairs) >= _ENOUGH_QUESTIONS and not any(ranks)
    worse = len(before) >= _ENOUGH_QUESTIONS and (
        metrics.paired_interval(
            metrics.reciprocal([now[ticket] for ticket in before]), metrics.reciprocal(list(before.values()))
        )[1]
        < 0
    )
    if not (blind or worse):
        with work.job.transaction():
            work.job.execute(_SQL["forget_ranks"])
            copy_rows(work.job, "controle.avaliacao", "pergunta posicao", now.items())
    found = {f"found_in_first_{k}": int(sum(metrics.hits(ranks, k))) for k in metrics.CUTS}
    return {"questions": len(pairs), **found, "regressed": int(blind or worse)}


def _ranks(database: Database, pairs: Sequence[Pair], names: Sequence[str]) -> dict[str, list[metrics.Rank]]:
    ranks: dict[str, list[metrics.Rank]] = {name: [] for name in names}
    with open_searcher(database) as searcher:
        for pair in pairs:
            with searcher.query(pair.question) as query:
                for name in names:
                    ranked = [ticket for ticket, _ in RANKINGS[name](query, _DEPTH)]
                    ranks[name].append(metrics.rank_of(ranked, pair.answers))
    return ranks
