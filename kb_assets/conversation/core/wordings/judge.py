"""A linear judge for each kind of question, fitted to the examples when that question first gets a wording."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.conversation.core.wordings import naming
from kb_assets.conversation.core.wordings.features import Features, cues_of, features_of
from kb_assets.conversation.core.wordings.language import LANGUAGE

TEXT = "text"
_WEIGHTS = {"words": 0.8, "letters": 1.0, "cues": 0.8, "pairs": 0.4, "shape": 0.2}
_PENALTY = 0.3
_STEPS = 120
_SURE = 0.5  # The score that a part of a message needs, to speak for the whole.
_LEAST = -0.6
_MOST_WORDS = 22
_MOST_CLAUSES = 12
_SMALL_TALK = ("greeting", "thanks", "plea")
_BREAK = re.compile(r"[,;:!\n]|\.(?!\d)|\s-\s|(?<=\?)")
_CONTRASTS = frozenset(LANGUAGE.contrasts.split())

Clauses = list[list[str]]
Matrix = NDArray[np.float32]


class _Space(NamedTuple):
    columns: dict[tuple[str, str], tuple[int, float]]  # Each feature's column and rarity.
    rarest: float
    rows: dict[str, sparse.csr_array]  # By section of the examples.
    words: dict[str, frozenset[str]]


def read(text: str, question: str) -> tuple[str | None, bool]:
    """Give what a message means as an answer to a kind of question, and whether it says more than that."""
    clauses = _clauses(text)
    if not clauses:
        return ("greeting" if "greeting" in _meanings(question) and not MARKER.search(text) else None), False
    meaning = _judged(clauses, question)[0] if sum(map(len, clauses)) <= _MOST_WORDS else None
    if meaning:
        has_detail = _has_detail(clauses, question, meaning)
        if not (has_detail and meaning in _SMALL_TALK):
            return meaning, has_detail
    # An answer may open a description, and a call for a person or for rescue may stand anywhere in one.
    for place, clause in enumerate(clauses[:_MOST_CLAUSES] if len(clauses) > 1 else ()):
        meaning, score = _judged([clause], question)
        is_answer = place == 0 and meaning in LANGUAGE.questions[question] and meaning not in _SMALL_TALK
        if score >= _SURE and (is_answer or (meaning in ("person", "emergency") and len(clause) > 2)):
            return meaning, True
    return None, False


def says_more(text: str, names: Iterable[str]) -> bool:
    named = [word for name in names for word in naming.content(name)]
    return sum(not any(naming.is_like(word, each) for each in named) for word in naming.content(text)) > 1


def is_farewell(text: str, meaning: str | None) -> bool:
    return meaning == "opt_out" and bool({"thanks", "bye"} & cues_of(_clauses(text)))


def _clauses(text: str) -> Clauses:
    clauses: Clauses = []
    for part in _BREAK.split(MARKER.sub(" ", text)):
        clauses.append([])
        for word in LANGUAGE.words(part):
            if word in _CONTRASTS:
                clauses.append([])
            clauses[-1].append(word)
    return [each for each in clauses if each]


def _meanings(question: str) -> dict[str, tuple[str, ...]]:
    return {**LANGUAGE.always, **LANGUAGE.questions[question]}


def _judged(clauses: Clauses, question: str) -> tuple[str | None, float]:
    features = features_of(clauses)
    scores = (_rows([features], *_space()[:2]) @ _fitted(question))[0]
    cues = {cue.removeprefix("not ") for cue in features["cues"]}
    for score, meaning in sorted(zip(scores.tolist(), _meanings(question), strict=True), reverse=True):
        if meaning == TEXT or score < _LEAST:
            break
        if meaning not in LANGUAGE.needs or cues & {*LANGUAGE.needs[meaning]} or score >= _SURE:
            return meaning, score
    return None, 0.0


def _has_detail(clauses: Clauses, question: str, meaning: str) -> bool:
    """Keeping an idle word costs little and losing a fact much, so a few words of no answer are enough."""
    sections = (*_meanings(question)[meaning], *_SMALL_TALK)
    usual = [_space().words[name] for name in sections]
    said = naming.content(" ".join(word for clause in clauses for word in clause))
    new = [word for word in said if not any(word in each for each in usual)]
    is_technical = bool({"thing", "not thing", "fact"} & cues_of([new]))
    if meaning in _SMALL_TALK:
        return is_technical or len(new) > 2
    is_told = any(
        _judged([each], question)[0] is None and len(each) > 2 for each in clauses if len(clauses) > 1
    )
    return is_technical or is_told or len(new) > 1 or len(said) > 6


@cache
def _space() -> _Space:
    examples = {name: [_clauses(each) for each in texts] for name, texts in LANGUAGE.examples().items()}
    features = {name: [features_of(each) for each in section] for name, section in examples.items()}
    every = [each for section in features.values() for each in section]
    counts = Counter((kind, name) for each in every for kind, names in each.items() for name in sorted(names))
    columns = {key: (at, log(len(every) / n) + 1) for at, (key, n) in enumerate(counts.items())}
    rarest = log(len(every)) + 1
    return _Space(
        columns,
        rarest,
        {name: _rows(section, columns, rarest) for name, section in features.items()},
        {
            name: frozenset(w for each in section for c in each for w in c)
            for name, section in examples.items()
        },
    )


def _rows(
    messages: list[Features], columns: dict[tuple[str, str], tuple[int, float]], rarest: float
) -> sparse.csr_array:
    """Weigh features by rarity. Unknown ones count towards the length, so a strange message scores low."""
    values, places, ends = [], [], [0]
    for features in messages:
        for kind, names in features.items():
            found = [columns[kind, name] for name in sorted(names) if (kind, name) in columns]
            length = sqrt(sum(rarity**2 for _, rarity in found) + (len(names) - len(found)) * rarest**2)
            places += [column for column, _ in found]
            values += [_WEIGHTS[kind] * rarity / length for _, rarity in found]
        ends.append(len(values))
    return sparse.csr_array((values, places, ends), shape=(len(messages), len(columns)), dtype=np.float32)


@cache
def _fitted(question: str) -> Matrix:
    """Fit a support vector machine for each meaning against the rest, by projected gradient on the dual."""
    blocks = [
        sparse.vstack([_space().rows[name] for name in names]) for names in _meanings(question).values()
    ]
    rows = sparse.vstack(blocks, format="csr")
    across = rows.T.tocsr()
    signs = np.repeat(
        2 * np.eye(len(blocks), dtype=np.float32) - 1, [each.shape[0] for each in blocks], axis=0
    )
    # A row's sum in the Gram matrix bounds the curvature along it, which gives each example a safe step.
    rates = 1 / ((rows @ (across @ np.ones(len(signs), np.float32)))[:, None] + _PENALTY)
    duals = ahead = np.zeros_like(signs)
    for step in range(_STEPS):
        slope = signs * (rows @ (across @ (signs * ahead))) + _PENALTY * ahead - 1
        duals, previous = np.maximum(ahead - rates * slope, 0), duals
        ahead = duals + step / (step + 3) * (duals - previous)
    return np.asarray(across @ (signs * duals), dtype=np.float32)
