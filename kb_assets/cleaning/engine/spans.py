"""The engine of masking: recognisers find spans, overlaps are settled, and the text is cut once."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import ahocorasick

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER

T = TypeVar("T")
Validator = Callable[["Page", int, int], bool]

WORD = re.compile(r"[^\W\d_]+")
_OTHERS = bytes(code for code in range(256) if chr(code) not in string.ascii_letters + string.digits)
_WORDS_ONLY = bytes.maketrans(b"012345678" + _OTHERS, b"9" * 9 + b" " * len(_OTHERS))
_DIGITS_AS_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_LONG_NUMBER = re.compile(r"9(?>(?:[ ./()-]{0,3}9){6,})")
_LONGEST_KEPT = 20_000  # A longer page is read again for each set of labels, so that memory stays small.


class Span(NamedTuple):
    start: int
    end: int
    marker: str
    by: str = ""  # This is the name of the recogniser that found it.


class Page:
    """One text and the views of it that rules read. Offsets are the same in all of them.

    `folded` has no case or accents. `shape` also writes each digit as 9, and `letters` also blanks punctuation.
    """

    __slots__ = ("folded", "labels", "letters", "shape", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        folded = fold(text).replace("–", "-").replace("—", "-")
        if "[" in text:
            # Markers stay in capitals, so that no lower-case rule takes one for a word or a label.
            pieces: list[str] = []
            offset = 0
            for marker in MARKER.finditer(text):
                pieces += folded[offset : marker.start()], marker[0]
                offset = marker.end()
            folded = "".join(pieces) + folded[offset:]
        self.folded = folded
        plain = folded.encode("ascii", "replace")
        self.letters = plain.translate(_WORDS_ONLY).decode()
        self.shape = plain.translate(_DIGITS_AS_NINES).decode()
        # `Labels` keeps here how many of its sets it has sought, and what it found.
        self.labels: tuple[int, Iterable[tuple[int, dict[int, list[Any]]]]] = (0, ())

    def before(self, offset: int, length: int = 40) -> str:
        return self.folded[max(0, offset - length) : offset]

    def word_start(self, end: int) -> int:
        return end - len(self.letters[max(0, end - 30) : end].rpartition(" ")[2])


def _automaton(meanings: Mapping[str, object]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for key, meaning in meanings.items():
        automaton.add_word(key, meaning)
    automaton.make_automaton()
    return automaton


class Labels(Generic[T]):
    """A set of labels (words that announce a value). One written `*word` may end a longer word.

    A digit in a label stands for any digit.
    One pass over a page finds the labels of every set, since it takes as long as a pass for one.
    """

    _sets: ClassVar[list["Labels[Any]"]] = []

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._keys: list[tuple[str, T]] = []
        for labels, meaning in entries:
            for label in re.sub(r"\d", "9", labels).split():
                key = f" {label.replace('_', ' ')} ".replace(" *", "")
                self._keys.append((key, meaning))
                # "cpf123" is a label and a number, but "cc123" is more often hexadecimal.
                if len(label.replace("_", "")) > 2 or label == "rg":
                    self._keys.append((f"{key[:-1]}9", meaning))
        self._sets.append(self)
        self._number = self._sets.index(self)  # Another thread may be adding a set too.

    def ends(self, page: Page) -> Iterator[tuple[int, T]]:
        sought, found = page.labels
        if sought <= self._number:
            sought = len(self._sets)
            found = self._of_first(sought).iter(f" {page.letters} ")
            if len(page.text) < _LONGEST_KEPT:
                page.labels = sought, (found := list(found))
        for blank, meanings in found:
            for meaning in meanings.get(self._number, ()):
                yield blank - 1, meaning

    @staticmethod
    @lru_cache(maxsize=1)
    def _of_first(sets: int) -> ahocorasick.Automaton:
        by_key: dict[str, dict[int, list[Any]]] = {}
        for number, each in enumerate(Labels._sets[:sets]):
            for key, meaning in each._keys:
                by_key.setdefault(key, {}).setdefault(number, []).append(meaning)
        return _automaton(by_key)


@dataclass(frozen=True)
class Recogniser:
    """A name, a verbose pattern and a validator. The group `value`, if there is one, is what is masked.

    The name starts with the marker, as in `CPF.check_digits`.
    With `labels`, the pattern is tried only where a label ends, and must be bounded in length.
    Otherwise it is searched in the lines that hold one of `needs` (where 9 is any digit) and its `sign`.
    If it has `digits`, it is searched only around numbers of seven digits or more.
    """

    name: str
    pattern: str
    labels: str = ""
    needs: tuple[str, ...] = ()
    accepts: Validator | None = None
    cased: bool = False  # The pattern reads the text as written, not folded.
    digits: int = 0  # No match has fewer.
    sign: str = ""  # Every match's shape holds this pattern, which is quicker to seek than its own.

    @cached_property
    def marker(self) -> str:
        return self.name.partition(".")[0]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.VERBOSE)

    @cached_property
    def find_sign(self) -> Callable[[str], object]:
        return re.compile(self.sign).search

    def span(self, page: Page, match: re.Match[str]) -> Span | None:
        start, end = match.span("value" if "value" in self.regex.groupindex else 0)
        if self.accepts and not self.accepts(page, start, end):
            return None
        return Span(start, end, self.marker, self.name)


class Scanner:
    """Runs a set of recognisers, each only where it can match. Matches after a label come first."""

    def __init__(self, recognisers: Sequence[Recogniser]) -> None:
        self.recognisers = recognisers
        self._labels = Labels((each.labels, each) for each in recognisers)
        self._numeric = [each for each in recognisers if each.digits]
        lined = [each for each in recognisers if not each.digits]
        needs = list(dict.fromkeys(need for each in lined for need in each.needs))
        self._needs = _automaton({need: (rank, need) for rank, need in enumerate(needs)})
        # Each recogniser comes with its earlier needs, since a line that holds one has been searched already.
        self._by_need = {
            need: [(each, set(each.needs) & set(needs[:rank])) for each in lined if need in each.needs]
            for rank, need in enumerate(needs)
        }

    def only(self, *markers: str) -> "Scanner":
        return Scanner([each for each in self.recognisers if each.marker in markers])

    def find(self, page: Page) -> Iterator[Span]:
        for offset, recogniser in self._labels.ends(page):
            match = recogniser.regex.match(page.text if recogniser.cased else page.folded, offset)
            if match and (span := recogniser.span(page, match)):
                yield span
        for recogniser, start, end in self._places(page.shape):
            view = page.text if recogniser.cased else page.folded
            for match in recogniser.regex.finditer(view, start, end):
                # What is left of the next number at the edge of a window does not count as a match.
                is_cut = recogniser.digits and end < len(page.text) and match.end() > end - 6
                if not is_cut and (span := recogniser.span(page, match)):
                    yield span

    def _places(self, shape: str) -> Iterator[tuple[Recogniser, int, int]]:
        for _, need in sorted({need for _, need in self._needs.iter(shape)}) if self._by_need else ():
            end = 0
            while (hit := shape.find(need, end)) >= 0:
                start = shape.rfind("\n", 0, hit) + 1
                end = shape.find("\n", hit) + 1 or len(shape)
                line = shape[start:end]
                for recogniser, earlier in self._by_need[need]:
                    if earlier and any(map(line.__contains__, earlier)):
                        continue
                    if not recogniser.sign or recogniser.find_sign(line):
                        yield recogniser, start, end
        for number in _LONG_NUMBER.finditer(shape) if self._numeric else ():
            start, end = max(0, number.start() - 4), number.end() + 12
            digits, holds = shape.count("9", start, end), number[0].__contains__
            for recogniser in self._numeric:
                if recogniser.digits <= digits and any(map(holds, recogniser.needs)):
                    yield recogniser, start, end


def settle(spans: Iterable[Span]) -> list[Span]:
    """Join spans that overlap, under the marker of the first and longest, so that no tail is left."""
    settled: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not settled or span.start >= settled[-1].end:
            settled.append(span)
        elif span.end > settled[-1].end:
            settled[-1] = settled[-1]._replace(end=span.end)
    return settled


def replace(text: str, spans: Iterable[Span]) -> tuple[str, list[Span]]:
    """Put a marker in place of each span, and give the new text with the spans that were replaced."""
    pieces: list[str] = []
    offset = 0
    cut = [span for span in settle(spans) if span.start < span.end and not MARKER.fullmatch(text, *span[:2])]
    for span in cut:
        pieces += text[offset : span.start], f"[{span.marker}]"
        offset = span.end
    return "".join([*pieces, text[offset:]]), cut


def any_of(words: str) -> str:
    """Build a pattern for any of these space-separated words, in which `_` stands for a space."""
    longest_first = sorted(set(words.split()), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(re.escape(word).replace('_', '[ ]') for word in longest_first)})"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
