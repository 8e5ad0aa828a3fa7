"""Reads the labelled texts, fits one judge on examples and stores its weights."""

import json
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier

from kb_assets.cleaning import lang
from kb_assets.cleaning.engine.judge import Judge
from kb_assets.cleaning.engine.spans import Span

TEXTS = Path(__file__).parent / "texts"
_MARKED = re.compile("«([A-Z]+):([^«»]*)»")
_STEPS = 32  # A weight is stored as a whole number of these parts.


class Example(NamedTuple):
    evidence: Sequence[str]
    is_right: bool
    text: str  # All examples of one text fall on the same side when some are held out.


def marked_texts(pattern: str = "*.txt") -> Iterator[str]:
    """Give the model-labelled texts, in which `«PESSOA:Ana»` marks what must go."""
    for file in sorted(TEXTS.glob(pattern)):
        yield from filter(None, map(str.strip, re.split("(?m)^====$", file.read_text(encoding="utf-8"))))


def unmarked(marked: str) -> tuple[str, list[Span]]:
    text, spans = "", []
    pieces = _MARKED.split(marked)
    for before, marker, value in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        text += before + value
        spans.append(Span(len(text) - len(value), len(text), marker))
    return text + pieces[-1], spans


def fit(
    judge: str,
    examples: Sequence[Example],
    *,
    least: float,
    units: int = 4,
    decay: float = 1,
    epochs: int = 60,
    fewest: int = 5,
) -> None:
    """Fit a judge that masks above the probability `least`. It first reports on a fifth of the texts, held out."""
    held = [zlib.crc32(each.text.encode()) % 5 == 0 for each in examples]
    fitting = [each for each, is_held in zip(examples, held, strict=True) if not is_held]
    trial = Judge(_weights(fitting, least, units, decay, epochs, fewest))
    verdicts = Counter(
        (each.is_right, trial.odds(trial.weight(each.evidence)) > 0)
        for each, is_held in zip(examples, held, strict=True)
        if is_held
    )
    found, missed, wrong = verdicts[True, True], verdicts[True, False], verdicts[False, True]
    print(f"{judge}, held out: {found} found, {missed} missed, {wrong} wrong, {verdicts[False, False]} left")
    stored = json.dumps(_weights(examples, least, units, decay, epochs, fewest), separators=(",", ":"))
    (Path(lang.__file__).parent / "data" / f"judge-{judge}.json").write_text(f"{stored}\n", encoding="utf-8")


def _weights(
    examples: Sequence[Example], least: float, units: int, decay: float, epochs: int, fewest: int
) -> dict:
    # A fact that few texts show would only let the judge learn those texts by heart.
    texts = Counter(fact for fact, _ in {(fact, each.text) for each in examples for fact in each.evidence})
    facts = sorted(fact for fact, count in texts.items() if count >= fewest)
    rows = CountVectorizer(analyzer=list, vocabulary=facts, binary=True, dtype=np.float32)
    inputs, answers = rows.transform(each.evidence for each in examples), [each.is_right for each in examples]
    # The mean of three small networks is steadier than one large one, and is itself one network.
    options = {"alpha": decay, "batch_size": 200, "learning_rate_init": 0.003, "max_iter": epochs}
    nets = [MLPClassifier((units,), random_state=seed, **options).fit(inputs, answers) for seed in range(3)]
    first = np.hstack([np.vstack([net.coefs_[0], net.intercepts_[0]]) for net in nets])
    *weights, bias = np.rint(first * _STEPS).astype(int).tolist()
    return {
        "scale": _STEPS**2 * len(nets),
        "shift": round(
            float(np.mean([net.intercepts_[1] for net in nets])) - math.log(least / (1 - least)), 2
        ),
        "bias": bias,
        "output": np.rint(np.vstack([net.coefs_[1] for net in nets]) * _STEPS).astype(int).ravel().tolist(),
        "facts": {fact: row for fact, row in zip(facts, weights, strict=True) if any(row)},
    }
