"""One proposed name on its way through the judge, and the model's opinion of it."""

import re
from collections.abc import Callable, Collection, Sequence
from operator import attrgetter

from kb_assets.cleaning.engine.judge import Evidence, fitted
from kb_assets.cleaning.names.evidence import Facts
from kb_assets.cleaning.names.runs import Doc, Run

# Each has a start, an end and a label, such as `PER` or `like place 3`.
Entities = Sequence[tuple[int, int, str]]
NameFinder = Callable[[Sequence[str]], Sequence[Entities]]

DOUBT_ODDS, SURE_ODDS = -2.0, 2.5  # Between these log odds the model is asked.
_MOST_DOUBTS = 200  # On a text's further doubts the judge decides without the model.
_CONTEXT = 40
_WEIGHT = attrgetter("weight")
_WORDS_BEFORE = re.compile(r"\s(.*+)\Z")
_WORDS_AFTER = re.compile(rf".{{0,{_CONTEXT}}}(?!\S)")


class Guess:
    """A run, which is weighed only on demand. `known` has those of its words that are a directory's full name."""

    __slots__ = ("_facts", "_gather", "_odds", "by", "doc", "known", "run")

    def __init__(
        self, doc: Doc, run: Run, known: Run, gather: Callable[[Doc, Run], list[list[Facts]]]
    ) -> None:
        self.doc, self.run, self.known, self._gather, self.by = doc, run, known, gather, "judge"
        self._facts: list[list[Facts]] = []
        self._odds: list[float] = []

    def _gathered(self) -> list[list[Facts]]:
        self._facts = self._facts or self._gather(self.doc, self.run)
        return self._facts

    @property
    def evidence(self) -> list[Evidence]:
        return [[fact for each in word for fact in each.facts] for word in self._gathered()]

    @property
    def odds(self) -> list[float]:
        if not self._odds:
            judge = fitted("names")
            for word in self._gathered():
                self._odds.append(judge.odds(sum(map(_WEIGHT, word))))
        return self._odds

    def is_doubtful(self) -> bool:
        return any(DOUBT_ODDS < each < SURE_ODDS for each in self.odds)

    def passage(self) -> tuple[str, int]:
        """Give the whole words around the run on its own line, and the offset at which they start."""
        text, start, end = self.doc.page.text, self.doc.starts[self.run[0]], self.doc.ends[self.run[-1]]
        # The model learnt names in title case, and can tell nothing from a sentence in lower case.
        name = text[start:end].title() if text[start:end].isupper() else text[start:end]
        if name.islower():
            return name.title(), start
        before = _WORDS_BEFORE.search(f" {text[max(0, start - _CONTEXT) : start]}", int(start > _CONTEXT))
        lead, tail = before[1] if before else "", _WORDS_AFTER.match(text, end)
        return f"{lead}{name}{tail[0] if tail else ''}".replace("\xa0", " "), start - len(lead)

    def hear(self, entities: Entities) -> "Guess":
        offset, self.by, self._odds = self.passage()[1], "judge_with_spacy", []
        extent = (self.doc.starts[self.run[0]] - offset, self.doc.ends[self.run[-1]] - offset)
        for index, word in zip(self.run, self._gathered(), strict=True):
            facts = [f"asked {word[0].facts[0]}"]
            side = "lower" if self.doc.written[index].islower() else "model"
            for start, end, label in entities:
                if start <= self.doc.starts[index] - offset < end:
                    fit = f" {(start, end) == extent}" * label.isupper()
                    facts += f"{side}={label}", f"{side}={label} {len(self.run) > 1}{fit}"
            word.append(Facts(*facts))
        return self


def doubts_among(guesses: Collection[Guess]) -> list[Guess]:
    """Give those of a text's guesses on which the model is asked. It has no say on a name of the directory."""
    if len(guesses) > _MOST_DOUBTS:
        guesses = [guess for guess in guesses if guess.is_doubtful()][:_MOST_DOUBTS]
    return [guess for guess in guesses if guess.known != guess.run and guess.is_doubtful()]
