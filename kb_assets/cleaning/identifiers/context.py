"""What stands around a value: the gap after its label, technical words, and more values of the same label."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from kb_assets.cleaning.engine.spans import Page, Recogniser, Span, Validator, any_of, word_set
from kb_assets.cleaning.lang import identifier_words as words

# These mark the edges of a number that is not part of a longer code, path or amount.
STARTS = r"(?<![0-9a-z_]) (?<![0-9][.,/-])"
ENDS = r"(?![0-9a-z_]) (?![.,/-][0-9])"

PEOPLE = "CLIENTE ATENDENTE PESSOA"
NAME_MARKER = rf"\[{any_of(PEOPLE)}\]"

_MARKS = r"""[\s:=.#°"'*_()>→|/-]{0,20}+"""
# After a label that also has everyday meanings, only punctuation and linking words may precede the value.
NEAR = rf"(?: {_MARKS} {words.LINKING_WORDS} (?![a-z]) ){{0,4}} {_MARKS}"
# After a label with one meaning, the rest of the clause may precede it, even with a name or a line break.
FAR = rf"""\.? (?: [^\d\[\n.!?;] | (?<=\b[a-z])\. | (?<=\b(?:no|nr|sr|dr))\. | {NAME_MARKER} ){{0,45}}?
    {NEAR}"""
OWNER = rf"(?: [ ][dn][aeo] (?: [ ](?:[a-z]{{2,15}}+|{NAME_MARKER}) ){{1,2}}? )??"

_AFTER_TECHNICAL_WORD = re.compile(
    rf"""(?<![a-z]) {words.TECHNICAL_LABELS} s?
    (?: [ ](?:d[aeo][ ])? (?:envio|venda|compra|entrega|fiscal|servico|retorno|anterior|aberto) )?
    (?: [ .:=#°"'(-]{{0,4}} (?:n|no|nr|num|numero|e|foi) ){{0,2}} (?::\n|[ .:=#°"'(-]{{0,4}}) \Z""",
    re.VERBOSE,
)
_IN_A_LINK = re.compile(r"(?:(?<!tel:)//|/\w+/)(?!\S*(?:cpf|tel|fone|wa\.me))\S*(?:[/-]|id=)\Z")
_COME_IN_PAIRS = word_set("CPF CNPJ RG CNH PIS CNS DOCUMENTO CEP CONTA TELEFONE SEGREDO")
# A short number must be the next of a list, while a long one may follow a few words.
_NEXT_NUMBER = re.compile(
    r"""(?:(?:,|[ ]e|[ ]ou)[ ] | [^\d\[.!?]{1,50}+(?=(?:[ .-]?\d){7})) (?<![\w$/-]) (?!\d\d?[/.-]\d\d?[/.-]|\d{4}-\d\d-)
    (?P<value> \d(?>(?:[ .-]?\d){2,19}) (?:-x)? ) (?![\w/:]|,\d)""",
    re.VERBOSE,
)


def after(name: str, labels: str, gap: str, value: str, accepts: Validator | None = None) -> Recogniser:
    return Recogniser(name, f"{gap} (?P<value> {value} )", labels, accepts=accepts)


def anywhere(name: str, pattern: str, needs: str, accepts: Validator | None = None, **how: Any) -> Recogniser:
    """Build a recogniser with no label. Bars part its `needs`."""
    return Recogniser(name, pattern, "", (*needs.split("|"),), accepts, **how)


def shaped(
    name: str, shape: str, needs: str, accepts: Validator | None = None, digits: int = 7
) -> Recogniser:
    """Build a recogniser of a long number that stands alone."""
    return anywhere(name, f"{STARTS} (?:{shape}) {ENDS}", needs, accepts, digits=digits)


def is_not_technical(page: Page, start: int, end: int) -> bool:
    """Whether nothing announces a number as a protocol, ticket, invoice, version, amount or part of a URL."""
    is_in_a_link = _IN_A_LINK.search(page.before(start, 150))
    return not is_in_a_link and not _AFTER_TECHNICAL_WORD.search(page.before(start))


def has_no_technical_label(page: Page, start: int, end: int) -> bool:
    """Whether a number with valid check digits lacks a technical label, which alone can outweigh them."""
    label = _AFTER_TECHNICAL_WORD.search(page.before(start))
    return not label or label[0].startswith(("sob o", "id", "cod"))


def is_near(page: Page, start: int, end: int, pattern: str, reach: int = 60) -> bool:
    return bool(re.search(pattern, page.folded[max(0, start - reach) : end + reach]))


def digits(page: Page, start: int, end: int) -> str:
    return "".join(filter(str.isdecimal, page.folded[start:end]))


def with_siblings(page: Page, spans: Iterable[Span]) -> Iterator[Span]:
    """Give these spans, and after each number the next ones of its length that have no technical label."""
    found: list[Span] = []
    reached: set[int] = set()
    for span in spans:
        yield span
        is_number = span.marker in _COME_IN_PAIRS and page.folded[span.start : span.start + 1].isdecimal()
        length, end = len(digits(page, span.start, span.end)), span.end
        while is_number and end not in reached and (more := _NEXT_NUMBER.match(page.folded, end)):
            reached.add(end)
            start, end = more.span("value")
            if abs(len(digits(page, start, end)) - length) > 1 or not is_not_technical(page, start, end):
                break
            found.append(Span(start, end, span.marker, f"{span.marker}.sibling"))
    yield from found  # These come last, so that a number with its own label keeps that marker.
