"""A linear judge for each kind of question, fitted to the examples when that question first gets a wording.

So a new example needs no build step. It uses no embedder, since the base's may know no everyday words.
"""

import re
from collections import Counter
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
_WEIGHTS = {"words": 0.9, "letters": 1.15, "cues": 0.7, "pairs": 0.4, "shape": 0.2}
_PENALTY = 0.3
_STEPS = 120
_SURE = 0.3  # The score that a part of a message needs, to speak for the whole.
_LEAST = -0.7
# The lead over plain text that a meaning needs: at least, and for each new word.
_LEADS = {"answer": (-0.3, 0.11), "command": (0.0, 0.2), "small talk": (0.0, 0.3)}
# Where options are offered, what could be an answer or small talk is more often the answer.
_ANSWER_FIRST = 0.4
_MOST_WORDS = 22
_MOST_CLAUSES = 12
SMALL_TALK = ("greeting", "thanks", "plea")
_BREAK = re.compile(r"[,;:!\n]|\.(?!\d)|\s-\s|(?<=\?)")
_CONTRASTS = frozenset(LANGUAGE.contrasts.split())

Clauses = list[list[str]]
Matrix = NDArray[np.float32]


class _Space(NamedTuple):
    columns: dict[tuple[str, str], tuple[int, float]]  # Each feature's column and rarity.
    rarest: float
    rows: dict[str, sparse.csr_array]  # By section of the examples.
    words: dict[str, frozenset[str]]


class _Verdict(NamedTuple):
    meaning: str | None = None
    score: float = 0.0


def read(text: str, question: str) -> tuple[str | None, bool]:
    """Give what a message means as an answer to a kind of question, and whether it says more than that."""
    clauses = _clauses(text)
    if not clauses:
        return (None if MARKER.search(text) else "greeting"), False
    meaning, has_detail = _meaning(clauses, question)
    if meaning == "helped" and _is_half_hearted(clauses):
        return None, False
    has_detail |= meaning == "not_helped" and "works" in cues_of(clauses)  # It tells what did work.
    if (
        has_detail
        and len(clauses) > 1
        and cues_of(clauses[-1:]) & {*LANGUAGE.spoilers.get(meaning or "", ())}
    ):
        return (meaning, True) if _judged(clauses[-1:], question).meaning == meaning else (None, False)
    return meaning, has_detail


def _meaning(clauses: Clauses, question: str) -> tuple[str | None, bool]:
    if sum(map(len, clauses)) <= _MOST_WORDS and (meaning := _judged(clauses, question).meaning):
        has_detail = _has_detail(clauses, question, meaning)
        if not (has_detail and meaning in SMALL_TALK):
            return meaning, has_detail
    if len(clauses) == 1:
        return None, False
    # A call for a person or for rescue may stand anywhere in a description, and an answer may open one.
    verdicts = [_judged([each], question) for each in clauses[:_MOST_CLAUSES]]
    for clause, (meaning, score) in zip(clauses, verdicts, strict=False):
        if meaning and score >= _SURE and cues_of([clause]) & {*LANGUAGE.calls.get(meaning, ())}:
            return meaning, True
    meaning, score = verdicts[0]
    is_answer = meaning in LANGUAGE.questions[question] and meaning not in SMALL_TALK
    return (
        (meaning, True)
        if is_answer and score >= _SURE and not _new_words(clauses[:1], question, meaning)
        else (None, False)
    )


def _is_half_hearted(clauses: Clauses) -> bool:
    """Whether a yes is hedged, or taken back by what follows its last "mas"."""
    turn = max((at for at, each in enumerate(clauses) if at and each[0] in _CONTRASTS), default=0)
    if any(LANGUAGE.hedge_pattern.search(" ".join(each)) for each in clauses[turn:]):
        return True
    before, after = cues_of(clauses[:turn]), cues_of(clauses[turn:])
    return bool({"works", "yes"} & before) and not {"works", "praise", "thanks"} & after


def is_greeting(text: str) -> bool:
    return "greeting" in cues_of(_clauses(text))


def hints_at_a_fault(text: str) -> bool:
    return bool({"error", "not works", "stopped", "thing"} & cues_of(_clauses(text)))


def is_courtesy(text: str, meaning: str | None) -> bool:
    """Whether a message is surely no answer, even to a question that takes any."""
    is_polite = meaning in ("greeting", "thanks") and bool({"greeting", "thanks"} & cues_of(_clauses(text)))
    return is_polite or not any(map(str.isalnum, text))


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


def _judged(clauses: Clauses, question: str) -> _Verdict:
    """Take the best meaning that leads plain text by enough. Each word that it cannot account for asks for more."""
    features = features_of(clauses)
    found = (_rows([features], *_space()[:2]) @ _fitted(question))[0].tolist()
    scores = dict(zip(_meanings(question), found, strict=True))
    cues = {cue.removeprefix("not ") for cue in features["cues"]}
    is_asked = any(each not in LANGUAGE.always for each in LANGUAGE.questions[question])
    for name in SMALL_TALK if is_asked else ():
        scores[name] -= _ANSWER_FIRST
    for meaning in sorted(scores, key=scores.__getitem__, reverse=True)[:2]:
        if meaning == TEXT:
            continue
        kind = (
            "small talk" if meaning in SMALL_TALK else "command" if meaning in LANGUAGE.always else "answer"
        )
        least, for_each = _LEADS[kind]
        new = len(_new_words(clauses, question, meaning))
        if (
            new
            and cues <= {"none", "asks", "thing"}
            and new == len(_content(clauses))
            and scores[meaning] < _SURE
        ):
            continue  # Only a few letters speak for it.
        has_cue = meaning not in LANGUAGE.needs or cues & {*LANGUAGE.needs[meaning]} or not new
        if has_cue and scores[meaning] - scores[TEXT] >= least + for_each * new and scores[meaning] >= _LEAST:
            return _Verdict(meaning, scores[meaning])
    return _Verdict()


def _new_words(clauses: Clauses, question: str, meaning: str | None) -> list[str]:
    usual = [_space().words[name] for name in (*_meanings(question)[meaning or TEXT], *SMALL_TALK)]
    return [word for word in _content(clauses) if not any(word in each for each in usual)]


def _content(clauses: Clauses) -> list[str]:
    return naming.content(" ".join(word for clause in clauses for word in clause))


def _has_detail(clauses: Clauses, question: str, meaning: str) -> bool:
    """Keeping an idle word costs little and losing a fact much, so a few words of no answer are enough."""
    new, cues = _new_words(clauses, question, meaning), cues_of(clauses)
    if "thing" in cues_of([[word] for word in new]) or {"fact", "not fact"} & cues:
        return True
    if meaning in SMALL_TALK:
        return len(new) > 2
    if meaning == "correct" and "value" in cues:
        return True
    is_told = len(clauses) > 1 and any(
        len(each) > 2 and not _judged([each], question).meaning for each in clauses
    )
    is_report = bool({"thing", "not thing"} & cues) and len(_content(clauses)) > 2
    return is_told or is_report or len(new) > 1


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
