"""Each shortcut of the engine gives what the plain path gives."""

import random
import re
from dataclasses import replace

from kb_assets.cleaning import cleaner
from kb_assets.cleaning.engine import structure
from kb_assets.cleaning.engine.spans import Labels, Page, Recogniser, Scanner, Span, settle
from kb_assets.cleaning.engine.views import View
from kb_assets.cleaning.identifiers import finder
from kb_assets_tests.cleaning import digests


def cases() -> list[str]:
    return [case for _, case in sorted(digests.cases().items()) if isinstance(case, str) and len(case) < 300]


def mixed_cases(seed: int, count: int) -> list[str]:
    """Join the cases of all the cleaning tests in pairs, some with a character lost or put in."""
    chance, pool = random.Random(seed), cases()
    texts = []
    for case in chance.choices(pool, k=count):
        text = f"{case}{chance.choice([' ', ', ', chr(10)])}{chance.choice(pool)}"
        at = chance.randrange(len(text))
        texts.append(text[:at] + chance.choice(["", *" \n-./7"]) + text[at + chance.randrange(2) :])
    return texts


def test_equal_texts_share_a_pass_and_lose_what_each_would_lose_alone(monkeypatch):
    chance = random.Random(1)
    names = ("Zuarã Quintanilha", "Iolanda Barros", "[CLIENTE]", "Zuarã", "zuarã")
    pool = mixed_cases(1, 60) + [f"{opening} {name}." for name in names for opening in ("Sou a", "Viu", "")]
    texts = chance.choices(pool, k=400)
    threads = [chance.randrange(40) for _ in texts]
    shared = digests.CLEANER.mask(texts, threads)
    outcomes = set(zip(texts, shared, strict=True))
    assert len(outcomes) > len(set(texts)), "Some text must come out differently in two threads."
    monkeypatch.setattr(cleaner, "_LONGEST_SHARED", -1)
    assert shared == digests.CLEANER.mask(texts, threads)


def test_signs_and_counts_of_digits_hide_no_match():
    quick = finder._SCANNER
    plain = Scanner([replace(each, sign="", digits=min(each.digits, 1)) for each in quick.recognisers])
    fired = set()
    for text in (*mixed_cases(2, 2000), *cases()):
        spans = list(quick.find(Page(text)))
        assert spans == list(plain.find(Page(text)))
        fired.update(span.by for span in spans)
    assert fired >= {each.name for each in quick.recognisers if each.sign or each.digits > 7}


def test_a_line_with_several_needs_is_searched_once():
    scanner = Scanner([Recogniser("IP.test", "x", needs=("a", "b"))])
    assert [span.start for span in scanner.find(Page("x b\nx a b\nx\nx a"))] == [4, 12, 0]


def test_each_set_gets_its_own_labels_even_if_it_was_made_after_the_page_was_read():
    chance = random.Random(3)
    words = ["um", "dois", "um dois", "algum", "x"]
    pages = [Page(" ".join(chance.choices(words, k=8))) for _ in range(50)] + [Page("algum um " * 3000)]
    for label, pattern in (
        ("um", r"\bum\b"),
        ("*um", r"um\b"),
        ("um_dois", r"\bum dois\b"),
        ("um", r"\bum\b"),
    ):
        labels = Labels([(label, label)])
        for page in pages:
            assert list(labels.ends(page)) == [(at.end(), label) for at in re.finditer(pattern, page.text)]


def test_reading_only_the_lines_with_a_sign_loses_no_field(monkeypatch):
    pages = [Page(text) for text in mixed_cases(4, 1500)]
    quick = [list(structure.fields(page)) for page in pages]
    assert {"query", "setting", "call"} <= {field.form for found in quick for field in found}
    monkeypatch.setattr(structure, "_WITHIN_A_LINE", ())
    assert quick == [list(structure.fields(page)) for page in pages]


def test_the_unread_stretches_are_those_around_each_new_piece():
    chance = random.Random(5)
    for _ in range(100):
        old = [chance.choice("ab ") * chance.randrange(1, 500) for _ in range(10)]
        view = View(".".join(chance.choice([*old, "novo"]) for _ in range(60)))
        new = re.finditer("novo", view.text)
        near = settle(Span(view._edge(at.start() - 400), view._edge(at.end() + 400), "") for at in new)
        assert [part.text for part in view.unread(set(old))] == [view.text[a:b] for a, b, *_ in near]
