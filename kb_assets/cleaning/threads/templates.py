"""Routine 5: texts that repeat across the history, and which of them are noise.

Repetition only makes a candidate. Agents also repeat their best answers, and customers their commonest
complaint, so a candidate is noise only when its words are about handling the ticket.
"""

import math

from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.lang.phrases import by_language, words_in_any_language
from kb_assets.cleaning.threads.body import Body, body_of
from kb_assets.cleaning.threads.citations import points_to_a_ticket
from kb_assets.cleaning.threads.notices import HANDLING, plain_words
from kb_assets.cleaning.threads.signals import closes_for_silence
from kb_assets.hashing import hash64
from kb_assets.settings import Language

_SUBJECTS = words_in_any_language("HANDLING_SUBJECTS")
_FUNCTION_WORDS = words_in_any_language("FUNCTION_WORDS")
_ANSWER = by_language("REMEDIES", "EXPLANATIONS", "CHANGES")
_BOOKKEEPING = by_language("BOOKKEEPING")
_REQUEST = by_language("REQUESTS")
_LONGEST_TEMPLATE = 3000
_LONGEST_POINTER = 200
_WIDESPREAD = 50


@remembered
def fingerprint(masked: str) -> int | None:
    """Hash a message's words to a signed 64-bit number, ignoring what was filled in or written around them."""
    try:
        return fingerprint_of(body_of(masked))
    except Exception:  # The same routines run again when the thread is read, and hold the message there.
        return None


@remembered
def fingerprint_of(body: Body) -> int | None:
    if len(body.text) > _LONGEST_TEMPLATE:
        return None
    words = plain_words(body.folded)
    # "Duplicado do chamado 12" repeats, yet the number is all that it has to say.
    if len(words) < 2 or (len(body.text) <= _LONGEST_POINTER and points_to_a_ticket(body.text, body.folded)):
        return None
    # The same words with a link added may be pointing at the fix.
    if "://" in body.folded:
        words.append("://")
    return hash64(" ".join(words))


def min_tickets(history_size: int) -> int:
    """Give how many tickets make a repeated text a candidate: 4, rising slowly to 20 in a history of 90,000."""
    return max(4, math.isqrt(history_size) // 15)  # Chance repeats grow with the history.


def is_noise(sample: str, language: Language, tickets: int, marked_solution: int) -> bool:
    """Whether a candidate, seen in `tickets` tickets and marked as the solution so many times, is noise."""
    folded = body_of(sample).folded
    words = [word for word in plain_words(folded) if word not in _FUNCTION_WORDS]
    if not words or _ANSWER[language].search(folded):
        return False
    handling = sum(word in HANDLING for word in words) / len(words) if _SUBJECTS.intersection(words) else 0
    if marked_solution * 5 >= tickets:
        # Some helpdesks mark whatever closes the ticket, even "encerrado por falta de retorno".
        return closes_for_silence(folded, language) or (
            handling == 1 and bool(_BOOKKEEPING[language].search(folded))
        )
    return handling >= (0.5 if tickets >= _WIDESPREAD else 0.65) or bool(_REQUEST[language].search(folded))
