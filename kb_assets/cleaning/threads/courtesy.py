"""Routine 6, the words of politeness: the greeting, and messages that hold nothing else."""

import re

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.lang.phrases import NAME, by_language, in_any_language
from kb_assets.settings import Language

_GAP = r"[^\w\[]*"
_SOMEONE = rf"(?:{in_any_language('TITLES')} ?)?{NAME}"
_GREETING = re.compile(
    rf"(?:@?{_SOMEONE}[ ,!\n]{{1,3}})?{in_any_language('GREETINGS')}"
    rf"(?:[ ,]{{0,3}}@?{_SOMEONE}(?= ?(?:[,.!?:;\n]|$)))?"
)
# A greeting is cut only up to a pause, since in "Bom dia [PESSOA] não acessa" the name is the subject.
_PAUSE = re.compile(r" ?(?:,|[.!?:;]+(?!\S)|[!?]|\s*$|\n| -(?= ))[\s,!]*")
_NAME_OR_GAP = re.compile(rf"{_GAP}(?:{_SOMEONE}{_GAP})*")
_CLOSING = re.compile(in_any_language("SIGN_OFFS", "CLOSINGS"))
_COURTESY = by_language("GREETINGS", "SIGN_OFFS", "CLOSINGS", "SMALL_TALK")
_LONGEST_COURTESY = 300


def end_of_greeting(folded: str, start: int = 0) -> int:
    """Give the offset at which the text starts, after its greetings."""
    end = at = start
    while greeting := _GREETING.match(folded, at):
        if pause := _PAUSE.match(folded, greeting.end()):
            end = at = pause.end()
        else:
            at = greeting.end() + 1
    return end


def end_of_closing(folded: str) -> int:
    """Give the offset at which the closing phrases that start the text end, with the names that follow them."""
    return _end_of_run(_CLOSING, folded, 0)


@remembered
def is_only_courtesy(folded: str, language: Language) -> bool:
    if len(folded) > _LONGEST_COURTESY:
        return False
    start = _past_names(folded, 0)
    return start < _end_of_run(_COURTESY[language], folded, start) == len(folded)


def _end_of_run(phrases: re.Pattern[str] | CuedPattern, folded: str, at: int) -> int:
    while phrase := phrases.match(folded, at):
        at = _past_names(folded, phrase.end())
    return at


def _past_names(folded: str, at: int) -> int:
    names = _NAME_OR_GAP.match(folded, at)
    return names.end() if names else at
