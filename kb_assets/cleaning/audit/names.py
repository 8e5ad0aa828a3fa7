"""Detectors for people outside the directory. They start from a given name, and use no model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import Hit, Passage
from kb_assets.cleaning.engine.folding import fold

# Rarer entries of the census list are mostly misspellings and ordinary words.
_FEWEST_BEARERS = 1000
_FEWEST_BEARERS_WITHOUT_SURNAME = 20_000
# "Maria" is written about 0.01 times in a billion words for each bearer; "Filha" and "Não", over 50 times.
_MOST_FREQUENCY_A_BEARER = 1e-9
_PARTICLE = rf"(?i:{'|'.join(sorted(vocabulary.NAME_PARTICLES))})"
_CAPITALISED = r"[A-ZÀ-Ý](?:[a-zà-ÿ]{2,30}+|[A-ZÀ-Ý]{2,30}+)\b"
_CANDIDATE = re.compile(rf"\b{_CAPITALISED}")
_SURNAMES = re.compile(rf"(?: (?:{_PARTICLE} )?(?!{_PARTICLE}\b){_CAPITALISED}){{1,4}}")
_LEAD_REACH = 48
_LEAD = re.compile(r"\b(?P<word>[a-z]++)[.,:!]?(?: (?:e|eh|is|com|o|a)){0,2}\s\Z")
# In "Prefeitura de ..." or "Padaria ...", the name goes on from a capitalised word inside a sentence.
_INSIDE_A_LONGER_NAME = re.compile(rf"[a-zà-ÿ] [A-ZÀ-Ý][a-zà-ÿ]++ (?:{_PARTICLE} )?\Z|\b[Ee]m \Z")
# This looks ahead, so that every word of a folded text is tried as the first of a pair.
WORD_PAIR = re.compile(rf"(?<![a-z])([a-z]++)(?=[ ._-]{{1,2}}(?:{_PARTICLE} )?([a-z]++))")


@cache
def given_names(fewest_bearers: int = _FEWEST_BEARERS) -> frozenset[str]:
    """Load the census's names, without those that Portuguese writes far more often than their bearers explain."""
    from wordfreq import get_frequency_dict  # It is slow to import, and only a scan needs it.

    written = defaultdict[str, float](float)
    for word, frequency in get_frequency_dict("pt", "small").items():
        written[fold(word)] += frequency
    table = files("kb_assets.cleaning.lang").joinpath("data/given-names.csv").read_text(encoding="utf-8")
    rows = (line.split(",") for line in table.lower().splitlines()[1:])
    return frozenset(
        name
        for name, bearers in rows
        if int(bearers) >= fewest_bearers and written[name] <= int(bearers) * _MOST_FREQUENCY_A_BEARER
    )


def find_names(passage: Passage, *, brazilian: bool) -> Iterator[Hit]:
    present = given_names() & passage.words
    if not present:
        return
    for word in _CANDIDATE.finditer(passage.text):
        is_given = passage.folded[word.start() : word.end()] in present
        if is_given and (hit := _name_at(passage, word, brazilian)):
            yield hit
    if not vocabulary.SURNAMES.isdisjoint(passage.words):
        for pair in WORD_PAIR.finditer(passage.folded):
            is_full_name = pair[2] in vocabulary.SURNAMES and pair[1] in present
            if is_full_name and not is_namesake(passage, pair.start()):
                yield Hit("full_name", pair.start(), pair.end(2))


def is_namesake(passage: Passage, start: int) -> bool:
    """Whether the name at `start` is that of a town, a street, a law or a firm."""
    labels = set(passage.labels_before(start)[:1])
    if labels & (vocabulary.TITLES | vocabulary.NAME_ANNOUNCERS):
        return False
    inside = _INSIDE_A_LONGER_NAME.search(passage.text, max(0, start - _LEAD_REACH), start)
    return bool(inside or labels & vocabulary.NAMESAKES)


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
    enough = surnames or (in_prose and fold(given[0]) in given_names(_FEWEST_BEARERS_WITHOUT_SURNAME))
    is_announced = lead_word in vocabulary.NAME_ANNOUNCERS or (in_prose and lead_word in vocabulary.GREETINGS)
    if enough and is_announced:
        return Hit("announced_name", start, end)
    if surnames and in_prose and not is_namesake(passage, start):
        later = set(fold(surnames[0]).split()) - vocabulary.NAME_PARTICLES
        is_personal = len(later) > 1 or lead_word in vocabulary.ARTICLES
        if is_personal and later.isdisjoint(vocabulary.ACCOUNT_WORDS):
            return Hit("full_name", start, end)
    return None
