"""Routine 7: the solution as it is shown, without the vocative and the formulas around its answer.

The thread keeps those words, so this may cut more boldly than trimming does.
An answer whose own subject is the right to appeal can be mistaken for that formula.
"""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import NAME, by_language, in_any_language, words_in_any_language
from kb_assets.cleaning.threads.body import QUOTED
from kb_assets.cleaning.threads.code_blocks import blank_code
from kb_assets.cleaning.threads.courtesy import end_of_closing, end_of_greeting
from kb_assets.cleaning.threads.statements import sentences, statement, subject_words
from kb_assets.settings import Language
from kb_assets.ticket import ATTACHMENT

FILE_CHARACTERS = 2000

_GREETINGS, _TITLES = in_any_language("GREETINGS"), in_any_language("TITLES")
_OPENING = re.compile(
    rf"""
    (?: (?-x:{in_any_language("PREAMBLES")}), | (?-x:{in_any_language("ANNOUNCEMENTS")})[,:]?
      | (?-x:{_GREETINGS}),?\ \[cliente\]\ (?![,.])
      | (?:(?-x:{_GREETINGS}|car[oa]|ilm[oa])\.?\ )? (?:(?-x:{_TITLES})\ ?)? @?{NAME}
        (?: \ d[aeo]s?\ \w+,(?=\n) | \ ?[,:!] (?!\s*\[|\ d[oae]\ ) | \.?(?=\n|\ (?-x:{_TITLES})) )
    ) \s*
    """,
    re.VERBOSE,
)
# Masking misses some names. Capitals beside a greeting show them.
_PROPER = r"(?:(?:[A-ZÀ-Ú][a-zà-ú]+\.?|d[aeo]s?) ){0,4}[A-ZÀ-Ú][a-zà-ú]+"
_NAME_FIRST = re.compile(r"[A-ZÀ-Ú][a-zà-ú]+, ")
_NAME_AFTER = re.compile(rf"\.? (?:{_PROPER}|{NAME.upper()})(?:[,!:]|\.?\n)\s*")
_GREETING = re.compile(rf"{_GREETINGS}|{_TITLES}|car[oa]")
_FORMULA = by_language("FORMULAS")
_BOOKKEEPING = by_language("BOOKKEEPING")
_OFFICE = re.compile(rf"(?:{'|'.join(sorted(words_in_any_language('OFFICES')))})\b[^.:]*$")
_SITE = re.compile(r"(?:https?://|www\.)[\w.-]+/?(?!\S)")
_SMALL_WORDS = words_in_any_language("FUNCTION_WORDS")
_IN_A_SIGNATURE = _SMALL_WORDS | words_in_any_language("CONTACT_LABELS")
_NOT_A_SIGNATURE = re.compile(r"[>=_{}`]|://|\w\.\w|[A-Za-z]-?\d|\d[A-Za-z]|[a-z][A-Z]|\b(?i:p\.?s|obs)\b")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_CUTS = 8
_LONGEST_FORMULA = 500


def to_show(text: str, role: str | None, language: Language) -> str:
    """Give what is published of the text that solves a ticket. At least one sentence always stays."""
    text = text.partition(QUOTED)[0].strip() or text
    folded = fold(text)
    start = _start(text, folded, language)
    shown = _without_ending(text[start:], folded[start:], language).strip()
    # Only a small word is sure to be no command, in which a capital would be a mistake.
    if fold(shown.split(" ", 1)[0]) in _SMALL_WORDS | {"nao", "sim"}:
        shown = shown[0].upper() + shown[1:]
    if role == ATTACHMENT and len(shown) > FILE_CHARACTERS:
        return shown[:FILE_CHARACTERS].rsplit(maxsplit=1)[0].rstrip()[: FILE_CHARACTERS - 1] + "…"
    return shown


def _start(text: str, folded: str, language: Language) -> int:
    at = 0
    for _ in range(_MOST_CUTS):
        greeting, name = _GREETING.match(folded, at), _NAME_FIRST.match(text, at)
        first = sentences(text[at : at + _LONGEST_FORMULA + 1])
        span = slice(at, at + (first[0].stop if first else 0))
        if opening := _OPENING.match(folded, at) or (greeting and _NAME_AFTER.match(text, greeting.end())):
            end = opening.end()
        elif name and end_of_greeting(folded, name.end()) > name.end():
            end = name.end()
        elif (end := end_of_greeting(folded, at)) == at and _is_formula(text[span], folded[span], language):
            end = span.stop
        if end in (at, len(text)):
            break
        at = end
    return at


def _without_ending(text: str, folded: str, language: Language) -> str:
    """Drop the formulas among the last sentences, and the names and titles under a formula or an office's name."""
    spans, prose = list(sentences(text)), blank_code(folded)
    kept: list[str] = []
    signature: list[str] = []
    while len(spans) > 1 and len(kept) < _MOST_CUTS:
        span = spans.pop()
        sentence, above = text[span], text[spans[-1]]
        if prose[span] != folded[span]:
            is_formula = is_signature = False
        elif above.rstrip().endswith(":"):  # What a colon announces stays, unless that is a survey's link.
            is_formula, is_signature = False, _is_formula(above, folded[spans[-1]], language)
        else:
            is_signature = _is_signature(sentence)
            signs = is_signature and above.endswith("\n") and bool(_OFFICE.match(folded[span]))
            is_formula = signs or _is_formula(sentence, folded[span], language)
        if is_formula:
            signature = []
        elif is_signature:
            signature.append(sentence)
        else:
            kept, signature = [*kept, *signature, sentence], []
    return "".join([*(text[span] for span in spans), *signature[::-1], *kept[::-1]])


def _is_formula(sentence: str, folded: str, language: Language) -> bool:
    if len(sentence) > _LONGEST_FORMULA:
        return False
    if (end := end_of_closing(folded)) and (
        _is_signature(sentence[end:]) or sentence.endswith(",\n") or not subject_words(folded[end:], language)
    ):
        return True
    if _BOOKKEEPING[language].search(folded) and not subject_words(folded, language):
        return True
    return bool(_FORMULA[language].search(folded)) and not statement(sentence, folded, language).tells


def _is_signature(line: str) -> bool:
    line = _SITE.sub("", line)
    prose = any(word[0].islower() and fold(word) not in _IN_A_SIGNATURE for word in _WORD.findall(line))
    return not prose and not _NOT_A_SIGNATURE.search(line)
