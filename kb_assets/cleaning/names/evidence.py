"""The facts that the judge weighs about each word of a run: what it is, how it is written and what is around it.

No fact names an uncommon word, so the judge cannot learn a name or a trade's words by heart.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from kb_assets.cleaning.engine.judge import Evidence
from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.cleaning.lang import lexicon
from kb_assets.cleaning.lang.lexicon import frequency, is_listed
from kb_assets.cleaning.lang.name_words import CUES, NAMESAKES, PARTICLES, PRODUCT_LIKE_GIVEN
from kb_assets.cleaning.names.runs import FILE_TYPE, Doc, Run

_KINDS = ("POPULAR", "GIVEN", "SURNAME", "MAYBE_GIVEN", "MAYBE_SURNAME", "BRAND", "NEVER")
_LISTS = ("foreign-names", "wordlike-surnames", "places")
_CLASSES = CUES | dict.fromkeys(MARKER_NAMES.split(), "detail") | {"": "edge"}
_CLASSES |= dict.fromkeys(("CLIENTE", "ATENDENTE", "PESSOA"), "person")
_FUNCTION_WORD = 5.7  # This is a Zipf frequency.
_AS_NINES = str.maketrans("012345678", "9" * 9)
_ENDING = re.compile(
    r"(?:(?P<office>[dts]ora?|nte|ista|[ae][ir][ir][oa])|(?P<verb>ou|iu|eu|[aei]r|ndo|ei|va|am))\Z"
)
_PART_OF = re.compile(rf"(?P<link>://|www\.)|(?P<file>{FILE_TYPE})|(?P<code>\w\(|::|[\\$]|\w\.[a-z])")


def evidence_of(doc: Doc, run: Run) -> Iterator[Evidence]:
    """Give the facts about each word of a run, in order. The first is its case."""
    shared = [*_around(doc, "before", run[0], -1), *_around(doc, "after", run[-1], 1), *_whole(doc, run)]
    start, end = doc.starts[run[0]], doc.end(run[-1])
    nearby = doc.page.text[max(0, start - 60) : start] + doc.page.text[end : end + 60]
    # Where all is in one case, or at the start of a sentence, a word's case says little.
    flat = "upper" if nearby.isupper() else "lower" if nearby.islower() else ""
    opens = _gap(doc, run[0]).endswith(("line", ". ", "! ", "? "))
    for place, index in enumerate(run):
        case = _case_of(doc.written[index])
        case = (
            f"flat {case}" if case == flat else "opening" if case == "title" and opens and not place else case
        )
        yield [
            *_word_facts(doc.words[index], doc.kinds[index], case),
            f"place={min(place, 2)} of {min(len(run), 3)}",
            *_in_run(doc, "left", index, run[:place][::-1]),
            *_in_run(doc, "right", index, run[place + 1 :]),
            *shared,
        ]


def namesake(doc: Doc, run: Run) -> str | None:
    """Tell a known place, or the end of an institution's name: "Escola Estadual Professor Ivo Prado"."""
    name = "_".join(word for word in doc.words[run[0] : run[-1] + 1] if word not in PARTICLES)
    if doc.word(run[-1] + 1) in PARTICLES and is_listed(f"{name}_{doc.word(run[-1] + 2)}", "places"):
        return "place"
    before = (
        "sao"
        if doc.word(run[0] - 1) in ("s", "st") and doc.kinds[run[0]] & lexicon.GIVEN
        else doc.word(run[0] - 1)
    )
    if (
        before == "sao" != doc.word(run[0] - 1)
        or is_listed(f"{before}_{name}", "places")
        or (len(run) > 1 and is_listed(name, "places"))
    ):
        return "place"
    for index in range(run[0], max(-1, run[0] - 5), -1):
        if doc.words[index] in NAMESAKES:
            return f"{_case_of(doc.written[index])} institution"
        if doc.gaps[index] not in (" ", "_") or (
            index < run[0] and doc.written[index].islower() and doc.words[index] not in PARTICLES
        ):
            break
    return None


@lru_cache(maxsize=100_000)
def _word_facts(word: str, kind: int, case: str) -> Evidence:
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
    endings = [f"ends={word[-2:]}", f"ends={word[-3:]}"] if used < 4 and len(word) > 4 else []
    return [case, *facts, *(f"{case}: {fact}" for fact in facts), *endings]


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
    gap, marks = doc.gaps[index], doc.gaps[index].strip(" ")
    if "\n" in gap or index in (0, len(doc.words)):
        return f"{marks[:1] if marks[:1] in ',:@' else ''}line"
    if not marks:
        return "glued" if doc.page.text[doc.starts[index] - 1] == "\xa0" else "space"
    return (marks[:1] + marks[1:][-1:]).translate(_AS_NINES) + " " * (" " in gap)


def _around(doc: Doc, side: str, edge: int, step: int) -> Evidence:
    """Describe the words on one side of a run."""
    near = [n for n in (edge + step, edge + 2 * step) if 0 <= n < len(doc.words)]
    one, two, *_ = [_class_of(doc.words[n], doc.kinds[n]) for n in near] + ["edge"] * 2
    first, second, *_ = [_case_of(doc.written[n]) for n in near] + ["", ""]
    gap = _gap(doc, max(edge, edge + step))
    facts = [f"{side} gap={gap}", f"{side}={one}", f"{side} two={two}", f"{side} cases={first} {second}"]
    facts.append(f"{side} joined={one}" if gap == "space" else f"{side} {gap}={first}")
    further = (doc.word(edge + step * distance) for distance in (3, 4, 5))
    facts += [f"{side} further={_CLASSES[word]}" for word in further if word and word in _CLASSES]
    if one[0] == "'" != two[0]:
        facts.append(f"{side} pair={one} {two}")
    return facts


def _whole(doc: Doc, run: Run) -> Iterator[str]:
    end = doc.end(run[-1])
    before, after = doc.page.before(doc.starts[run[0]]), doc.page.folded[end : end + 40]
    yield f"namesake={namesake(doc, run)}"
    for found in _PART_OF.finditer(f"{before.rpartition(' ')[2]}x{after.partition(' ')[0]}"):
        yield f"in={found.lastgroup}"


def _in_run(doc: Doc, side: str, index: int, others: Run) -> Iterator[str]:
    """Describe the rest of the run on one side of a word, from the nearest outwards."""
    for other in others:
        yield from (
            f"{side} has={each}" for each in _kinds_of(doc.words[other], doc.kinds[other]) or ["word"]
        )
    for other in others[:1]:
        link = doc.words[max(index, other) - 1] if abs(other - index) > 1 else _gap(doc, max(index, other))
        yield f"{side} link={'initial' if len(link) == 1 and link.isalpha() else link}"
        yield f"{side}={_class_of(doc.words[other], doc.kinds[other])}"
        yield f"{side} cases={_case_of(doc.written[other])} {_case_of(doc.written[index])}"
