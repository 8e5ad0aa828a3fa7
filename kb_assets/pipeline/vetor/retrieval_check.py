"""The retrieval check: the rankings on the latest held-out questions, against how they did at the last pass."""

from kb_assets.db.queries import copy_rows, queries
from kb_assets.pipeline.step import Check, Counts, StepContext
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import read_pairs
from kb_assets.search.training.evaluation import compare_rankings, stored_models

_SQL = queries("evaluation")
_QUESTIONS = 100
_ENOUGH_QUESTIONS = 20
_SURELY_FINDABLE = 0.2
_REGRESSED = "The retrieval check failed: search finds fewer cited tickets than before. See `kb eval`."


def check_retrieval(context: StepContext) -> Counts:
    """Search has `regressed` if it finds nothing where a plainer ranking does, or is surely worse than before."""
    # On a busy desk the sensor comes here every few minutes, and the check would keep a core busy.
    if context.by_sensor and (recent := context.job.first(Counts, _SQL["recent_pass"], context.scope)):
        return {**recent["contagens"], "reused": 1}
    pairs = read_pairs(context.database, _QUESTIONS, after=stored_models(context.database)[1].trained_until)
    if not pairs:
        return {"questions": 0, "regressed": 0, "rankings": {}}
    table, ranks = compare_rankings(context.database, pairs)
    now = {pair.ticket: rank for pair, rank in zip(pairs, ranks[DEFAULT_RANKING], strict=True)}
    last = context.job.all(tuple[int, int | None], _SQL["last_ranks"])
    before = {ticket: rank for ticket, rank in last if ticket in now}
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
        with context.job.transaction():
            context.job.execute(_SQL["forget_ranks"])
            copy_rows(context.job, "controle.avaliacao", "pergunta posicao", now.items())
    return {"questions": len(pairs), "regressed": int(regressed), "rankings": table}


CHECK = Check(
    "retrieval_benchmark",
    "Asks the latest tickets that cite an earlier one, and fails when search is surely worse than before.",
    run=check_retrieval,
    advice=lambda counts: _REGRESSED if counts["regressed"] else None,
    recorded_as="vetor/avaliacao",
)
