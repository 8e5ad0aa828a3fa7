"""Routine 7: what a message says about the ticket's outcome.

It reads phrases, so irony, an unusual wording or a change of status that left no message gives no signal.
"""

import re

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.lang.phrases import by_language, words_in_any_language
from kb_assets.settings import Language

_CONFIRMATION = by_language("CONFIRMATIONS")
_REFUSAL = by_language("REFUSALS")
_REOPENING = by_language("REOPENINGS")
_SILENCE = by_language("SILENCES")
_HEDGES = words_in_any_language("HEDGES")
_HEDGES_OF_A_REFUSAL = _HEDGES - {"ainda", "nao", "not", "t", "can", "to", "assim"}
_CLAUSE_END = re.compile(r"[.,;:!?\n]")
_WORD = re.compile(r"[a-z]+")
_STEMS_OF_CLOSING = ("encerr", "fech", "finaliz", "clos", "resolv")
# An outcome is stated first; what lies further down is usually a pasted log.
_HEAD = 600


@remembered
def accepts(folded: str, language: Language) -> bool | None:
    """Give True for "deu certo", False for "não resolveu" and None for neither. Half a success is a refusal."""
    start = folded[:_HEAD]
    if _stated(_REFUSAL[language], start, _HEDGES_OF_A_REFUSAL):
        return False
    return _stated(_CONFIRMATION[language], start, _HEDGES) or None


def reopens(folded: str, language: Language) -> bool:
    start = folded[:_HEAD]
    return ("reab" in start or "open" in start) and _stated(_REOPENING[language], start, _HEDGES)


@remembered
def closes_for_silence(folded: str, language: Language) -> bool:
    start = folded[:_HEAD]
    if not any(map(start.__contains__, _STEMS_OF_CLOSING)):
        return False
    return _stated(_SILENCE[language], start, _HEDGES) and "sera " not in start and "will be " not in start


def _stated(phrases: CuedPattern, folded: str, hedges: frozenset[str]) -> bool:
    """Whether a phrase is there as a fact: not denied, supposed, foreseen or asked."""
    for phrase in phrases.finditer(folded):
        clause = _CLAUSE_END.split(folded[max(0, phrase.start() - 40) : phrase.start()])[-1]
        stop = _CLAUSE_END.search(folded, phrase.end())
        if hedges.isdisjoint(_WORD.findall(clause)[-5:]) and not (stop and stop[0] == "?"):
            return True
    return False
