"""Routine 7: which message solved the ticket."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kb_assets.cleaning.body import Body
from kb_assets.cleaning.citations import points_to_a_ticket
from kb_assets.cleaning.code_blocks import blank_code
from kb_assets.cleaning.phrases import by_language
from kb_assets.settings import Language

_REMEDY = by_language("REMEDIES")
_EXPLANATION = by_language("EXPLANATIONS")
_CHANGE = by_language("CHANGES")
_NOT_YET = by_language("REQUESTS", "PROMISES", "REFUSALS", "COMPLAINTS")
_QUESTION = re.compile(r"\?(?!\w)")
_GLANCE = 1200
_FULL_ANSWER_WORDS = 60
_SHORTEST_STATEMENT_WORDS = 6


@dataclass(slots=True)
class Answer:
    """A public message that may be the solution, and what the customer made of it."""

    order: int
    merit: float
    marked: bool
    accepted: bool | None = None


def merit(body: Body, language: Language) -> float | None:
    """How much a message reads like an answer: 1 or more if it shows it, less for a plain statement.

    None for a question, a promise or one more report of the problem.
    """
    prose = blank_code(body.folded[:_GLANCE])
    words = len(prose.split())
    evidence = (
        2.0 * bool(_REMEDY[language].search(prose))
        + 2.0 * bool(_EXPLANATION[language].search(prose))
        + 1.5 * bool(_CHANGE[language].search(prose))
        + 1.0 * points_to_a_ticket(body.text[:_GLANCE], body.folded[:_GLANCE])
    )
    doubt = 1.5 * bool(_NOT_YET[language].search(prose)) + 0.75 * bool(_QUESTION.search(prose))
    fullness = 0.9 * min(words / _FULL_ANSWER_WORDS, 1)
    if evidence - doubt >= 1:
        return evidence - doubt + fullness
    return None if doubt else fullness


def choose(answers: Sequence[Answer]) -> Answer | None:
    """The last marked answer; else the best one, with a lead for the confirmed and the later."""
    standing = [answer for answer in answers if answer.accepted is not False]
    if marked := [answer for answer in standing if answer.marked]:
        return marked[-1]
    scores = [
        (answer.merit + 3 * bool(answer.accepted) + place / len(standing), place)
        for place, answer in enumerate(standing)
        if answer.merit >= 1 or (answer.accepted and answer.merit >= 0.9 * _SHORTEST_STATEMENT_WORDS / 60)
    ]
    return standing[max(scores)[1]] if scores else None
