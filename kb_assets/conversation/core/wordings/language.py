"""Loads the language's data, and turns a message into its plain words."""

import re
import tomllib
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from kb_assets.cleaning.engine.folding import fold

_DATA = Path(__file__).with_name("pt.toml")
_EXAMPLES = Path(__file__).with_name("pt-examples.txt")
_WORD = re.compile(r"[^\W_]+|[?%\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}|([aeiou])\2\b")


class Language(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    yes: tuple[str, ...]
    confirm: tuple[str, ...]
    undo: tuple[str, ...]
    neutral: tuple[str, ...]
    choices: tuple[str, ...]
    shorthand: str
    fillers: str
    frames: str
    negations: str
    contrasts: str
    hedges: str
    places: tuple[str, ...]
    last: str
    sounds: tuple[tuple[str, str], ...]
    fields: dict[str, tuple[str, ...]]
    labels: dict[str, str]
    questions: dict[str, dict[str, tuple[str, ...]]]
    always: dict[str, tuple[str, ...]]
    needs: dict[str, tuple[str, ...]]
    spoilers: dict[str, tuple[str, ...]]
    calls: dict[str, tuple[str, ...]]
    remarks: dict[str, str]
    cues: dict[str, str]

    def words(self, text: str) -> list[str]:
        """Give a message's words without case, accents, drawn-out letters or shorthand."""
        plain = _DRAWN_OUT.sub(lambda run: run[1] or run[2], fold(text))
        return [word for each in _WORD.findall(plain) for word in self._longhand.get(each, [each])]

    def sound(self, word: str) -> str:
        """Spell a word by ear, so that most misspellings of it come out the same."""
        for pattern, letters in self.sounds:
            word = re.sub(pattern, letters, word)
        return word

    def meaning_of(self, *names: str) -> str | None:
        plain = (" ".join(self.words(name)) for name in names)
        found = (
            meaning for name in plain for meaning, label in self._labels.items() if label.fullmatch(name)
        )
        return next(found, None)

    def says(self, remark: str, text: str) -> bool:
        """Tell whether a whole message, but for its fillers, is one of the `remarks`."""
        said = (word for word in self.words(text) if word.isalnum() and word not in self.filler_words)
        return bool(self._remarks[remark].fullmatch(" ".join(said)))

    def examples(self) -> dict[str, list[str]]:
        examples: dict[str, list[str]] = defaultdict(list)
        section = ""
        for line in _EXAMPLES.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                section = line.strip("[]")
            elif line and not line.startswith("#"):
                examples[section] += line.split(" | ")
        return dict(examples)

    @cached_property
    def filler_words(self) -> frozenset[str]:
        return frozenset(self.fillers.split())

    @cached_property
    def negation_words(self) -> frozenset[str]:
        return frozenset(self.negations.split())

    @cached_property
    def cue_patterns(self) -> dict[str, re.Pattern[str]]:
        return {name: _any_of(patterns) for name, patterns in self.cues.items()}

    @cached_property
    def hedge_pattern(self) -> re.Pattern[str]:
        return _any_of(self.hedges)

    @cached_property
    def _remarks(self) -> dict[str, re.Pattern[str]]:
        return {name: _any_of(patterns) for name, patterns in self.remarks.items()}

    @cached_property
    def _labels(self) -> dict[str, re.Pattern[str]]:
        return {name: _any_of(patterns) for name, patterns in self.labels.items()}

    @cached_property
    def _longhand(self) -> dict[str, list[str]]:
        pairs = (each.split("=") for each in self.shorthand.split())
        return {short: full.split("_") for shorts, full in pairs for short in shorts.split(",")}


def _any_of(patterns: str) -> re.Pattern[str]:
    either = "|".join(patterns.split()).replace("_", " ").replace("*", r"\w*").replace("~", r"(?: \S+){0,3} ")
    return re.compile(rf"(?<!\S)(?:{either})(?!\S)")


LANGUAGE = Language.model_validate(tomllib.loads(_DATA.read_text(encoding="utf-8")))
