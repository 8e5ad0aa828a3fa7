"""A second opinion on sensitive content, for what is told in words that the rules do not list.

The encoder is too slow for every sentence. So a table of word weights picks the few that may tell of a person's
private life, and a small network judges their vectors. `python -m benchmarks.judges FOLDER sensitive` fits both.
A text always gets the same flag on one machine, but another processor may round a borderline one the other way.
It only adds flags, since a flag by rule must not depend on a model.
"""

import heapq
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb_assets.cleaning.engine.folding import ONLY_WORDS, fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.encoder.files import fetch_model
from kb_assets.encoder.model import Encoder

_MOST_SENTENCES = 4  # This bounds what one ticket can cost.
_MOST_WORDS, _STRIDE = 32, 20
_SENTENCE_END = re.compile(r"[.!?\n](?:(?<=\n)|(?<![SD]r\.)(?<![SD]ra\.)\s)")
_A_NAME = "Alex"  # The encoder knows no marker, and this name suits anybody.


def sentences(text: str) -> Iterator[str]:
    """Cut a text into sentences, and a run-on one into overlapping parts, in which a remark is not drowned."""
    for sentence in _SENTENCE_END.split(f"{text} "):
        parts = sentence.split()
        if len(parts) > 2:
            for start in range(0, max(1, len(parts) - _MOST_WORDS + _STRIDE), _STRIDE):
                yield " ".join(parts[start : start + _MOST_WORDS])


def words(sentence: str) -> set[bytes]:
    return set(fold(sentence).encode("ascii", "replace").translate(ONLY_WORDS).split())


def promise(sentence: str, weights: Mapping[bytes, int]) -> float:
    """Score how far a sentence's words alone suggest that it is worth the encoder's time."""
    found = words(sentence)
    return sum(filter(None, map(weights.get, found))) / math.sqrt(len(found) or 1)


def features(encoder: Encoder, sentence: str) -> NDArray[np.float32]:
    """Give the sentence's vector, and its tokens' peaks, in which one telling word still shows."""
    states = encoder.states(without_markers(sentence.replace("[PESSOA]", _A_NAME)))
    return np.concatenate([states[0], states.max(axis=0)])


class Judge:
    """Holds the fitted word weights and network."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored = stored
        self._weights = {
            word.encode(): int(weight)
            for weight, spelled in stored["words"].items()
            for word in spelled.split()
        }
        self._hidden = np.array(stored["hidden"]) / stored["scale"]
        self._output = np.array(stored["output"]) / stored["scale"]
        self._mean, self._spread = np.array(stored["mean"]), np.array(stored["spread"])

    def candidates(self, texts: Iterable[str]) -> list[str]:
        """Give the most promising sentences. The order of the texts makes no difference."""
        distinct = {sentence for text in filter(None, texts) for sentence in sentences(text)}
        best = heapq.nlargest(_MOST_SENTENCES, ((promise(each, self._weights), each) for each in distinct))
        return [sentence for score, sentence in best if score > self._stored["least_promise"]]

    def odds(self, vector: NDArray[np.float32]) -> tuple[float, str]:
        """Give the log odds that a sentence is sensitive, shifted to flag above zero, and its likeliest category."""
        hidden = (self._hidden @ np.append((vector - self._mean) / self._spread, 1)).clip(0)
        harmless, *scores = self._output @ np.append(hidden, 1)
        odds = np.logaddexp.reduce(scores) - harmless - self._stored["least_odds"]
        return float(odds), self._stored["categories"][np.argmax(scores)]


@cache
def _judge() -> Judge:
    return Judge(json.loads((files("kb_assets.encoder") / "sensitive.json").read_bytes()))


class SecondOpinion:
    """Opening it fetches the encoder, or raises `download_failed`."""

    def __init__(self, source: Path | None) -> None:
        self._source = source
        fetch_model(source)  # Loading takes seconds, so it waits for a sentence that needs it.

    def categories(self, texts: Iterable[str]) -> set[str]:
        """Give the sensitive categories that one ticket's masked texts tell about some person."""
        verdicts = (_verdict(self._source, sentence) for sentence in _judge().candidates(texts))
        return {category for odds, category in verdicts if odds > 0}


@lru_cache(maxsize=4096)  # A desk repeats its sentences, and the gate reads a question more than once.
def _verdict(source: Path | None, sentence: str) -> tuple[float, str]:
    return _judge().odds(features(Encoder(source), sentence))
