"""Routine 3: dates of birth. A label decides by rule, and any other date is a guess for the judge."""

import re
from bisect import bisect_left
from functools import lru_cache

from kb_assets.cleaning.engine.judge import Evidence, odds
from kb_assets.cleaning.engine.spans import Page, any_of
from kb_assets.cleaning.identifiers.context import ENDS, NAME_MARKER, NEAR, OWNER, STARTS, after, anywhere
from kb_assets.cleaning.lang.identifier_words import DATE_CUES
from kb_assets.cleaning.lang.lexicon import SURE, kind_of

_MONTH = "(?:jan|fe[vb]|mar|a[bp]r|ma[iy]|jun|jul|ago|aug|se[tp]|o[uc]t|nov|de[zc])[a-z]{0,6}"
_OF = "(?:[ ]de[ ]|[ /-])"
_WHOLE = rf"""\d\d?(?:/\d\d?/(?:\d\d)?|[ .-][01]?\d[ .-](?:19|20))\d\d | \d{{4}}[/-]\d\d[/-]\d\d
    | \d\d?[o°]?{_OF}{_MONTH}{_OF}\d{{2,4}}"""
_LOOSE = rf"""(?:{_WHOLE} | \d\d?(?:[ ]?[ /.-][ ]?\d\d?){{2}}(?:\d\d)? | \d{{8}} | [0-3]\d[01]\d{{3}}
    | \d\d/\d\d(?:\d\d)? | \d\d?{_MONTH}\d{{2,4}}
    | (?:\d\d?o?|primeiro|(?<=dia[ ]|aos[ ])\w+(?:[ ]e[ ]\w+)?){_OF}{_MONTH}\b (?:[ ]de[ ]\w+(?:[ ]e[ ]\w+)?)?
    | {_MONTH}[ ]\d\w{{0,3}},?[ ]\d{{4}}) (?!\d)"""
_TOKEN = re.compile(
    rf"""[^\W\d]\w* | [^\w \[\]] | (?P<BORN>\[NASCIMENTO\]) | (?P<NAME>{NAME_MARKER})
    | (?P<DATE>{_WHOLE}) | (?P<number>\d++(?!\w)) | \w+""",
    re.VERBOSE,
)
_KINDS = {"BORN": "BORN", "NAME": "NAME", "DATE": "DATE", "number": "9"}
_DIGITS = re.compile(r"\d+")
_YEARS = (1915, 1975, 1990, 2000, 2010, 2020, 2024)
_AFTER = [f"after {year}" for year in _YEARS]
_CUE = re.compile("|".join(f"(?P<{kind}>{any_of(stems)})" for kind, stems in DATE_CUES.items()))
_EMPTY_FIELD = re.compile(r"0?1\D0?1\D19[07]0|3[01]\D12\D1[89][69]9|19[07]0-01-01")


@lru_cache(maxsize=100_000)
def _token(word: str, is_capitalised: bool) -> str:
    """Give a word's kind, in capitals, or its stem. A name reads the same masked or not."""
    word = word.lower()
    if is_capitalised and kind_of(word) & SURE:
        return "NAME"
    cue = _CUE.match(word)
    return str(cue.lastgroup).upper() if cue else word[:5]


def _tokens(page: Page, start: int, end: int) -> list[str]:
    text, tokens, last = page.text, [], ""
    for match in _TOKEN.finditer(page.folded, start, end):
        kind = match.lastgroup
        token = _KINDS[kind] if kind else _token(match[0], text[match.start()].isupper())
        if token != last:
            tokens.append(last := token)
    return tokens


def _side(side: str, tokens: list[str]) -> Evidence:
    """Describe the tokens on one side of a date, from the nearest outwards."""
    words, cues = [*filter(str.isalnum, tokens)], [*filter(str.isupper, tokens)]
    gap = 0
    for word in words:
        if gap == 3 or word.isupper():
            break
        gap += len(word) > 2
    facts: Evidence = []
    for name, row in (("token", tokens), ("word", words), ("cue", cues)):
        facts += f"{side}{name} {row[0] if row else ''}", f"{side}{name} {' '.join(row[:2])}"
    return [*facts, f"{side}gap {gap} {cues[:1]}", *map(side.__add__, words[:4] + cues)]


def evidence(page: Page, start: int, end: int) -> Evidence:
    year = int(max(_DIGITS.findall(page.folded, start, end)[::-1], key=len))
    year += 0 if year > 99 else 1900 if year > 30 else 2000
    return [
        *_AFTER[: bisect_left(_YEARS, year)],
        *_side("<", _tokens(page, max(0, start - 100), start)[::-1]),
        *_side(">", _tokens(page, end, end + 50)),
    ]


def _is_birth_date(page: Page, start: int, end: int) -> bool:
    return not _EMPTY_FIELD.match(page.folded, start) and odds("birth_dates", evidence(page, start, end)) > 0


LABELLED = after(
    "NASCIMENTO.label",
    "*nascimento *nasc *nascto nascido nascida nasceu nasci aniversario niver *birth birthday "
    "birthdate born nacimento nasimento nacido nacida naceu dn d_n dob d_o_b",
    # In a pasted chat, the answer is on the next line, after its author.
    rf"{OWNER} (?: , | \?(?:\n[^\n]{{1,60}}?:[ ])? )? {NEAR} (?:(?:em|aos|on|no|dia):?[ ]){{0,2}}",
    _LOOSE,
)
# A log gives the old date and the new one.
CHANGED = after("NASCIMENTO.changed", "NASCIMENTO", r"\] \s{1,3} (?:para|pra|to|-?>) :?[ ]", _LOOSE)
# It is the seventh field of an HL7 patient segment.
IN_HL7 = after("NASCIMENTO.hl7", "pid", r"(?:\|[^|\n]{0,200}+){6} \|", r"\d{8,14}")
GUESSED = anywhere(
    "NASCIMENTO.judge", rf"{STARTS} (?:{_WHOLE}) {ENDS}", "9/99|/9999|9.9999|9-99| 9999", _is_birth_date
)
