"""Weighs the evidence for a guess (a name, a password, a birth date) with a small fitted network.

`python -m benchmarks.judges` fits the weights. They are integers, so a verdict is the same on every machine.
"""

import json
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

# These are facts about one candidate, such as "flat upper". The judge ignores unknown ones.
Evidence = list[str]


def judge_of(stored: dict[str, Any]) -> Callable[[Iterable[str]], float]:
    import numpy as np

    rows = {fact: row for row, fact in enumerate(stored["facts"], start=1)}
    weights, output = np.array([stored["bias"], *stored["facts"].values()]), np.array(stored["output"])

    def weigh(evidence: Iterable[str]) -> float:
        hidden = weights.take([0, *filter(None, set(map(rows.get, evidence)))], axis=0).sum(axis=0)
        return float(int((hidden * (hidden > 0)).dot(output)) / stored["scale"] + stored["shift"])

    return weigh


@cache
def _fitted(judge: str) -> Callable[[Iterable[str]], float]:
    file = files("kb_assets.cleaning.lang") / "data" / f"judge-{judge}.json"
    return judge_of(json.loads(file.read_bytes()))


def odds(judge: str, evidence: Iterable[str]) -> float:
    """Give the log odds that a guess is right, shifted so that anything above zero is to be masked."""
    return _fitted(judge)(evidence)
