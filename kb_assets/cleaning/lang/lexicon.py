"""What is known of one folded word: how common it is, and whether people are called by it.

The lists load when they are first used, so a process that needs none pays for none.
"""

import math
import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.lang import name_words

# Frequencies are on the Zipf scale: 3 is once in a million words, 6 once in a thousand.
_RAREST_READ = 1.5
_RARE = 3.0
_UNSURE_SURNAMES = name_words.AMBIGUOUS_SURNAMES | name_words.EVERYDAY_SURNAMES
_PET_NAME = re.compile("(.{4,}?)z?(?:inh[ao]|ao)")


# The kinds of word are bits of a plain integer, because they are tested for every word and a Flag is slow.
GIVEN = 1  # It is a given name when capitalised.
POPULAR = 2  # It is so surely a given name that it counts in lower case too.
MAYBE_GIVEN = 4
SURNAME = 8
MAYBE_SURNAME = 16
RARE = 32
NEVER = 64
BRAND = 128  # Alone it is a firm or a product, even in a person's place: "falei com a Unimed".
SURE = GIVEN | SURNAME
LISTED = SURE | MAYBE_GIVEN | MAYBE_SURNAME


@cache
def _frequencies(code: str) -> dict[str, float]:
    import wordfreq

    # The list is in buckets of a hundredth of a step, from the commonest words down.
    buckets = wordfreq.get_frequency_list(code, "large" if code == "pt" else "small")
    known: dict[str, float] = {}
    for index in reversed(range(min(len(buckets), int((9 - _RAREST_READ) * 100)))):
        known.update(dict.fromkeys(fold(" ".join(buckets[index])).split(), 9 - index / 100))
    return known


@cache
def _highest_frequencies() -> dict[str, float]:
    portuguese, english = _frequencies("pt"), _frequencies("en")
    return portuguese | {word: used for word, used in english.items() if used > portuguese.get(word, 0.0)}


@cache
def _bearers() -> dict[str, str]:
    cells = _read("given-names.csv").lower().replace(",", " ").split()
    return dict(zip(cells[2::2], cells[3::2], strict=True))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_read(f"{name}.txt").split())


def is_listed(word: str, name: str) -> bool:
    return word in listed(name)


def _read(name: str) -> str:
    return (files("kb_assets.cleaning.lang") / "data" / name).read_text(encoding="utf-8")


def frequency(word: str) -> float:
    """Give a word's Zipf frequency in Portuguese or English, whichever is higher, since support text mixes them."""
    return _highest_frequencies().get(word, 0.0)


def in_use(words: Collection[str]) -> set[str]:
    """Give those of these words that have a frequency."""
    return {word for code in ("pt", "en") for word in filter(_frequencies(code).__contains__, words)}


def is_english(word: str) -> bool:
    return _frequencies("en").get(word, 0.0) > 4.5


def foreignness(word: str) -> float:
    """Give how much more a word is used in English than in Portuguese."""
    return _frequencies("en").get(word, 0.0) - _frequencies("pt").get(word, 0.0)


def is_portuguese(word: str) -> bool:
    """Whether a word is far more used in Portuguese than in English, which a product's name is not."""
    return foreignness(word) < -1.5


def is_verb(word: str) -> bool:
    """Whether a word is an imperative or a present tense, as "edite" and "analisa" are, though both are names too."""
    stem = word[:-1]
    return word[-1] in "ae" and len(stem) > 3 and min(frequency(f"{stem}ar"), frequency(f"{stem}ado")) > 3.4


def is_given_name(word: str) -> bool:
    return bool(kind_of(word) & GIVEN)


def bearers(word: str) -> int:
    return int(_bearers().get(word, 0))


def is_borne(word: str) -> bool:
    """Whether somebody is called by a word that is not among the commonest."""
    is_known = bearers(word) or word in listed("foreign-names") or word in listed("wordlike-surnames")
    return bool(is_known) and frequency(word) < 4.8


def has_bearers(word: str, fewest: int = 100) -> bool:
    """Whether the census has people of this name, however common the word is otherwise: Pacífico, Nenê."""
    return bearers(word) >= fewest and word not in name_words.NAMESAKES


def is_surname(word: str) -> bool:
    return word in listed("surnames")


@remembered
def kind_of(word: str) -> int:
    if word in name_words.NEVER_NAMES or word in name_words.PARTICLES:
        return NEVER
    used = frequency(word)
    kind = _as_given_name(word, used) | BRAND * (word in listed("brands"))
    if word in _UNSURE_SURNAMES:
        kind = kind & MAYBE_GIVEN | MAYBE_SURNAME
    elif is_surname(word) or (used < 3.5 and len(word) > 5 and word.endswith(name_words.SURNAME_ENDINGS)):
        kind |= SURNAME
    return kind | RARE if used < _RARE and len(word) > 2 else kind


def _is_plain_surname(word: str) -> bool:
    return is_surname(word) and word not in _UNSURE_SURNAMES


def _is_pet_name(word: str) -> bool:
    """Whether a word is a name's diminutive or augmentative: Vanessinha, Cleitinho, Marcão."""
    if not (pet := _PET_NAME.fullmatch(word)):
        return False
    stem = re.sub("gu$", "g", re.sub("qu$", "c", pet[1]))
    names = (stem + ending for ending in ("", "a", "o", "e", "on", "os", "ia", "io"))
    return any(bearers(name) > 20_000 or _is_plain_surname(name) for name in names)


def _as_given_name(word: str, used: float) -> int:
    if word in name_words.AMBIGUOUS_GIVEN or word in name_words.PRODUCT_LIKE_GIVEN:
        return MAYBE_GIVEN
    if word in name_words.HOMOGRAPHS or (bearers(word) > 5000 and used < 4 and is_verb(word)):
        return GIVEN
    if word in name_words.NICKNAMES:
        return GIVEN | POPULAR
    if used < (3.6 if word.endswith("inho") else _RARE) and _is_pet_name(word):
        return GIVEN | POPULAR
    if used < 2 and len(word) > 6 and word.endswith(name_words.GIVEN_ENDINGS) and word not in _bearers():
        return GIVEN
    if not (people := bearers(word)) or len(word) < 3 or word in name_words.NAMESAKES:
        return 0
    # A name is written about as often as it is borne. One written far more often is also a word.
    excess = used - math.log10(people)
    if excess < 0.1 and people >= 1000:
        return GIVEN | POPULAR if excess < -0.2 and (len(word) > 3 or people > 20_000) else GIVEN
    if excess < 0.1 and len(word) > 4:
        return GIVEN | POPULAR if used < 2 and people >= 150 and len(word) > 6 else GIVEN
    return MAYBE_GIVEN if excess < 1.3 and used < 4.2 else 0
