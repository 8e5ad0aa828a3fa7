"""Which of the operator's rules may match in a ticket, at any pass and in any view, told without cleaning it.

Between passes, markers take the place of words, and trimming joins lines. So a rule may match there though it does
not in the text as written. But each of its stretches that can hold no bracket or line break must then match in that
text, whatever stands around it. In doubt a rule may match, which only costs a cleaning.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import ahocorasick

from kb_assets.cleaning.engine.operator_rules import Rule
from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.cleaning.engine.views import views

_Test = Callable[[str], object]
_SEAMS = "[]\n\xa0"  # The last is what a view puts between glued words.
_PIECE = re.compile(r"[^\s\[\]]+")


class Reach:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._words: dict[Rule, set[str]] = {}
        self._patterns: dict[Rule, _Test] = {}
        for rule in rules:
            if rule.is_word:
                self._words[rule] = set(_PIECE.findall(rule.source))
            else:
                parsed = _parser.parse(rule.source)
                self._patterns[rule] = _needs(parsed, parsed.state)
        self._pieces = ahocorasick.Automaton()
        for piece in set().union(*self._words.values()):
            self._pieces.add_word(piece, piece)
        self._pieces.make_automaton()

    def rules_in(self, texts: Iterable[str]) -> set[Rule]:
        """Give the rules that may match while these texts are cleaned."""
        if not (self._words or self._patterns):
            return set()
        whole = "\n".join(view.text for text in set(texts) for view in views(text, split=False))
        found = {piece for _, piece in self._pieces.iter(Page(whole).folded)} if self._pieces else set()
        return {rule for rule, pieces in self._words.items() if pieces <= found} | {
            rule for rule, test in self._patterns.items() if test(f"{whole}\n{MARKER_NAMES}")
        }


def _needs(items: Iterable[Any], state: Any) -> _Test:
    """Give a test that every text passes in which this sequence of a parsed pattern can come to match."""
    tests: list[_Test] = []
    for is_plain, run in groupby(items, partial(_is_plain, state)):
        if is_plain:
            tests.append(_compiled(state, run).search)
        else:
            tests += (_needs_within(kind.name, parts, state) for kind, parts in run)
    return lambda text: all(test(text) for test in tests)


def _needs_within(kind: str, parts: Any, state: Any) -> _Test:
    if kind == "BRANCH":
        choices = [_needs(choice, state) for choice in parts[1]]
        return lambda text: any(test(text) for test in choices)
    has_flags_of_its_own = kind == "SUBPATTERN" and any(parts[1:3])
    return _needs(parts[3] if kind == "SUBPATTERN" and not has_flags_of_its_own else (), state)


def _is_plain(state: Any, item: Any) -> bool:
    """Tell whether an item of a parsed pattern neither looks at its surroundings nor can match a seam."""
    kind, parts = item
    match kind.name:
        case "LITERAL" | "NOT_LITERAL" | "IN":
            return not _compiled(state, [item]).search(_SEAMS)
        case "MAX_REPEAT" | "MIN_REPEAT":
            inner = parts[2]
        case "SUBPATTERN" if not any(parts[1:3]):
            inner = parts[3]
        case "BRANCH":
            inner = [each for choice in parts[1] for each in choice]
        case _:
            return False
    return all(_is_plain(state, each) for each in inner)


def _compiled(state: Any, items: Iterable[Any]) -> re.Pattern[str]:
    pattern: re.Pattern[str] = _compiler.compile(_parser.SubPattern(state, list(items)))
    return pattern
