"""Patterns that are searched only in a text that shows one of their cues.

Python tries every phrase of a list at every word. The cues are pieces of plain text, of which each match must
hold one, and one pass looks for them all. They are worked out from the pattern, so they cannot fall behind it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from re import _parser  # type: ignore[attr-defined]
from sys import maxsize
from typing import Any

import ahocorasick

Parts = Iterable[tuple[Any, Any]]  # A pattern as Python parses it: each part has a kind and a value.

_MOST_SPELLINGS = 300
_LONG_ENOUGH = 10


class Cues:
    """Tells whether a text holds any of some strings."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for cue in cues:
            self._automaton.add_word(cue, None)
        self._automaton.make_automaton()

    def show_in(self, text: str) -> bool:
        return any(self._automaton.iter(text))


class CuedPattern:
    """Gives what `re.compile(pattern, flags)` would. It is compiled when first used, as most never are."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    @cached_property
    def _cues(self) -> Cues:
        return Cues(cues_of(self.pattern, self._flags))

    def may_match(self, text: str) -> bool:
        return self._cues.show_in(text)

    def search(self, text: str, start: int = 0, end: int = maxsize) -> re.Match[str] | None:
        return self._regex.search(text, start, end) if self._cues.show_in(text[start:end]) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._regex.finditer(text) if self._cues.show_in(text) else iter(())

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._regex.match(text, start)

    def findall(self, text: str, start: int = 0, end: int = maxsize) -> list[str]:
        return self._regex.findall(text, start, end)


def cues_of(pattern: str, flags: int = 0) -> set[str]:
    """Give strings of which every match of a pattern holds one."""
    parsed = _parser.parse(pattern, flags)
    if parsed.state.flags & re.IGNORECASE or "" in (cues := _best_cues(parsed)):
        raise ValueError("A match of this pattern need hold no plain text.")
    return cues


def _best_cues(parts: Parts) -> set[str]:
    """Give the most telling cues of a sequence: the spellings of a run of its parts, or the cues of one part."""
    choices, run = [], {""}
    for kind, value in parts:
        spellings = _spellings([(kind, value)])
        if spellings and len(run) * len(spellings) <= _MOST_SPELLINGS:
            run = {start + end for start in run for end in spellings}
            choices.append(run)
            continue
        choices.append(run := spellings or {""})
        if kind is _parser.BRANCH:
            choices.append(set[str]().union(*map(_best_cues, value[1])))
        elif kind is _parser.SUBPATTERN and not value[1] & re.IGNORECASE:
            choices.append(_best_cues(value[-1]))
    return max(choices, key=lambda cues: min(_LONG_ENOUGH, *map(len, cues)), default={""})


def _spellings(parts: Parts) -> set[str] | None:
    """Give every text that a sequence may match, unless there are too many."""
    run = {""}
    for kind, value in parts:
        ways: list[set[str] | None] = [None]
        if kind is _parser.LITERAL:
            ways = [{chr(value)}]
        elif kind in (_parser.AT, _parser.ASSERT, _parser.ASSERT_NOT):  # These take no text.
            continue
        elif kind is _parser.IN:
            ways = [_spellings([each]) for each in value]
        elif kind is _parser.BRANCH:
            ways = list(map(_spellings, value[1]))
        elif kind is _parser.MAX_REPEAT and value[:2] == (0, 1):
            ways = [{""}, _spellings(value[2])]
        if None in ways:
            return None
        run = {start + end for way in ways for end in way or () for start in run}
        if len(run) > _MOST_SPELLINGS:
            return None
    return run
