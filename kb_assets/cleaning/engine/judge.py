"""Weighs the evidence for a guess (a name, a password, a birth date) with a small fitted network.

`python -m benchmarks.judges` fits the weights. They are integers, so a verdict is the same on every machine.
"""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

# These are facts about one candidate, such as "flat upper". The judge ignores unknown ones.
Evidence = list[str]


@cache
def _fitted(judge: str) -> tuple[dict[str, int], Any, Any, dict[str, Any]]:
    import numpy as np

    stored = json.loads((files("kb_assets.cleaning.lang") / "data" / f"judge-{judge}.json").read_bytes())
    rows = {fact: row for row, fact in enumerate(stored["facts"], start=1)}
    return rows, np.array([stored["bias"], *stored["facts"].values()]), np.array(stored["output"]), stored


def odds(judge: str, evidence: Iterable[str]) -> float:
    """Give the log odds that a guess is right, shifted so that anything above zero is to be masked."""
    rows, weights, output, stored = _fitted(judge)
    hidden = weights.take([0, *filter(None, set(map(rows.get, evidence)))], axis=0).sum(axis=0)
    return float(int((hidden * (hidden > 0)).dot(output)) / stored["scale"] + stored["shift"])
