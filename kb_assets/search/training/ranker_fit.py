"""Fits the ranker on the earlier questions of the answer key, and judges it on the later ones."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.search.decision import BUILT_IN, Weights
from kb_assets.search.ranker import Column, Ranker, weighted_sum
from kb_assets.search.searcher import ranker_of
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import read_pairs
from kb_assets.search.training.calibration import label_free, refine
from kb_assets.search.training.examples import Example, examples, from_verdicts
from kb_assets.settings import Language

_SQL = queries("search")
MOST_QUESTIONS = 1000
_FEWEST_QUESTIONS = 40
_HELD_OUT_SHARE = 0.25
# It weighs as a few dozen questions: a small key moves the built-in weights a little, a large one freely.
_PULL_TO_BUILT_IN = 20.0
# Every other feature is a sign of a match, which must never lower a score. A citation says nothing of
# whether the cited ticket's solution is worth reading, so that weight is kept from vanishing.
# Without bounds, correlated features cancel in ways that do not carry to other desks.
_LEAST_WEIGHTS = {"age": None, "length": None, "usable_solution": 0.4}


def fit_ranker(
    database: Database, job: Connection, language: Language, models: list[Model]
) -> tuple[Ranker, dict[str, int]]:
    active = job.all(ModelRow, _SQL["models"], {"models": None})
    # Weights that were fitted for other embedders are no guide to these.
    is_same = {Model.of(row).spec for row in active} == {model.spec for model in models}
    old, names = ranker_of(active if is_same else []), [model.name for model in models]
    pairs = read_pairs(database, MOST_QUESTIONS)
    has_key = len(pairs) >= _FEWEST_QUESTIONS
    # A key too small to teach is still the judge of what the verdicts teach.
    earlier, later = split(examples(database, pairs, names), old.trained_until) if has_key else ([], [])
    held_out = {pair.ticket for pair in pairs[len(earlier) :]}
    verdicts, for_decision = from_verdicts(database, job, names, held_out)
    if not has_key:
        old = old if verdicts and not old.trained_on else Ranker()
        later = examples(database, pairs, names) if verdicts else []
    ranker, replaced = choose(old, earlier, later, verdicts)
    ranker.calibration = label_free(database, language, models, ranker)
    ranker.calibration = refine(ranker, earlier, later, for_decision)
    counts = {"key_questions": len(pairs), "held_out": len(later), "verdict_questions": len(verdicts)}
    return ranker, {**counts, "ranker_replaced": int(replaced)}


def split(
    every: Sequence[Example], seen_until: datetime | None = None
) -> tuple[list[Example], list[Example]]:
    """Hold out the latest quarter of the questions, less those that the old ranker was trained on."""
    last_trained = every[int(len(every) * (1 - _HELD_OUT_SHARE)) - 1].asked_at
    last_trained = max(last_trained, seen_until or last_trained)
    return [e for e in every if e.asked_at <= last_trained], [e for e in every if e.asked_at > last_trained]


def choose(
    old: Ranker, earlier: Sequence[Example], later: Sequence[Example], verdicts: Sequence[Example] = ()
) -> tuple[Ranker, bool]:
    """Give a new fit and True if it is no worse than `old` on the held-out questions, or else `old` and False."""
    taught = [*earlier, *verdicts]
    if (earlier and not later) or not any(example.right.any() for example in taught):
        return old, False
    until = earlier[-1].asked_at if earlier else None
    prior = BUILT_IN.given(any("cosine" in example.features for example in taught)).ranking
    new = Ranker(weights=fit_weights(taught, prior), trained_on=len(earlier), trained_until=until)
    mrr_new, mrr_old = (sum(metrics.reciprocal([e.rank(ranker) for e in later])) for ranker in (new, old))
    return (new, True) if mrr_new >= mrr_old else (old, False)


def fit_weights(taught: Sequence[Example], prior: Weights, pull: float = _PULL_TO_BUILT_IN) -> Weights:
    """Maximises the softmax share of the right tickets among each question's candidates."""
    from scipy.optimize import minimize

    usable = [example for example in taught if example.right.any()]
    features = {name: np.concatenate([example.features[name] for example in usable]) for name in prior}
    matrix = np.column_stack(list(features.values()))
    right = np.concatenate([example.right for example in usable])
    sizes = [len(example.right) for example in usable]
    starts, question = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(usable)), sizes)
    spread = np.where(matrix.std(axis=0) > 1e-9, matrix.std(axis=0), 1)
    matrix /= spread  # The optimiser works in standard units, so that the pull is the same on every feature.
    start = np.array(list(prior.values())) * spread

    def loss(weights: Column) -> tuple[float, Column]:
        scores = weighted_sum(dict(zip(prior, weights / spread, strict=True)), features)
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[question], -500))
        everyone, the_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        away = weights - start
        gradient = matrix.T @ (odds / everyone[question] - odds * right / the_right[question])
        return np.log(everyone / the_right).sum() + pull / 2 * away @ away, gradient + pull * away

    bounds = [(_LEAST_WEIGHTS.get(name, 0), None) for name in prior]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x / spread
    return dict(zip(prior, fitted.round(4).tolist(), strict=True))
