"""Routine 2: passwords in people's own words. "A senha é Verde77" is masked; "a senha expirou" stays.

Each token near a word about passwords or getting in is a candidate, and a fitted judge weighs its evidence.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import takewhile
from string import ascii_uppercase, digits
from typing import NamedTuple

from kb_assets.cleaning.engine.cues import Cues
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.judge import Evidence, odds
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.spans import Labels, Page, Span, settle
from kb_assets.cleaning.identifiers.logins import is_state
from kb_assets.cleaning.lang import password_words as words
from kb_assets.cleaning.lang.lexicon import frequency, is_given_name, is_portuguese, is_verb
from kb_assets.cleaning.secrets.shapes import is_placeholder

_BEFORE = 60
_REACH = {"password": 220, "short": 80, "access": 100}
_LABELS = Labels(words.LABELS)
_SPEAKS_OF_ONE = Cues(
    max(label.lstrip("*").split("_"), key=len)
    for labels, kind in words.LABELS
    if kind != "access"
    for label in labels.split()
)
_TYPICAL = re.compile(r"9(?<=[a-z]{3}9)99|[@#$!&*](?<=[a-z9]{2}.)(?:[a-z]{0,20}9|(?<=99.))")
_MAY_HOLD_ONE = re.compile(r'[9:/"@#]| com \w++(?! \w)|(?:fi|ria) (?:e|eh|era) ')
_TOKEN = re.compile(
    r"""\n\s*+ (?: \[?\d\d?[/:]\d\d[\d/:, ]{0,18}+\]?[ -]{0,3} [^\n:]{1,40}+:[ ] )?  # A chat's header is a line break.
      | \[[A-Z]++\] | (?:\$\{|<)[^\s<>{}]{1,40}[>}] | [^\W\d][\w.-]{0,40}+ (?= = | :(?!//) )
      | [^\W\d_]{2,30}+ (?>(?:-[a-z]++)?) (?= [,!*]++(?!\w) | ,\w+, | /(?i:senha|pass) )
      | (?: [\w@\#$] | (?<!\S)[!&%](?=\w) | (?<!\S)[-/.\\]++(?=\w) ) (?: [^\s"“”;|]* [\w@\#$!&%+] )? (?:\*(?!\*))?
      | [=-]+> | [^\s*]""",
    re.VERBOSE,
)
_NEVER = re.compile(
    r"""\d\d?(?::\d\d){1,2}(?:h|hs|hrs|[ap]m)? | \d\d?h(?:\d\d|s|rs)? | \d{1,4}(?:[oa]|min|ms|px|[kmg]b) | r\$.*
      | 0x[\da-f]++ | \d{15,} | \d+[*x]\d+ | h\d\..* | \w+@[\da-f]{7,8}
      | (?:win(?:dows)?|office|excel|wpa|sha|md|tls|pkcs\#?)\d{1,4}
      | .*(?:://|\\|[a-z][(\[{=]|\('|[<>]).* | www\..* | [-/.].* | [^@]++@[\w-]++(?:\.\w++){1,5} | (?:ctrl|alt)\+.*""",
    re.VERBOSE,
)
_PHRASE = re.compile(
    r"""(?<=[\s(:]["“']) [^\s"“”']++ (?:[ ][^\s"“”']++){1,5} (?=["”'])
      | [^\W\d]++ (?:[ ][^\W\d]++){0,3}? [ ]\d{1,6}+ (?![\w/:]|[.,]\d) | [^\W\d]++ (?:[ ][^\W\d]++){1,3} $""",
    re.VERBOSE | re.MULTILINE,
)


class _Token(NamedTuple):
    start: int
    end: int
    kind: str  # It is "word", "number", "mixed", or empty for what cannot be a password.
    name: str  # A common word or a sign stands for itself, and anything else for its kind.
    role: str


_ROLES = {word: role for role, listed in reversed(words.ROLES.items()) for word in listed}
_CLASSES = str.maketrans(f"{ascii_uppercase}{digits}@$!*&%", "A" * 26 + "9" * 10 + "#" * 6)
_CLOSE = {f"number label distance={step}" for step in range(3)}
_PROSE = ("word", "describes", "of", "thing", ",")
_EDGE = _Token(0, 0, "", "\n", "\n")


def find_passwords(page: Page) -> Iterator[Span]:
    """A common word is a greater loss than a rare one, so it needs better odds, and a number near its label worse."""
    for span, evidence in candidates(page):
        zipf = frequency(page.folded[span.start : span.end]) if "word" in evidence else 0
        is_close = span.end - span.start > 5 and not _CLOSE.isdisjoint(evidence)
        if odds("passwords", evidence) > (-1.5 if is_close else zipf and min(1, max(-1, zipf - 3.7))):
            yield span


def candidates(page: Page) -> Iterator[tuple[Span, Evidence]]:
    labels = dict(_LABELS.ends(page))
    # Words about getting in are common, so one counts only if something that could be a value is near it.
    telling = (
        end
        for end in labels
        if labels[end] != "access" or _MAY_HOLD_ONE.search(page.shape, max(0, end - 40), end + 70)
    )
    windows = [Span(end - _BEFORE, end + _REACH[labels[end]], "") for end in telling]
    typical = _TYPICAL.finditer(page.shape) if "9" in page.shape else ()
    windows += [Span(at.end() - _BEFORE, at.end() + 40, "") for at in typical]
    for window in settle(windows) if windows else ():
        tokens = [_EDGE] * 6
        for match in _TOKEN.finditer(page.text, max(0, window.start), window.end):
            start, end = match.span()
            kind, name, role = _read("…" if start == window.start > 0 or end == window.end else match[0])
            tokens.append(_Token(start, end, kind, name, labels.get(end, role)))
        yield from _in_window(page, tokens + [_EDGE] * 2)


def _in_window(page: Page, tokens: list[_Token]) -> Iterator[tuple[Span, Evidence]]:
    label = cue = -99
    for at, token in enumerate(tokens):
        if token.kind and _is_candidate(page, tokens, at, label, cue):
            facts = (
                _around(tokens, at, at) + _since(tokens, label, at, "label") + _since(tokens, cue, at, "cue")
            )
            yield _candidate(page, token.start, token.end, token.kind, facts)
        is_led = at - label < 12 and tokens[at - 1].role in ("assigns", "and", ":", '"', "password")
        if is_led and token.start and (phrase := _PHRASE.match(page.text, token.start, token.start + 80)):
            inside = list(takewhile(lambda each: 0 < each.end <= phrase.end(), tokens[at : at + 12]))
            facts = [f"first={token.role}", *(f"holds={each.role}" for each in inside[1:])]
            facts += _around(tokens, at, at + len(inside) - 1) + _since(tokens, label, at, "label")
            yield _candidate(page, *phrase.span(), "phrase", facts)
        label = at if token.role == "password" else label
        cue = at if token.role in ("short", "access") else cue


def _is_candidate(page: Page, tokens: Sequence[_Token], at: int, label: int, cue: int) -> bool:
    """The weaker the label, the more a token must look like a password. "Mudar@123" needs none."""
    start, end, kind, name, _ = tokens[at]
    is_another_keys = (
        page.text[start - 1] == "="
        and at - max(label, cue) > 2
        and (kind != "mixed" or tokens[at - 2].role == "thing")
    )
    if is_another_keys or page.text.startswith(("()", "( ", '="'), end):
        return False
    if "password" in [each.role for each in tokens[at + 1 : at + 6]] and tokens[at + 1].role != ",":
        return True
    if at - label < 24:
        # A word of the language that merely follows another is part of the sentence.
        is_prose = kind == "word" and frequency(page.folded[start:end]) > 2 and tokens[at - 1].role in _PROSE
        return not (is_prose and tokens[at + 1].role not in ("\n", "spelling"))
    if kind != "mixed":
        return at - cue < 9 and (name == kind or tokens[at - 1].role in ("assigns", "and", ":", "/"))
    is_before_cue = any(each.role == "access" for each in tokens[at : at + 9])
    is_typical = re.fullmatch(r"[^\W_]+[@#$!&*]+[A-Z]?[a-zà-ü]*\d*|[^\W\d_]+123\d*", page.text[start:end])
    return bool(is_typical) or (end - start < 30 and (max(label, cue) > 0 or is_before_cue))


def _candidate(page: Page, start: int, end: int, kind: str, facts: Evidence) -> tuple[Span, Evidence]:
    """A number, a word and a mix need different surroundings, so each fact about those is also told by kind."""
    by_kind = [f"{kind} {fact}" for fact in facts if fact[0] != "~"]
    evidence = [kind, *facts, *by_kind, *_looks(page.text[start:end], kind)]
    return Span(start, end, "SEGREDO", f"SEGREDO.judged_{kind}"), evidence


@remembered
def _read(token: str) -> tuple[str, str, str]:
    """Give a token's kind, name and role."""
    word = fold(token)
    if not re.search(r"\w", token) or token[0] in "[\n":
        sign = token if token[1:2].isupper() else words.SIGNS.get(token[0], token[0])
        return "", sign, sign
    kind = "number" if word.isdecimal() else "word" if word.replace("-", "").isalpha() else "mixed"
    name = "é" if token.lower() in ("é", "eh") else word if kind == "word" and frequency(word) > 4 else kind
    role = "assigns" if name == "é" else _ROLES.get(word.rpartition("_")[2], kind)
    is_common = kind == "word" and (is_state(word) or (frequency(word) > 5.4 and role != "weak"))
    is_never = is_placeholder(token) or _NEVER.fullmatch(word) or re.fullmatch(r"[A-Z]{2,8}-\d+", token)
    return "" if is_common or is_never or not 2 < len(token) <= 80 else kind, name, role


@remembered
def _looks(value: str, kind: str) -> tuple[str, ...]:
    """Give the evidence in a candidate's own characters."""
    folded = fold(value)
    shape = re.sub(r"(.)\1+", r"\1", re.sub(r"[^\W\dA_]", "a", value.translate(_CLASSES)))
    stem = max(re.findall("[a-z]*", folded), key=len)
    is_adjective = all(frequency(stem.removesuffix("s")[:-1] + ending) > 2 for ending in ("os", "as"))
    facts = (
        f"shape={shape[:6]}",
        f"length={bisect((4, 5, 6, 8, 11, 15, 22), len(value))}",
        f"digits={bisect((1, 2, 3, 4, 5, 7), sum(map(str.isdecimal, value)))}",
        f"stem={bisect((2, 4), len(stem))} {int(frequency(stem) * 1.5)}",
        f"language={is_portuguese(stem)} {frequency(stem) > 0}",
        f"ending={folded[-2:] if folded.isalpha() else ''}",
        f"verb={bool(stem) and is_verb(stem)} adjective={is_adjective} name={is_given_name(folded)}",
        f"role={_read(stem or '0')[2]}",
        *(f"pair={shape[at : at + 2]}" for at in range(len(shape) - 1)),
        *(name for name, pattern in words.TRAITS.items() if re.search(pattern, folded)),
    )
    return tuple(f"{kind} {fact}" for fact in facts)


def _around(tokens: Sequence[_Token], first: int, last: int) -> Evidence:
    third, second, before = tokens[first - 3 : first]
    after, beyond = tokens[last + 1], tokens[last + 2]
    ahead = [token.role for token in tokens[last + 1 : last + 7]]
    return [
        *(
            f"-1={before.role}",
            f"-2={second.role}",
            f"-3={third.role}",
            f"1={after.role}",
            f"2={beyond.role}",
        ),
        *(f"~-2={second.name}", f"~-1={before.name}", f"~1={after.name}"),
        f"between={before.role} {after.role}",
        f"~after={second.role} {before.name}",
        f"~label next={after.name} {ahead.index('password')}" if "password" in ahead else "no label next",
    ]


def _since(tokens: Sequence[_Token], label: int, at: int, name: str) -> Evidence:
    """Give the evidence in the way from a label to the candidate."""
    if at - label > 60:
        return [f"no {name}"]
    way = [token.role for token in tokens[label + 1 : at]]
    stops = "".join(role for role in way if role in ("\n", ".", "?", ":", ",", "[SEGREDO]"))
    return [
        f"{name} distance={bisect((1, 2, 3, 5, 8, 13, 25), len(way))}",
        f"{name} stops={stops[:3]}",
        f"~{name}={tokens[label].name} {tokens[label].role} {len(way) < 3}",
        *(f"{name} passes={role}" for role in way if role not in ("word", "describes", "of")),
        *(f"{name} after={token.role}" for token in tokens[max(0, label - 4) : label]),
        *(f"~{name} follows={token.name}" for token in tokens[label - 2 : label]),
    ]


@remembered
def unanswered_label(message: str) -> str:
    """Give the last sentences about a password, if none has been given since. The next message may hold it."""
    if not _SPEAKS_OF_ONE.show_in(fold(message[-1000:])):
        return ""
    page = Page(message[-1000:])
    end = max((end for end, kind in _LABELS.ends(page) if kind != "access"), default=0)
    if not end or "[SEGREDO]" in page.text[end:]:
        return ""
    return page.text[:end].rpartition("\n")[2][-_BEFORE:] + page.text[end:].partition("\n")[0][:100]


def find_repeated(page: Page, secrets: frozenset[str]) -> Iterator[Span]:
    """Find known secrets wherever they stand, unless they are common words or short numbers."""
    for token in _TOKEN.finditer(page.text) if secrets else ():
        value = token[0] if token[0] in secrets else token[0].rstrip("!*")
        is_telling = value in secrets and len(value) > 4 and value not in words.WEAK_PASSWORDS
        if is_telling and not (value.isalpha() and frequency(fold(value)) > 4):
            yield Span(token.start(), token.start() + len(value), "SEGREDO", "SEGREDO.repeated")
