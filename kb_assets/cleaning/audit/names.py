"""Detectors for people outside the directory. They start from a given name, and use no model."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import Hit, Passage
from kb_assets.cleaning.engine.folding import fold

# Rarer entries of the census list are mostly misspellings and ordinary words.
_FEWEST_BEARERS = 1000
_FEWEST_BEARERS_WITHOUT_SURNAME = 20_000
_PARTICLE = rf"(?i:{'|'.join(vocabulary.NAME_PARTICLES)})"
_CAPITALISED = r"[A-ZÀ-Ý](?:[a-zà-ÿ]{2,30}+|[A-ZÀ-Ý]{2,30}+)\b"
_CANDIDATE = re.compile(rf"\b{_CAPITALISED}")
_SURNAMES = re.compile(rf"(?: (?:{_PARTICLE} )?(?!{_PARTICLE}\b){_CAPITALISED}){{1,4}}")
_LEAD_REACH = 48
_LEAD = re.compile(r"\b(?P<word>[a-z]++)[.,:!]?(?: (?:e|eh|is|com|o|a)){0,2}\s\Z")
# In "a Padaria ...", the name goes on from a capitalised word inside a sentence.
_INSIDE_A_LONGER_NAME = re.compile(rf"[a-zà-ÿ] [A-ZÀ-Ý][a-zà-ÿ]++ (?:{_PARTICLE} )?\Z|\b[Ee]m \Z")
_HEAD = re.compile(rf"(?<![a-z])(?P<word>[a-z]++)(?:(?<=\bav)\.|:)?[ _-](?P<of>{_PARTICLE}[ _-])?\Z")
_TOWN = re.compile(rf"{vocabulary.TOWN}\b(?! (?:d[aeo]s? )?(?:{'|'.join(vocabulary.SURNAMES)}))")
# A state follows a town's name, and a trade follows a firm's.
_TAIL = re.compile(
    rf"""{_CAPITALISED} (?:\ {_PARTICLE}\b|\ {_CAPITALISED}){{0,3}}
    (?: (?:/|\ ?[-–]\ ?|\ \(){vocabulary.STATE} | \ (?i:{"|".join(vocabulary.TRADES)}) )\b""",
    re.VERBOSE,
)
# This looks ahead, so that every word of a folded text is tried as the first of a pair.
WORD_PAIR = re.compile(rf"(?<![a-z])([a-z]++)(?=[ ._+\n-]{{1,2}}(?:{_PARTICLE}[ _+-])?([a-z]++))")


@cache
def written_words() -> Counter[str]:
    """Count how often each common word of Portuguese is written in a billion."""
    from wordfreq import get_frequency_dict  # It is slow to import, and only a scan needs it.

    written = Counter[str]()
    for word, frequency in get_frequency_dict("pt", "small").items():
        written[fold(word)] += round(frequency * 1e9)
    return written


@cache
def census() -> dict[str, int]:
    table = files("kb_assets.cleaning.lang").joinpath("data/given-names.csv").read_text(encoding="utf-8")
    return {name: int(bearers) for name, bearers in csv.reader(table.lower().splitlines()[1:])}


@cache
def given_names() -> frozenset[str]:
    """Give the names that are no ordinary words. For each bearer, "Maria" counts 0.01, and "Filha" over 50."""
    written = written_words()
    return frozenset(name for name, count in census().items() if count >= max(_FEWEST_BEARERS, written[name]))


def find_names(passage: Passage, *, brazilian: bool) -> Iterator[Hit]:
    present = given_names() & passage.words
    for word in _CANDIDATE.finditer(passage.text) if present else ():
        is_given = passage.folded[word.start() : word.end()] in present
        if is_given and (hit := _name_at(passage, word, brazilian)):
            yield hit
    if present and vocabulary.SURNAMES & passage.words:
        for pair in WORD_PAIR.finditer(passage.folded):
            is_full_name = pair[2] in vocabulary.SURNAMES and pair[1] in present
            if is_full_name and not is_namesake(passage, pair.start()):
                yield Hit("full_name", pair.start(), pair.end(2))


def is_namesake(passage: Passage, start: int) -> bool:
    """Whether the name at `start` is that of a town, a street, a law or a firm."""
    text, reach = passage.text, max(0, start - _LEAD_REACH)
    if passage.labels_before(start)[0] in vocabulary.TITLES | vocabulary.NAME_ANNOUNCERS:
        return False
    head = _HEAD.search(passage.folded, reach, start)
    while head and (head["word"] in given_names() or head["word"].startswith("professor")):
        head = _HEAD.search(passage.folded, reach, head.start())
    if head:
        # "A casa de Rui Barbosa" is a person's, and "a Casa de Rui Barbosa" is not.
        kinds = vocabulary.PLACES if head["of"] and not text[head.start()].isupper() else vocabulary.NAMESAKES
        if kinds & {head["word"], head["word"].removesuffix("s")}:
            return True
    is_longer = _TAIL.match(text, start) or _INSIDE_A_LONGER_NAME.search(text, reach, start)
    return bool(is_longer or _TOWN.match(passage.folded, start))


def _name_at(passage: Passage, given: re.Match[str], brazilian: bool) -> Hit | None:
    """Report a capitalised given name if what leads to it, or what follows it, shows it to be a person's."""
    start = given.start()
    lead = _LEAD.search(passage.folded, max(0, start - _LEAD_REACH), start)
    lead_word = lead["word"] if lead else ""
    surnames = _SURNAMES.match(passage.text, given.end())
    end = surnames.end() if surnames else given.end()
    if lead and lead_word in vocabulary.TITLES:
        return None if is_namesake(passage, lead.start()) else Hit("announced_name", start, end)
    # The census list says little about English text, so a given name alone counts in Portuguese only.
    in_prose = brazilian and given[0].istitle()
    enough = surnames or (in_prose and census()[fold(given[0])] >= _FEWEST_BEARERS_WITHOUT_SURNAME)
    is_announced = lead_word in vocabulary.NAME_ANNOUNCERS or (in_prose and lead_word in vocabulary.GREETINGS)
    if enough and is_announced:
        return Hit("announced_name", start, end)
    if surnames and in_prose and not is_namesake(passage, start):
        later = set(fold(surnames[0]).split()) - vocabulary.NAME_PARTICLES
        is_personal = len(later) > 1 or lead_word in vocabulary.ARTICLES
        if is_personal and later.isdisjoint(vocabulary.ACCOUNT_WORDS):
            return Hit("full_name", start, end)
    return None
