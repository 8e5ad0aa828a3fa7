"""The letter-by-letter likeness against a plain reference."""

import math
import re
from collections import Counter

import pytest

from kb_assets.cleaning.engine.folding import fold
from kb_assets.search.likeness import likeness_table, shared_grams, spelled
from kb_assets.sources.demo.history import invent_history

AWKWARD = [
    "",
    " ",
    "a",
    "ab",
    "—",
    "NF-e  nº 12_3\0x",
    "“Ação” ½ ﬁm 🙁 ошибка 错误?",
    "ошибка\n错误 \ud800ação",
]
TEXTS = AWKWARD + [ticket["description"] for ticket in invent_history(40)]


def plain_spelling(text):
    return re.sub(r"[\W_]+", " ", f" {fold(text)} ").encode()


def runs(text):
    letters = plain_spelling(text)
    return {letters[at : at + 4] for at in range(len(letters) - 3)}


RUNS = [runs(text) for text in TEXTS]
HELD_BY = Counter(run for own in RUNS for run in own)


def rarity(run):
    return math.log1p(len(TEXTS) / HELD_BY[run])


def test_spelling():
    assert list(map(spelled, TEXTS)) == list(map(plain_spelling, TEXTS))


@pytest.mark.parametrize("question", [*AWKWARD, " ".join(TEXTS[-20:])], ids=range(len(AWKWARD) + 1))
def test_shared_runs(question):
    asked = runs(question)
    expected = [
        sum((rarity(run) / math.log1p(len(TEXTS))) ** 2 for run in asked & own)
        / math.sqrt(max(1, len(asked)) * max(4, len(plain_spelling(text))))
        for text, own in zip(TEXTS, RUNS, strict=True)
    ]
    assert shared_grams(question, TEXTS).tolist() == pytest.approx(expected)


def test_the_table_holds_the_cosine_of_each_two_texts():
    table = likeness_table(TEXTS)
    lengths = [math.hypot(*map(rarity, own)) or 1 for own in RUNS]
    for one in range(len(TEXTS)):
        for other in range(one):
            cosine = sum(rarity(run) ** 2 for run in RUNS[one] & RUNS[other]) / lengths[one] / lengths[other]
            assert table[one, other] == table[other, one] == pytest.approx(cosine, abs=1e-5)
