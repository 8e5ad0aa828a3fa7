"""What stands around a value: the gap after its label, and words that show a number to be technical."""

import re

from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.lang import identifier_words as words

# These mark the edges of a number that is not part of a longer code, path or amount.
STARTS = r"(?<![0-9a-z_]) (?<![0-9][.,/-])"
ENDS = r"(?![0-9a-z_]) (?![.,/-][0-9])"

NAME_MARKER = r"\[(?:CLIENTE|ATENDENTE|PESSOA)\]"

# After a label that also has everyday meanings, only punctuation and linking words may precede the value.
NEAR = rf"""(?: [\s:=.#°"'*_()>|/-]{{0,20}}+ {words.LINKING_WORDS} (?![a-z]) ){{0,4}} [\s:=.#°"'*_()>|/-]{{0,20}}+"""
# After a label with one meaning, the rest of the clause may precede it, even with a name or a line break.
FAR = rf"""\.? (?: [^\d\[\n.!?;] | (?<=\b[a-z])\. | (?<=\b(?:no|nr|sr|dr))\. | {NAME_MARKER} ){{0,45}}?
    {NEAR}"""

_AFTER_TECHNICAL_WORD = re.compile(
    rf"""(?<![a-z]) {words.TECHNICAL_LABELS}
    (?: [ ] (?:de[ ]|do[ ]|da[ ])? (?:atendimento|envio|venda|compra|entrega|fiscal|erro|servico|retorno) )?
    (?: [ .:=#°"'(-]{{0,4}} (?:n|no|nr|num|numero|e|foi) ){{0,2}} [ .:=#°"'(-]{{0,4}} \Z""",
    re.VERBOSE,
)


def is_not_technical(page: Page, start: int, end: int) -> bool:
    """Whether nothing announces a number as a protocol, ticket, invoice, version, amount or part of a URL."""
    before = page.before(start)
    is_in_address = "/" in before[-1:] and ("//" in before or before.count("/") > 2) and "cpf" not in before
    return (not is_in_address or before.endswith("tel://")) and not _AFTER_TECHNICAL_WORD.search(before)


def has_no_technical_label(page: Page, start: int, end: int) -> bool:
    """Whether a number with valid check digits lacks a technical label, which alone can outweigh them."""
    label = _AFTER_TECHNICAL_WORD.search(page.before(start))
    return not label or label[0].startswith(("sob o", "id", "cod"))


def digits(page: Page, start: int, end: int) -> str:
    return "".join(filter(str.isdecimal, page.folded[start:end]))
