"""Routine 3: dates of birth. A label decides by rule, and any other date is a guess for the judge."""

import re
from itertools import groupby, takewhile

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
    rf"(?P<born>\[NASCIMENTO\])|(?P<date>{_WHOLE})|(?P<name>{NAME_MARKER})|\w+|[^ \[\]]", re.VERBOSE
)
_CUE = re.compile("|".join(f"(?P<{kind}>{any_of(stems)})" for kind, stems in DATE_CUES.items()))
_EMPTY_FIELD = re.compile(r"0?1\D0?1\D19[07]0|3[01]\D12\D1[89][69]9|19[07]0-01-01")


def _token(page: Page, match: re.Match[str]) -> str:
    """Give a word's kind, in capitals, or its stem. A name reads the same masked or not."""
    word = match[0].lower()
    if kind := match.lastgroup or (page.text[match.start()].isupper() and kind_of(word) & SURE and "name"):
        return kind.upper()
    cue = _CUE.match(word)
    return str(cue.lastgroup).upper() if cue else "9" if word.isdecimal() else word[:5]


def evidence(page: Page, start: int, end: int) -> Evidence:
    year = int(max(re.findall(r"\d+", page.folded[start:end])[::-1], key=len))
    year += 0 if year > 99 else 1900 if year > 30 else 2000
    facts = [f"after {limit}" for limit in (1915, 1975, 1990, 2000, 2010, 2020, 2024) if year > limit]
    for side, step, window in (("<", -1, (max(0, start - 100), start)), (">", 1, (end, end + 50))):
        found = (_token(page, match) for match in _TOKEN.finditer(page.folded, *window))
        tokens = [token for token, _ in groupby(found)][::step]
        words, cues = [*filter(str.isalnum, tokens)], [*filter(str.isupper, tokens)]
        for name, row in (("token", tokens), ("word", words), ("cue", cues)):
            facts += [f"{side}{name} {' '.join(row[:size])}" for size in (1, 2)]
        gap = [word for word in takewhile(lambda word: not word.isupper(), words) if len(word) > 2]
        facts += [side + fact for fact in (f"gap {min(len(gap), 3)} {cues[:1]}", *words[:4], *cues)]
    return facts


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
