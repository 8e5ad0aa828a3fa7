"""Finds typed words in a ticket, whatever their accents, letter case, number and hyphens."""

import re
from functools import lru_cache

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.investigation.tickets.reports import Report, is_everyday, words_of

# People say these of any subject.
_EMPTY = re.compile(
    r"(?:erro|falha|problema|duvida|chamado|reclamac(?:ao|oe)|ticket|error|failure|problem|issue|bug)s?"
)
# Endings that are one word's singular and plural, the longest first.
_ENDINGS = (
    ("oes", "aes", "aos", "ao"),
    ("ies", "ie", "ys", "y"),
    ("ais", "als", "al"),
    ("eis", "els", "el"),
    ("ois", "ols", "ol"),
    ("ns", "ms", "m", "n"),
    ("es", "s", "e", ""),
)
_SHORTEST_STEM = 3


def folded_words(phrase: str) -> list[str]:
    return list(dict.fromkeys(fold(word) for word in words_of(phrase)))


def telling_words(phrase: str) -> list[str]:
    return [word for word in folded_words(phrase) if not (is_everyday(word) or _EMPTY.fullmatch(word))]


def found_in(report: Report, phrase: str) -> list[str]:
    """Give a phrase's words as a ticket has them, folded: most of the telling ones, or else all run together.

    Its module and version may stand for some of them, as in "pix no financeiro".
    """
    text = fold(without_markers(f"{report.title}\n{report.text}"))
    words, whole = _patterns(phrase)
    matches, labels = (
        [each.search(text) for each in words],
        fold(f"{report.module or ''}\n{report.version or ''}"),
    )
    had = sum(bool(match or each.search(labels)) for each, match in zip(words, matches, strict=True))
    if (found := [match[0] for match in matches if match]) and 2 * had > len(words):
        return found
    return [match[0]] if whole and (match := whole.search(text)) else []


@lru_cache(maxsize=64)
def _patterns(phrase: str) -> tuple[list[re.Pattern[str]], re.Pattern[str] | None]:
    words = folded_words(phrase)
    whole = _pattern("".join(words)) if len(words) > 1 else None
    return [_pattern(word) for word in telling_words(phrase) or words], whole


def _pattern(word: str) -> re.Pattern[str]:
    """Match a word in the singular or the plural, however it is split: `nfe` is `NF-e`, and `qrcode` is `QR Code`."""
    splits = ((word.removesuffix(end), group) for group in _ENDINGS for end in group if word.endswith(end))
    stems = (each for each in splits if each[0][-1:].isalpha() and len(each[0]) >= _SHORTEST_STEM)
    stem, endings = next(stems, (word, ("s", "")))
    # Between digits a separator counts, or 10.9 would be 109.
    pieces = re.findall(r"\d+(?:[-_.]\d+)*|[^\W_]", stem)
    body = "[-_. ]?".join(map(re.escape, pieces))
    return re.compile(rf"(?<![^\W_]){body}-?(?:{'|'.join(endings)})(?![^\W_])")
