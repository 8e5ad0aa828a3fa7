"""Matches misspelt words to the base's own, by a noisy channel (Kernighan, Church and Gale, 1990).

The base keeps only stems, so the candidates are the dictionary's words and the base says which of them it uses.
A word that the base lacks is evidence that the question is off its topics, so in doubt a word stays.
"""

import math
import re
from collections.abc import Iterable
from functools import cache

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.lexicon import frequency, in_use
from kb_assets.db.queries import Connection, queries
from kb_assets.search.reading.slips import BY_EAR, LIKELY, UNLIKELY, lemmas, readings
from kb_assets.settings import Language

_SQL = queries("reading")
# A word that touches a digit or the punctuation of a path, an address or code is part of an identifier.
_WORD = re.compile(r"""(?<![^\s("'“,])[^\W\d_]{3,24}(?=[)"'”,.!?;:]*(?!\S)|,)""")
_MOST_SUSPECTS = 24
_MOST_TERMS = 6
_LONGEST_ACRONYM = 5
# These are frequencies on the Zipf scale. Mistakes of the ear recur, so they reach higher than slips.
_EVERYDAY = 4.5
_SURELY_A_WORD = 3.3
_SURELY_NO_SLIP = 2.5
_RARER_FORM = 0.5
_RAREST_MEANT = 2.0
_STOP_WORD_TICKETS = 20
_ABSENT = 0.1  # The tickets that a word counts for when the base lacks it.


def corrections(text: str, reader: Connection, language: Language) -> dict[str, str]:
    """Give each misspelt word as typed, with the word to search for."""
    is_shouted = text.isupper()
    folded = {word: fold(word) for word in _WORD.findall(text) if is_shouted or not _is_code(word)}
    suspects = [word for word in dict.fromkeys(folded.values()) if _is_suspect(word)][:_MOST_SUSPECTS]
    if not suspects:
        return {}
    near = {typed: readings(typed, language) for typed in suspects}
    likely = {typed: _in_dictionary(typed, near[typed], language) for typed in suspects}
    asked = {*suspects, *(word for each in likely.values() for word in each)}
    tickets = _tickets("tickets_of_words", asked, reader, language)
    best = {typed: _likeliest(typed, likely[typed], tickets, language) for typed in suspects}
    meant = {typed: word for typed, word in best.items() if word and tickets[word]}
    lost = [word for word in suspects if not (word in meant or tickets[word] or _frequency(word, language))]
    for typed in lost[:_MOST_TERMS]:
        if term := _product_term(typed, near[typed], reader, language):
            meant[typed] = term
    return {word: _as_written(meant[bare], word, language) for word, bare in folded.items() if bare in meant}


def mended(text: str, meant: dict[str, str]) -> str:
    return _WORD.sub(lambda word: meant.get(word[0], word[0]), text) if meant else text


def _is_code(word: str) -> bool:
    return len(word) <= _LONGEST_ACRONYM if word.isupper() else not word[1:].islower()


def _is_suspect(word: str) -> bool:
    return word.isascii() and frequency(word) < _SURELY_A_WORD


def _frequency(word: str, language: Language) -> float:
    if language == "portuguese":
        return frequency(word)
    share = _english_shares().get(word)
    return math.log10(share) + 9 if share else 0


@cache
def _english_shares() -> dict[str, float]:
    """Load the long English list. The cleaning's is too short for an English base: it lacks "emulator"."""
    import wordfreq

    return wordfreq.get_frequency_dict("en", "large")


def _tickets(statement: str, each: Iterable[str], reader: Connection, language: Language) -> dict[str, int]:
    rows = reader.all(tuple[str, int | None], _SQL[statement], {"each": " ".join(each), "language": language})
    return {word: _STOP_WORD_TICKETS if tickets is None else tickets for word, tickets in rows}


def _in_dictionary(typed: str, near: dict[str, float], language: Language) -> dict[str, float]:
    """Keep the candidates that are words, and frequent enough for the typed one to be only their misspelling."""
    # The list lacks many forms of a word that it has: "deslogando".
    used = max(
        [
            _frequency(typed, language),
            *(_frequency(lemma, language) - _RARER_FORM for lemma in lemmas(typed, language)),
        ]
    )
    # Every short string is a slip away from some word.
    dearest = {3: BY_EAR, 4: LIKELY}.get(len(typed), UNLIKELY)
    listed = in_use(near) if language == "portuguese" else near.keys() & _english_shares().keys()
    return {
        word: cost
        for word in listed
        if (cost := near[word]) <= dearest
        and len(word) > 2 + (len(typed) == 3)
        and _frequency(word, language) >= _needed(used, cost)
    }


def _needed(used: float, cost: float) -> float:
    if used and cost <= BY_EAR:
        return used + 0.3
    if used > _SURELY_NO_SLIP:
        return math.inf
    return used + cost + 0.7 if used else _RAREST_MEANT


def _likeliest(
    typed: str, likely: dict[str, float], tickets: dict[str, int], language: Language
) -> str | None:
    """Give the best candidate. Those that the base lacks compete too, so that "pizsa" is not read as "pisa"."""
    # A misspelling may be in a ticket too, or share a stem with a word that is, so a word of the base can give way.
    scores = {
        word: min(_frequency(word, language), _EVERYDAY) / 2 - cost + math.log10(tickets[word] or _ABSENT) / 2
        for word, cost in likely.items()
        if not tickets[typed] or tickets[word] > tickets[typed] * 10**cost
    }
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _product_term(typed: str, near: dict[str, float], reader: Connection, language: Language) -> str | None:
    """Look among the base's stems for a term that no dictionary has. Stemming takes at most a vowel from one."""
    if len(typed) < 5:
        return None
    stems = {
        word: word[:-1] if word[-1] == typed[-1] and word[-1] in "aeo" else word
        for word, cost in near.items()
        if cost <= LIKELY and len(word) >= 5
    }
    tickets = _tickets("tickets_of_stems", {*stems, *stems.values()}, reader, language)
    scores = {
        word: math.log10(held) - near[word]
        for word, stem in stems.items()
        if (held := tickets.get(word) or tickets.get(stem))
    }
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _as_written(word: str, typed: str, language: Language) -> str:
    """Give a folded word its accents back, and the case of the typed one."""
    if language == "portuguese" and (used := frequency(word)):
        import wordfreq

        # The list is in buckets of a hundredth of a step, so a word's frequency says where its spelling is.
        bucket = wordfreq.get_frequency_list("pt", "large")[round((9 - used) * 100)]
        word = next((each for each in bucket if len(each) == len(word) and fold(each) == word), word)
    return word.upper() if typed.isupper() else word.capitalize() if typed.istitle() else word
