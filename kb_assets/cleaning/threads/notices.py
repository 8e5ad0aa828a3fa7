"""Routine 4: messages that a program wrote, as far as one message alone shows it.

A notice that says anything beyond the ticket's handling, such as the reason for a transfer, is left to the
templates, which see the whole history.
"""

import re

from kb_assets.cleaning.engine.spans import WORD
from kb_assets.cleaning.lang.phrases import in_any_language, words_in_any_language
from kb_assets.cleaning.threads.courtesy import end_of_greeting

_LABEL = re.compile(rf"[\[*( ]{{0,4}}{in_any_language('AUTOMATIC_LABELS')} ?[-:.\])*\n]\W{{0,8}}")
_NOTICE = re.compile(in_any_language("NOTICES"))
_BOUNCE = re.compile(in_any_language("BOUNCES"))
_HANDLING = words_in_any_language("HANDLING_SUBJECTS", "HANDLING_WORDS", "FUNCTION_WORDS")
_CALENDAR = words_in_any_language("CALENDAR_WORDS")
_FILLED_IN = re.compile(r"\[[a-z]+\]|https?://\S+")
_KEY = re.compile(r"\b[a-z]{2,10}-\d+")
_LONGEST_NOTICE = 1000


def plain_words(folded: str) -> list[str]:
    """Give the words of a text, without what a program fills in: markers, numbers, dates, keys and links."""
    bare = _FILLED_IN.sub(" ", folded)
    if "-" in bare:
        bare = _KEY.sub(" ", bare)
    return [word for word in WORD.findall(bare) if word not in _CALENDAR]


def is_automatic(folded: str) -> bool:
    """Whether a program wrote a message, which is given folded and without its greeting."""
    start = folded[:_LONGEST_NOTICE]
    if _BOUNCE.match(start):
        return "[email]" in start and "\n" in start
    if label := _LABEL.match(start):
        # The label alone may be a customer's subject: "Mensagem automática: não chega aos pacientes".
        is_notice = _NOTICE.match(start, end_of_greeting(start, label.end()))
        return bool(is_notice) or _HANDLING.issuperset(plain_words(start))
    is_notice = _NOTICE.match(start) if len(folded) <= _LONGEST_NOTICE else None
    return bool(is_notice) and _HANDLING.issuperset(plain_words(start))
