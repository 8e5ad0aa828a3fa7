"""Routine 7: which message solved the ticket."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kb_assets.cleaning.lang.phrases import by_language
from kb_assets.cleaning.threads.body import Body
from kb_assets.cleaning.threads.citations import points_to_a_ticket
from kb_assets.cleaning.threads.code_blocks import blank_code
from kb_assets.settings import Language

_REMEDY = by_language("REMEDIES")
_EXPLANATION = by_language("EXPLANATIONS")
_CHANGE = by_language("CHANGES")
_NOT_YET = by_language("REQUESTS", "PROMISES", "REFUSALS", "COMPLAINTS")
_BOOKKEEPING = by_language("BOOKKEEPING")
_QUESTION = re.compile(r"\?(?!\w)")
_HEAD = 1200
_FULL_ANSWER_WORDS = 60
_MERIT_OF_A_SENTENCE = 0.12  # A plain statement of eight words reaches this.


@dataclass(slots=True)
class Answer:
    """A public message that may be the solution, and what the customer made of it."""

    order: int
    merit: float
    marked: bool
    accepted: bool | None = None
    last_word: bool = True  # Nothing of substance was written after it.


def merit(body: Body, language: Language) -> float | None:
    """Score how much a message reads like an answer: 1 or more with evidence, less for a plain statement.

    Give None for a question, a promise, bookkeeping or one more report of the problem.
    """
    prose = blank_code(body.folded[:_HEAD])
    words = len(prose.split())
    evidence = (
        2.0 * bool(_REMEDY[language].search(prose))
        + 2.0 * bool(_EXPLANATION[language].search(prose))
        + 1.5 * bool(_CHANGE[language].search(prose))
        + 1.0 * points_to_a_ticket(body.text[:_HEAD], body.folded[:_HEAD])
    )
    doubt = 1.5 * bool(_NOT_YET[language].search(prose)) + 0.75 * bool(_QUESTION.search(prose))
    fullness = 0.9 * min(words / _FULL_ANSWER_WORDS, 1)
    if evidence - doubt >= 1:
        return evidence - doubt + fullness
    return None if doubt or _BOOKKEEPING[language].search(prose) else fullness


def choose(answers: Sequence[Answer]) -> Answer | None:
    """Choose the last marked answer, or else the best one, favouring those that are confirmed or later.

    A plain statement is the last resort, and only as the agents' last word or confirmed by the customer.
    """
    standing = [answer for answer in answers if answer.accepted is not False]
    if marked := [answer for answer in standing if answer.marked]:
        return marked[-1]
    if scores := [
        (answer.merit + 2 * bool(answer.accepted) + place / len(standing), place)
        for place, answer in enumerate(standing)
        if answer.merit >= 1
    ]:
        return standing[max(scores)[1]]
    if confirmed := [answer for answer in standing if answer.accepted]:
        return max(confirmed, key=lambda answer: answer.merit)
    last = standing[-1] if standing else None
    return last if last and last.last_word and last.merit >= _MERIT_OF_A_SENTENCE else None
