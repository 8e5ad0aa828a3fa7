"""One label often serves two values: "RG do aluno 10.200.300-4 e do pai 20300400"."""

import re
from collections.abc import Iterable, Iterator

from kb_assets.cleaning.engine.spans import Page, Span, word_set
from kb_assets.cleaning.identifiers.context import digits, is_not_technical

_COME_IN_PAIRS = word_set("CPF CNPJ RG CNH PIS CNS DOCUMENTO CEP CONTA TELEFONE SEGREDO")
_FEWEST_DIGITS = 7
_NEXT_NUMBER = re.compile(
    r"""[^\d\[.!?]{1,50}+ (?<![\w$/-]) (?!\d\d?[/.-]\d\d?[/.-]|\d{4}-\d\d-)
    (?P<value> \d (?:[ .-]?\d){6,19}+ (?:-x)? ) (?![\w/:]|,\d)""",
    re.VERBOSE,
)


def with_siblings(page: Page, spans: Iterable[Span]) -> Iterator[Span]:
    """Give these spans, and after each number the next ones of its length that have no technical label."""
    found: list[Span] = []
    reached: set[int] = set()
    for span in spans:
        yield span
        is_number = span.marker in _COME_IN_PAIRS and page.folded[span.start : span.start + 1].isdecimal()
        length = len(digits(page, span.start, span.end)) if is_number else 0
        end = span.end
        is_long = length >= _FEWEST_DIGITS
        while is_long and end not in reached and (more := _NEXT_NUMBER.match(page.folded, end)):
            reached.add(end)
            start, end = more.span("value")
            if abs(len(digits(page, start, end)) - length) > 1 or not is_not_technical(page, start, end):
                break
            found.append(Span(start, end, span.marker))
    yield from found  # These come last, so that a number with a label of its own keeps that marker.
