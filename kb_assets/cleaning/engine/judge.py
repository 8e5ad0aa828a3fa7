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


class Judge:
    """A network with one hidden layer, whose units lie side by side in the bits of one integer.

    One addition then adds a fact to every unit, at a fraction of the cost of a call to numpy. Weights add up, so
    facts that always come together can be weighed once.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        facts, bias, output = stored["facts"], stored["bias"], stored["output"]
        most = max(sum(map(abs, unit)) for unit in zip(bias, *facts.values(), strict=True))
        # A lane holds any unit's value, or the output's, and a sign.
        self._width = (most * max(1, sum(map(abs, output)))).bit_length() + 1
        self._half = 1 << self._width - 1
        self._signs = self._packed([self._half] * len(bias))
        self._weights = {fact: self._packed(row) for fact, row in facts.items()}
        self._bias, self._output = self._packed(bias) + self._signs, self._packed(output[::-1])
        self._last = self._width * (len(bias) - 1)
        self._scale, self._shift = float(stored["scale"]), float(stored["shift"])

    def _packed(self, lanes: list[int]) -> int:
        return sum(value << self._width * lane for lane, value in enumerate(lanes))

    def weight(self, evidence: Iterable[str]) -> int:
        return sum(map(self._weights.__getitem__, self._weights.keys() & evidence))

    def odds(self, weight: int) -> float:
        """Give the log odds that a guess is right, shifted so that anything above zero is to be masked."""
        hidden = weight + self._bias
        positive = hidden & self._signs
        hidden &= positive - (positive >> self._width - 1)
        # With the output's weights in reverse, the last lane of the product is the dot product.
        output = (hidden * self._output + self._signs >> self._last) % (2 * self._half) - self._half
        return output / self._scale + self._shift


@cache
def fitted(judge: str) -> Judge:
    file = files("kb_assets.cleaning.lang") / "data" / f"judge-{judge}.json"
    return Judge(json.loads(file.read_bytes()))


def odds(judge: str, evidence: Iterable[str]) -> float:
    network = fitted(judge)
    return network.odds(network.weight(evidence))
