"""Routine 4: messages that a program wrote, as far as one message alone shows it.

A notice that says anything beyond the ticket's handling, such as the reason for a transfer, is left to the
templates, which see the whole history.
"""

import re

from kb_assets.cleaning.phrases import in_any_language, words_in_any_language

_LABEL = re.compile(rf"[\[*( ]{{0,4}}{in_any_language('AUTOMATIC_LABELS')} ?[-:.\])*\n]\W{{0,8}}")
_NOTICE = re.compile(in_any_language("NOTICES"))
_BOUNCE = re.compile(in_any_language("BOUNCES"))
_HANDLING = words_in_any_language("HANDLING_SUBJECTS", "HANDLING_WORDS", "FUNCTION_WORDS")
_WORD_OR_FIELD = re.compile(r"\[[a-z]+\]|https?://\S+|[a-z]+-\d+|([a-z]+)")
_LONGEST_NOTICE = 1000


def plain_words(folded: str) -> list[str]:
    """The words of a text, without what a program fills in: markers, numbers, keys and links."""
    return list(filter(None, _WORD_OR_FIELD.findall(folded)))


def is_automatic(folded: str) -> bool:
    """`folded` is a message after its greeting."""
    if _BOUNCE.match(folded):
        return True
    start = folded[:_LONGEST_NOTICE]
    if label := _LABEL.match(start):
        # The label alone may be a customer's subject: "Mensagem automática: não chega aos pacientes".
        return bool(_NOTICE.search(start, label.end())) or _HANDLING.issuperset(plain_words(start))
    return (
        len(folded) <= _LONGEST_NOTICE
        and bool(_NOTICE.match(start))
        and _HANDLING.issuperset(plain_words(start))
    )
