"""The retrieval check: the rankings on the latest held-out questions, against how they did at the last pass."""

from typing import Any

from kb_assets.db.queries import copy_rows, one, queries
from kb_assets.layers.work import Work
from kb_assets.quality import metrics
from kb_assets.quality.answer_key import read_pairs
from kb_assets.quality.evaluation import compare_rankings, stored_models
from kb_assets.search.rankings import DEFAULT_RANKING

_SQL = queries("evaluation")
_QUESTIONS = 100
_ENOUGH_QUESTIONS = 20
_SURELY_FINDABLE = 0.2


def check_retrieval(work: Work, reuse_recent: bool = False) -> dict[str, Any]:
    """`regressed` when it finds nothing where a plainer ranking does, or is surely worse on the same questions."""
    if reuse_recent and (recent := one(work.job, _SQL["recent_pass"], work.scope)):
        return {**recent.contagens, "reused": 1}
    pairs = read_pairs(work.database, _QUESTIONS, after=stored_models(work.database)[1].trained_until)
    if not pairs:
        return {"questions": 0, "regressed": 0, "rankings": {}}
    table, ranks = compare_rankings(work.database, pairs)
    now = {pair.ticket: rank for pair, rank in zip(pairs, ranks[DEFAULT_RANKING], strict=True)}
    before = {
        row.pergunta: row.posicao for row in work.job.execute(_SQL["last_ranks"]) if row.pergunta in now
    }
    # Where no ranking finds anything, it is the citations that say nothing about the text.
    is_findable = max(scores["hit@50"] for scores in table.values()) >= _SURELY_FINDABLE
    regressed = len(now) >= _ENOUGH_QUESTIONS and is_findable and not any(now.values())
    if len(before) >= _ENOUGH_QUESTIONS:
        again = [now[ticket] for ticket in before]
        _, at_best = metrics.paired_interval(
            metrics.reciprocal(again), metrics.reciprocal(list(before.values()))
        )
        regressed |= at_best < 0
    if not regressed:
        with work.job.transaction():
            work.job.execute(_SQL["forget_ranks"])
            copy_rows(work.job, "controle.avaliacao", "pergunta posicao", now.items())
    return {"questions": len(pairs), "regressed": int(regressed), "rankings": table}
