"""How a history uses each word: mostly in lower case, or capitalised and beside no person, as a product is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.lexicon import GIVEN, SURNAME, kind_of
from kb_assets.cleaning.lang.name_words import GREETINGS, ROLES, SIGN_OFFS, TITLES

_FEWEST_TICKETS = 5
_BEFORE_A_PERSON = TITLES | ROLES | GREETINGS | SIGN_OFFS
# A piece of an address, login or path is no word: it is in lower case whoever it names.
_WORD = re.compile(r"(?<![\w@/\\])(?<!\w\.)[^\W\d_]{2,}+(?![\w@/\\]|\.\w)")


def usage_of(tickets: Iterable[Iterable[str]]) -> dict[str, str]:
    """Give "lower" or "impersonal" for each folded word that the tickets' texts show to be so."""
    counts: Counter[tuple[str, str]] = Counter()
    for texts in tickets:
        counts.update({use for text in texts for use in _uses(text)})
    usage = {}
    for word in {word for (word, _), count in counts.items() if count >= _FEWEST_TICKETS}:
        lower, capital, personal = (counts[word, use] for use in ("lower", "capital", "personal"))
        if lower >= _FEWEST_TICKETS and lower > capital + personal:
            usage[word] = "lower"
        elif capital >= _FEWEST_TICKETS and capital >= 10 * personal:
            usage[word] = "impersonal"
    return usage


def _uses(text: str) -> Iterator[tuple[str, str]]:
    written = ["", *_WORD.findall(text), ""]
    words = fold("\n".join(written)).split("\n")
    capitals = [at for at, word in enumerate(written) if word.istitle() or word.isupper()]
    # Someone who types no capital past the first word writes names in lower case too.
    if capitals and capitals[-1] > 1:
        yield from {(word, "lower") for word, form in zip(words, written, strict=True) if form.islower()}
    names = {at for at in capitals if kind_of(words[at]) & (GIVEN | SURNAME)}
    leading = set(re.findall(r"\b([A-ZÀ-Þ]\w++) (?=[A-ZÀ-Þ])", text)) if names else set()
    alone = {line.partition(",")[0].strip(" -.!") for line in text.splitlines()}  # It signs or addresses.
    for at in capitals:
        beside = words[at - 1] in _BEFORE_A_PERSON or not names.isdisjoint((at - 2, at - 1, at + 1))
        opens_a_name = at in names and written[at] in leading
        yield words[at], "personal" if beside or opens_a_name or written[at] in alone else "capital"
