"""Routine 7: what a message states, once its questions, promises, bookkeeping and formulas are set aside."""

import re
from itertools import pairwise
from typing import NamedTuple

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.engine.folding import ONLY_WORDS
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.cleaning.lang.phrases import by_language, words_in_any_language, words_of
from kb_assets.cleaning.threads.citations import points_to_a_ticket
from kb_assets.cleaning.threads.code_blocks import blank_code
from kb_assets.settings import Language

_REMEDY = by_language("REMEDIES")
_EXPLANATION = by_language("EXPLANATIONS")
_CHANGE = by_language("CHANGES")
_ANNOUNCEMENT = by_language("ANNOUNCEMENTS")
_NOT_YET = by_language("REQUESTS", "PROMISES")
_REPORT = by_language("REFUSALS", "COMPLAINTS")
_ASIDE = by_language("BOOKKEEPING", "ENCLOSURES")
_FORMULA = by_language("FORMULAS")
_EVIDENCE = by_language("REMEDIES", "EXPLANATIONS", "CHANGES")
_SET_ASIDE = by_language(
    "FORMULAS", "REQUESTS", "PROMISES", "REFUSALS", "COMPLAINTS", "BOOKKEEPING", "ENCLOSURES"
)
_LISTS, _MARKERS = ("FUNCTION_WORDS", "HANDLING_SUBJECTS", "EMPTY_WORDS"), set(MARKER_NAMES.lower().split())
_EMPTY = {each: {word.encode() for word in words_of(each, *_LISTS) | _MARKERS} for each in _REMEDY}
# A full stop after an abbreviation or an item's number ends no sentence, nor does a line break that only wraps one.
_SENTENCE_END = re.compile(
    r"""
    [.!?\n] (?: (?<=\n) (?![a-zà-ú]) \s*
              | (?<!\n) (?<!\b[Aa]rt\.) (?<!\b[SsDdM]r\.) (?<!\b[SsDd]ra\.) (?<!\b[Nn]\.) (?<!\binc\.)
                (?<!^\d\.) (?<!\n\d\.) \s+ )
    """,
    re.VERBOSE,
)
_CLAUSE_END = re.compile(r"[,;:]\s| - ")
_QUESTION = re.compile(r"\?(?!\w)")
_FULL_SENTENCE = re.compile(
    rf"[.!]\s*$|\b(?:{'|'.join(sorted(words_in_any_language('FUNCTION_WORDS')))}) [a-z]"
)
_DOUBT_OF_A_REQUEST = 1.5
_DOUBT_OF_A_QUESTION = 0.75
_WORDS_BESIDE_A_FORMULA = 3
_WORDS_BESIDE_AN_ASIDE = 5
HEAD = 1500


class Statement(NamedTuple):
    words: int = 0  # Different words that bear on a subject.
    evidence: float = 0  # Of a remedy, an explanation, a change or a pointer to another ticket.
    doubt: float = 0  # It also asks, promises or reports the problem.
    aside: bool = False  # It also keeps the ticket's books, or points to a file.

    @property
    def tells(self) -> bool:
        """Whether a reader learns something from it. Words beside a question are mostly its context."""
        return self.words >= (1 if self.evidence else 3 if self.doubt else 2)


class _Sentence(NamedTuple):
    prose: str  # What is left of it that states something.
    words: set[bytes]
    other_words: set[bytes]  # Those of its question, promise or bookkeeping.
    doubt: float
    aside: bool
    cited: bool


def sentences(text: str) -> list[slice]:
    cuts = sorted({0, len(text), *(end.end() for end in _SENTENCE_END.finditer(text))})
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def subject_words(folded: str, language: Language) -> set[bytes]:
    """Give the words that could not be said of any ticket. They are bytes because those split fastest."""
    return set(folded.encode("latin-1", "replace").translate(ONLY_WORDS).split()) - _EMPTY[language]


@remembered
def statement(text: str, folded: str, language: Language) -> Statement:
    """Read a message sentence by sentence, so that a question or a promise takes no answer with it."""
    prose = blank_code(folded[:HEAD])
    read = [_read(text[span], folded[span], prose[span], language) for span in sentences(text[:HEAD])]
    cited = any(each.cited for each in read)
    evidence = _evidence("\n".join(each.prose for each in read), language) + cited
    doubt = max((each.doubt for each in read), default=0)
    aside = any(each.aside for each in read)
    if evidence or not (aside or doubt >= _DOUBT_OF_A_REQUEST):
        return Statement(len(set[bytes]().union(*(each.words for each in read))), evidence, doubt, aside)
    # With no evidence, the answer must be in full sentences and outweigh the rest, or it is only their detail.
    words = set[bytes]().union(*(each.words for each in read if _FULL_SENTENCE.search(each.prose)))
    others = set[bytes]().union(*(each.other_words for each in read))
    return Statement(len(words) if len(words) >= len(others) else 0, 0, doubt, aside)


def _read(text: str, folded: str, prose: str, language: Language) -> _Sentence:
    if "?" not in prose and prose == folded and not _SET_ASIDE[language].may_match(prose):
        words = subject_words(folded, language)  # Most sentences have nothing to set aside.
        return _Sentence(prose, words, set(), 0, False, points_to_a_ticket(text, folded))
    said = _up_to(_FORMULA[language], prose)
    rest = _up_to(_NOT_YET[language], said)
    if not (_EXPLANATION[language].search(rest) or _ANNOUNCEMENT[language].search(rest)):
        rest = _up_to(_REPORT[language], rest)
    doubt = _DOUBT_OF_A_REQUEST * (rest != said)
    if _QUESTION.search(said):
        *clauses, asked = _CLAUSE_END.split(rest)
        rest = ", ".join(clauses)
        doubt = doubt or _DOUBT_OF_A_QUESTION * bool(subject_words(asked, language))
    cited = rest == prose and points_to_a_ticket(text, folded)
    aside = False
    if not (cited or _evidence(rest, language)):
        if aside := bool(_ASIDE[language].search(rest)):
            rest = ", ".join(each for each in _CLAUSE_END.split(rest) if not _ASIDE[language].search(each))
        fewest = _WORDS_BESIDE_A_FORMULA if rest == said else _WORDS_BESIDE_AN_ASIDE
        if rest != prose and len(subject_words(rest, language)) < fewest:
            rest = ""
    words = subject_words(folded if rest == prose else rest, language)  # Pasted code counts too.
    return _Sentence(rest, words, subject_words(said, language) - words, doubt, aside, cited)


def _evidence(prose: str, language: Language) -> float:
    if not _EVIDENCE[language].may_match(prose):
        return 0.0
    return (
        2.0 * bool(_REMEDY[language].search(prose))
        + 2.0 * bool(_EXPLANATION[language].search(prose))
        + 1.5 * bool(_CHANGE[language].search(prose))
    )


def _up_to(phrases: CuedPattern, sentence: str) -> str:
    """Cut from each of these phrases to the end of its clause."""
    kept, at = "", 0
    while phrase := phrases.search(sentence, at):
        kept += sentence[at : phrase.start()]
        pause = _CLAUSE_END.search(sentence, phrase.end())
        at = pause.start() if pause else len(sentence)
    return kept + sentence[at:]
