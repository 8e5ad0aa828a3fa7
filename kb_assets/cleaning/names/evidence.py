"""The facts that the judge weighs about each word of a run: what it is, how it is written and what is around it.

No fact names an uncommon word, so the judge cannot learn a name or a trade's words by heart.
"""

import math
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from kb_assets.cleaning.engine.judge import fitted
from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.cleaning.lang import lexicon
from kb_assets.cleaning.lang.lexicon import frequency, is_listed
from kb_assets.cleaning.lang.name_words import CUES, NAMESAKES, PARTICLES, PRODUCT_LIKE_GIVEN
from kb_assets.cleaning.names.runs import FILE_TYPE, Doc, Run

_KINDS = ("POPULAR", "GIVEN", "SURNAME", "MAYBE_GIVEN", "MAYBE_SURNAME", "BRAND", "NEVER")
_LISTS = ("foreign-names", "wordlike-surnames", "places")
_CLASSES = CUES | dict.fromkeys(MARKER_NAMES.split(), "detail") | {"": "edge"}
_CLASSES |= dict.fromkeys(("CLIENTE", "ATENDENTE", "PESSOA"), "person")
_EDGE = ("edge", "")  # It stands for the class and the case of a word beyond the text.
_FUNCTION_WORD = 5.7  # This is a Zipf frequency.
_AS_NINES = str.maketrans("012345678", "9" * 9)
_ENDING = re.compile(
    r"(?:(?P<office>[dts]ora?|nte|ista|[ae][ir][ir][oa])|(?P<verb>ou|iu|eu|[aei]r|ndo|ei|va|am))\Z"
)
_PART_OF = re.compile(rf"(?P<link>://|www\.)|(?P<file>{FILE_TYPE})|(?P<code>\w\(|::|[\\$]|\w\.[a-z])")


class Facts:
    """Facts that come together, weighed once. Their weights are added, so no two kinds of them may share a fact."""

    __slots__ = ("facts", "weight")

    def __init__(self, *facts: str) -> None:
        self.facts, self.weight = facts, fitted("names").weight(facts)


_facts = lru_cache(maxsize=10_000)(Facts)


def evidence_of(doc: Doc, run: Run, known_as: Callable[[str], str], portuguese: bool) -> list[list[Facts]]:
    """Give the facts about each word of a run, in order. The very first is its case."""
    first, last = run[0], run[-1]
    start, end, gap = doc.starts[first], doc.ends[last], _gap(doc, first)
    shared = [
        *_around(doc, "before", gap, first, -1),
        *_around(doc, "after", _gap(doc, last + 1), last, 1),
        _whole(doc, run),
    ]
    nearby = doc.page.text[max(0, start - 60) : start] + doc.page.text[end : end + 60]
    # Where all is in one case, or at the start of a sentence, a word's case says little.
    flat = "upper" if nearby.isupper() else "lower" if nearby.islower() else ""
    evidence = []
    for place, index in enumerate(run):
        word, case = doc.words[index], _case_of(doc.written[index])
        if case == flat:
            case = f"flat {case}"
        elif case == "title" and not place and gap.endswith(("line", ". ", "! ", "? ")):
            case = "opening"
        own = _word_facts(word, doc.kinds[index], case, known_as(word), portuguese)
        evidence.append([own, _in_run(doc, run, place), *shared])
    return evidence


def namesake(doc: Doc, run: Run) -> str | None:
    """Tell a known place, or the end of an institution's name: "Escola Estadual Professor Ivo Prado"."""
    first, last, places = run[0], run[-1], lexicon.listed("places")
    name = "_".join([word for word in doc.words[first : last + 1] if word not in PARTICLES])
    before = doc.word(first - 1)
    if (
        (doc.word(last + 1) in PARTICLES and f"{name}_{doc.word(last + 2)}" in places)
        or (before in ("s", "st") and doc.kinds[first] & lexicon.GIVEN)
        or f"{before}_{name}" in places
        or (last > first and name in places)
    ):
        return "place"
    for index in range(first, max(-1, first - 5), -1):
        if doc.words[index] in NAMESAKES:
            return f"{_case_of(doc.written[index])} institution"
        if doc.gaps[index] not in (" ", "_") or (
            index < first and doc.written[index].islower() and doc.words[index] not in PARTICLES
        ):
            break
    return None


@lru_cache(maxsize=100_000)
def _word_facts(word: str, kind: int, case: str, known: str, portuguese: bool) -> Facts:
    used, bearers = frequency(word), lexicon.bearers(word)
    facts = [*_kinds_of(word, kind), f"used={int(used * 1.5)}", f"length={min(len(word), 12) // 2}"]
    facts.append(f"foreign={round(lexicon.foreignness(word))}")
    if bearers:
        facts += f"bearers={int(math.log10(bearers))}", f"excess={round((used - math.log10(bearers)) * 1.5)}"
    # A word that has a plural or a conjugation is an ordinary word.
    has_plural = used and frequency(word[:-1] if word[-1] == "s" else f"{word}s") > max(2, used - 1.5)
    facts += ["plural"] * bool(has_plural) + ["verb"] * lexicon.is_verb(word)
    facts += ["unpronounceable"] * bool(
        re.search("[^aeiouyh]{4}|^[^aeiouyhs]{3}|[^aeiouyh]{2}[bcfjpqvx]$", word)
    )
    others = [f"ends={word[-2:]}", f"ends={word[-3:]}"] if used < 4 and len(word) > 4 else []
    others += [f"base={known}", f"base={known} {case}"] if known else []
    others += [] if portuguese else ["english", f"english {case}"]
    return Facts(case, *facts, *[f"{case}: {fact}" for fact in facts], *others)


