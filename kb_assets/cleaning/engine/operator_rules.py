"""The operator's rules file: words and patterns to keep or to remove, without writing code."""

import hashlib
import json
import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.normalise import plain_characters
from kb_assets.cleaning.engine.spans import Page, Span, settle
from kb_assets.cleaning.engine.verdict import MARKER, MARKER_NAMES
from kb_assets.errors import KbError

_KEYS = {"keep": {"words", "pattern"}, "remove": {"words", "pattern", "marker", "secret", "confirmed"}}
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")


@dataclass(frozen=True, order=True)
class Rule:
    """One word or one pattern. A word is matched whole, whatever its case and accents."""

    source: str
    is_word: bool
    marker: str = ""
    secret: bool = False


@dataclass(frozen=True)
class OperatorRules:
    keep: tuple[Rule, ...] = ()
    remove: tuple[Rule, ...] = ()

    def __hash__(self) -> int:
        return hash(self.digest)  # Hashing every rule again for each text would cost more than reading it.

    @cached_property
    def digest(self) -> str:
        meaning = [sorted(map(astuple, set(rules))) for rules in (self.keep, self.remove)]
        return hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:16]

    @cached_property
    def _matchers(self) -> dict[str, list[tuple[re.Pattern[str], bool, str]]]:
        secret = [rule for rule in self.remove if rule.secret]
        return {"keep": _compiled(self.keep), "remove": _compiled(self.remove), "secret": _compiled(secret)}

    def unless_kept(self, page: Page, spans: list[Span]) -> list[Span]:
        """Leave out the spans that lie wholly inside what a `keep` rule matches."""
        kept = settle(self._find("keep", page)) if spans else []
        starts = [span.start for span in kept]
        return [s for s in spans if not (at := bisect_right(starts, s.start)) or kept[at - 1].end < s.end]

    def removed(self, page: Page) -> Iterator[Span]:
        return self._find("remove", page)

    def secrets(self, page: Page) -> Iterator[Span]:
        return self._find("secret", page)

    def _find(self, purpose: str, page: Page) -> Iterator[Span]:
        for regex, is_word, marker in self._matchers[purpose]:
            for match in regex.finditer(page.folded if is_word else page.text):
                start, end = match.span("value" if "value" in regex.groupindex else 0)
                around = max(0, start - 12)
                written = MARKER.finditer(page.text, around, end + 12)
                if start < end and not any(old.start() <= start and end <= old.end() for old in written):
                    yield Span(start, end, marker, f"{marker}.rules_file")


def _compiled(rules: Iterable[Rule]) -> list[tuple[re.Pattern[str], bool, str]]:
    matchers = []
    words: dict[str, list[str]] = {}
    for rule in sorted(rules, key=lambda rule: (-len(rule.source), rule)):
        if rule.is_word:
            words.setdefault(rule.marker, []).append(r"\s{1,20}".join(map(re.escape, rule.source.split())))
        else:
            matchers.append((re.compile(rule.source), False, rule.marker))
    for marker, alternatives in words.items():
        matchers.append((re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)"), True, marker))
    return matchers


def parse_rules(toml: str) -> OperatorRules:
    try:
        tables = tomllib.loads(toml)
    except tomllib.TOMLDecodeError as error:
        raise _refusal("the file", f"is not TOML ({error}); write patterns in 'single quotes'") from None
    found: dict[str, set[Rule]] = {"keep": set(), "remove": set()}
    for table, entries in tables.items():
        is_list_of_tables = isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)
        if table not in _KEYS or not is_list_of_tables:
            raise _refusal(f"`{table}`", "is not an entry; start each one with [[keep]] or [[remove]]")
        for number, entry in enumerate(entries, start=1):
            found[table].update(_read_entry(table, f"[[{table}]] number {number}", entry))
    return OperatorRules(tuple(sorted(found["keep"])), tuple(sorted(found["remove"])))


def _read_entry(table: str, place: str, entry: dict[str, Any]) -> Iterator[Rule]:
    if unknown := sorted(entry.keys() - _KEYS[table]):
        raise _refusal(place, f"has the unknown key `{unknown[0]}`; use {', '.join(sorted(_KEYS[table]))}")
    if "words" not in entry and "pattern" not in entry:
        raise _refusal(place, "matches nothing; give it `words` or a `pattern`")
    secret, confirmed = entry.get("secret", False), entry.get("confirmed", False)
    if not isinstance(secret, bool) or not isinstance(confirmed, bool):
        raise _refusal(place, "needs true or false, without quotes, for `secret` and `confirmed`")
    marker = entry.get("marker", "SEGREDO" if secret else "REMOVIDO")
    if marker not in MARKER_NAMES.split():
        raise _refusal(place, f"has an unknown marker; use one of {MARKER_NAMES}")
    words = entry.get("words", [])
    if not isinstance(words, list) or not all(isinstance(word, str) and word.strip() for word in words):
        raise _refusal(place, 'needs `words` to be a list of texts, such as ["Projeto Aurora"]')
    marker = marker if table == "remove" else ""
    for word in words:
        folded = Page(fold(plain_characters(word))).folded
        yield Rule(" ".join(folded.split()), True, marker, secret and confirmed)
    if "pattern" in entry:
        yield Rule(_checked_pattern(place, entry["pattern"]), False, marker, secret and confirmed)


def _checked_pattern(place: str, pattern: object) -> str:
    if not isinstance(pattern, str):
        raise _refusal(place, "needs `pattern` to be one text in 'single quotes'")
    pattern = plain_characters(pattern)  # The text is normalised, so a decomposed accent would match nothing.
    try:
        regex = re.compile(pattern)
    except (re.error, OverflowError) as error:
        where = f" at character {error.pos}" if isinstance(error, re.error) else ""
        raise _refusal(place, f"has a pattern that is no regular expression{where}; correct it") from None
    if regex.fullmatch(""):
        raise _refusal(place, "has a pattern that matches empty text; make it need at least one character")
    # Time stays linear only if each attempt is bounded, and no repeat holds another or a choice.
    bare = _ESCAPE_OR_CLASS.sub("x", pattern)
    if re.search(r"(?<![}?])[*+]|\{\d*,\}", bare):
        raise _refusal(place, "has a pattern with no limit of length; write {1,40} in place of + or *")
    if re.search(r"(?:,\d+\}|[^(]\?|\|)[^(]*\)\{\d*,?(?:[6-9]|\d\d)", bare):
        raise _refusal(place, "has a pattern that repeats a group of varying form; repeat it 5 times at most")
    return pattern


def _refusal(place: str, fault: str) -> KbError:
    return KbError("bad_rules", f"In the rules file, {place} {fault}.")


def read_rules(file: Path) -> OperatorRules:
    """Read the operator's rules. A missing file means that there are none."""
    try:
        return parse_rules(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return OperatorRules()
    except UnicodeDecodeError:
        raise KbError("bad_rules", f"{file} is not UTF-8. Save it as UTF-8.") from None
