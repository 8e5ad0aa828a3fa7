"""What each feature of the `learned` ranking is worth, on the answer key of the base in KB_HOME.

    python benchmarks/ranker_features.py

The key is cut into four periods; each is scored by a fit on the other three, starting from zero weights.
"""

from dataclasses import replace

import numpy as np

from kb_assets.db.database import Database
from kb_assets.search.ranker import BUILT_IN_WEIGHTS, Ranker
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import Pair, read_pairs
from kb_assets.search.training.examples import Example, examples
from kb_assets.search.training.ranker_fit import MOST_QUESTIONS, fit_weights, split
from kb_assets.settings import read_settings

PERIODS = 4


def cross_validate(key: list[Example], names: list[str]) -> tuple[list[metrics.Rank], float]:
    """The ranks, and the mean of -log(softmax share of the right tickets), which moves less by chance."""
    ranks, losses = [], []
    for period in range(PERIODS):
        start, end = len(key) * period // PERIODS, len(key) * (period + 1) // PERIODS
        ranker = Ranker(weights=fit_weights(key[:start] + key[end:], dict.fromkeys(names, 0.0)))
        for example in key[start:end]:
            ranks.append(example.rank(ranker))
            if example.right.any():
                scores = ranker.rate(example.features).scores
                losses.append(np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[example.right]))
    return ranks, float(np.mean(losses))


def as_typed(pair: Pair) -> Pair:
    """The same question as a person types it at a prompt: one short line, and no title."""
    return replace(pair, question=pair.question.model_copy(update={"title": "", "text": pair.question.title}))


def report(key: list[Example], typed: list[Example]) -> None:
    names = list(BUILT_IN_WEIGHTS)
    weights = fit_weights(split(key)[0] + split(typed)[0], dict.fromkeys(names, 0.0))
    print(
        f"{len(key)} questions; a right ticket is a candidate in {np.mean([e.right.any() for e in key]):.3f}"
    )
    print(f"{'left out':<22} loss   hit@5  mrr    weight (earlier three quarters, asked whole and as typed)")
    for left_out in ["nothing", *names]:
        ranks, loss = cross_validate(key, [name for name in names if name != left_out])
        scores = metrics.summary(ranks)
        print(
            f"{left_out:<22} {loss:.3f}  {scores['hit@5']:.3f}  {scores['mrr']:.3f}  {weights.get(left_out, '')}"
        )
    print("built-in weights:", metrics.summary([example.rank(Ranker()) for example in key]))


if __name__ == "__main__":
    database = Database(read_settings())
    pairs = read_pairs(database, MOST_QUESTIONS)
    report(examples(database, pairs), examples(database, [as_typed(pair) for pair in pairs]))