@lru_cache(maxsize=100_000)
def _kinds_of(word: str, kind: int) -> list[str]:
    kinds = [name.lower() for name in _KINDS if kind & getattr(lexicon, name)]
    lists = [name for name in _LISTS if is_listed(word, name)]
    return ["product"] * (word in PRODUCT_LIKE_GIVEN) + kinds + lists + ["rare"] * bool(kind & lexicon.RARE)


@lru_cache(maxsize=100_000)
def _class_of(word: str, kind: int) -> str:
    if word in _CLASSES or (frequency(word) > _FUNCTION_WORD and len(word) < 5):
        return _CLASSES.get(word, f"'{word}'")
    ending = _ENDING.search(word)
    return [*_kinds_of(word, kind), ending.lastgroup if ending and ending.lastgroup else "word"][0]


@lru_cache(maxsize=100_000)
def _case_of(written: str) -> str:
    if written.islower() or written.isupper():
        return "lower" if written.islower() else "upper"
    return "title" if written[0].isupper() and written[1].islower() else "mixed"


def _gap(doc: Doc, index: int) -> str:
    """Describe what comes between a word and the one before it."""
    gap = doc.gaps[index]
    marks = gap.strip(" ")
    if "\n" in gap or not 0 < index < len(doc.words):
        return f"{marks[:1] if marks[:1] in ',:@' else ''}line"
    if not marks:
        return "glued" if doc.page.text[doc.starts[index] - 1] == "\xa0" else "space"
    return (marks[:1] + marks[1:][-1:]).translate(_AS_NINES) + " " * (" " in gap)


def _around(doc: Doc, side: str, gap: str, edge: int, step: int) -> tuple[Facts, Facts]:
    """Describe the two words on one side of a run, and the cues among the next three."""
    words, one, two = doc.words, edge + step, edge + 2 * step
    near = _near(
        side,
        gap,
        _neighbour(words[one], doc.kinds[one], doc.written[one]) if 0 <= one < len(words) else _EDGE,
        _neighbour(words[two], doc.kinds[two], doc.written[two]) if 0 <= two < len(words) else _EDGE,
    )
    further = words[two + 1 : two + 4] if step > 0 else words[max(0, two - 3) : max(0, two)]
    return near, _further(side, *map(_CLASSES.get, further))


@lru_cache(maxsize=100_000)
def _neighbour(word: str, kind: int, written: str) -> tuple[str, str]:
    return _class_of(word, kind), _case_of(written)


@lru_cache(maxsize=50_000)
def _near(side: str, gap: str, nearest: tuple[str, str], beyond: tuple[str, str]) -> Facts:
    (one, first), (two, second) = nearest, beyond
    facts = [f"{side} gap={gap}", f"{side}={one}", f"{side} two={two}", f"{side} cases={first} {second}"]
    facts.append(f"{side} joined={one}" if gap == "space" else f"{side} {gap}={first}")
    if one[0] == "'" != two[0]:
        facts.append(f"{side} pair={one} {two}")
    return Facts(*facts)


@cache
def _further(side: str, *classes: str | None) -> Facts:
    return Facts(*(f"{side} further={each}" for each in classes if each))


def _whole(doc: Doc, run: Run) -> Facts:
    start, end, folded = doc.starts[run[0]], doc.ends[run[-1]], doc.page.folded
    before = folded[max(0, start - 40) : start].rpartition(" ")[2]
    after = folded[end : end + 40].partition(" ")[0]
    # A bare word, or one before a sign of punctuation, is part of nothing.
    found = _PART_OF.finditer(f"{before}x{after}") if before or after not in ("", ",", ".", ":") else ()
    return _facts(f"namesake={namesake(doc, run)}", *[f"in={each.lastgroup}" for each in found])


def _in_run(doc: Doc, run: Run, place: int) -> Facts:
    if len(run) == 1:
        return _facts("place=0 of 1")
    return _facts(
        f"place={min(place, 2)} of {min(len(run), 3)}",
        *_beside(doc, "left", run[place], run[:place][::-1]),
        *_beside(doc, "right", run[place], run[place + 1 :]),
    )


def _beside(doc: Doc, side: str, index: int, others: Run) -> Iterator[str]:
    """Describe the rest of the run on one side of a word, from the nearest outwards."""
    for other in others:
        for each in _kinds_of(doc.words[other], doc.kinds[other]) or ["word"]:
            yield f"{side} has={each}"
    for other in others[:1]:
        link = doc.words[max(index, other) - 1] if abs(other - index) > 1 else _gap(doc, max(index, other))
        yield f"{side} link={'initial' if len(link) == 1 and link.isalpha() else link}"
        yield f"{side}={_class_of(doc.words[other], doc.kinds[other])}"
        yield f"{side} cases={_case_of(doc.written[other])} {_case_of(doc.written[index])}"
