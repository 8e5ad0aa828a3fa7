"""Routine 7: which message solved the ticket, and whether it is worth reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.threads.statements import Statement, statement, subject_words
from kb_assets.settings import Language

_FULL_ANSWER_WORDS = 25
_GLANCE = 300
_WORDS_BEYOND_DOUBT = 12


class Kind(IntEnum):
    """How much a candidate tells a reader. Each kind gives way to a higher one."""

    EMPTY = 0  # It is marked or points to a file, but says nothing: "Feito."
    HINT = 1  # The customer's own fix, or a file that its message does not mention.
    ANSWER = 2


@dataclass(slots=True)
class Answer:
    """A public message or file that may be the solution, and what the customer made of it."""

    order: int
    kind: Kind
    merit: float
    marked: bool = False
    tentative: bool = False  # It may be only a step on the way, such as the context of a question.
    accepted: bool | None = None
    replied_to: bool = False  # The customer went on with the subject after it.


def merit(said: Statement) -> float:
    """Score how much a statement reads like an answer: 1 or more with evidence, less without."""
    fullness = 0.9 * min(said.words / _FULL_ANSWER_WORDS, 1)
    return fullness + (max(said.evidence - said.doubt, 1) if said.evidence else 0)


def choose(answers: Sequence[Answer]) -> Answer | None:
    """Choose, of the kind that tells most, the last marked answer, or else the best: confirmed, full and late."""
    standing = [
        answer
        for answer in answers
        if answer.accepted is not False
        and (answer.marked or answer.accepted or not (answer.tentative and answer.replied_to))
    ]

    def rank(place: int) -> tuple[float, ...]:
        answer = standing[place]
        if answer.marked:
            return answer.kind, 2, place
        has_evidence = answer.merit >= 1
        # Among plain statements a late one is often a farewell, so lateness counts for less.
        lateness = place / len(standing) * (1 if has_evidence else 0.3)
        return answer.kind, has_evidence, answer.merit + 2 * bool(answer.accepted) + lateness, place

    return standing[max(range(len(standing)), key=rank)] if standing else None


def is_usable(solution: str | None, language: Language) -> bool:
    """Whether a published solution tells a reader something by itself, as far as its start shows."""
    start = (solution or "")[:_GLANCE]
    folded = fold(start)
    words = len(subject_words(folded, language))
    return words >= _WORDS_BEYOND_DOUBT or (words > 0 and statement(start, folded, language).tells)
