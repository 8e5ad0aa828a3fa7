"""Routine 4: messages that a program wrote. A notice that says more is left to the templates."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files
from itertools import combinations, pairwise

from kb_assets.cleaning.engine.judge import Evidence, odds
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.spans import WORD
from kb_assets.cleaning.lang.phrases import anywhere, words_in_any_language

_NOTICE = anywhere("NOTICES")
_TELLS = anywhere("REMEDIES", "EXPLANATIONS", "CHANGES", "CONFIRMATIONS", "REFUSALS")
HANDLING = words_in_any_language("HANDLING_SUBJECTS", "HANDLING_WORDS", "FUNCTION_WORDS")
_CALENDAR = words_in_any_language("CALENDAR_WORDS")
_FILLED_IN = re.compile(r"\[[a-z]+\]|https?://\S+|\b[a-z]{2,10}-\d+")
_MARKER = re.compile(r"\[[a-z]+\]")
_KEY_TAIL = re.compile(r"-\d")
_ONLY_LETTERS = bytes(code if WORD.match(chr(code)) else ord(" ") for code in range(256))
# The ticket's subject follows these.
_SUBJECT = re.compile(r"(assunto|subject|\A.{0,20}(?:automatic|tempor|auto.?repl).{0,12}):.{0,90}\n")
KINDS_FILE = files("kb_assets.cleaning.lang") / "data" / "automatic-stems.json"
_KINDS = {stem: kind for kind, each in json.loads(KINDS_FILE.read_bytes()).items() for stem in each.split()}
_NO_SIGN = {"NEW", "DESK", "USUAL", "TROUBLE", "ASK", "FIX"}
_LONGEST, _START = 700, 250


def plain_words(folded: str) -> list[str]:
    """Give the words of a text, without what a program fills in: markers, numbers, dates, keys and links."""
    rest = (_FILLED_IN if "://" in folded or _KEY_TAIL.search(folded) else _MARKER).sub(" ", folded)
    latin = rest.encode("latin-1", "ignore")  # Bytes split several times faster than a pattern finds words.
    is_latin = len(latin) == len(rest)
    words = latin.translate(_ONLY_LETTERS).decode("latin-1").split() if is_latin else WORD.findall(rest)
    return words if _CALENDAR.isdisjoint(words) else [word for word in words if word not in _CALENDAR]


@remembered
def is_automatic(folded: str) -> bool:
    """Whether a program wrote a message, which is given without its greeting."""
    return bool(_NOTICE.match(folded) and HANDLING.issuperset(plain_words(folded))) or is_auto_reply(folded)


@remembered
def is_auto_reply(folded: str) -> bool:
    """Whether a message is only an absence, a receipt, a bounce or the like."""
    if len(folded) <= _LONGEST:
        return bool(facts := evidence(folded, _KINDS)) and odds("automatic", facts) > 0
    start = folded[:_START]  # Only a bounce is long, and its start shows it.
    return "[email]" in start and "DELIVERY" in map(_KINDS.get, stems(start)) and is_auto_reply(start)


def stems(folded: str) -> list[str]:
    has_field = ":" in folded and "\n" in folded
    return [word[:6] for word in plain_words(_SUBJECT.sub(r"\1 ", folded) if has_field else folded)]


def evidence(folded: str, kind_of: Mapping[str, str]) -> Evidence:
    """Describe a message that shows two signs, asks nothing and has few other words."""
    words = [] if "? " in folded or folded.endswith("?") else stems(folded)
    kinds = [kind_of.get(word, "NEW") for word in words]
    if len(set(kinds) - _NO_SIGN) < 2 or kinds.count("DESK") + kinds.count("NEW") > 1 + len(words) / 4:
        return []
    broad = [word if kind == "USUAL" else kind for word, kind in zip(words, kinds, strict=True)]
    return [
        *words,
        *(" ".join(pair) for row in (words, broad) for pair in pairwise(["^", *row, "$"])),
        *(f"{kind}>{count}" for kind in set(kinds) for count in range(min(kinds.count(kind), 4))),
        *map("+".join, combinations(sorted(set(kinds)), 2)),
        *(sign for sign in ('"', "[email]", "[pessoa]") if sign in folded),
        f"tells={bool(_TELLS.search(folded))}",
    ]
