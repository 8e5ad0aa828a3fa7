"""Routines 2 and 3 for text that OCR may have garbled, where no label or check digit can be trusted.

Whatever looks like a password, a document's number or an e-mail address is masked before anything is stored.
Such a text is read for its error codes, so those are kept, and their misread characters are corrected.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.engine.verdict import MARKER, Cleaned
from kb_assets.cleaning.extraction import extract, extract_also
from kb_assets.cleaning.lang.lexicon import LISTED, frequency, kind_of
from kb_assets.cleaning.lang.password_words import DESCRIBES, WEAK_PASSWORDS

_AS_DIGITS = str.maketrans("OoQØ@Il|", "00000111")
_HEX_CODE = re.compile(r"(?<!\w)[0OoQØ@]{1,2}[xX×]{1,2}(?P<digits>[\dA-Fa-fOoQØ@Il]{4,16})(?!\w)")
_NUMBERED_CODE = re.compile(
    r"(?<![\w-])(?P<prefix>(?:0(?=[A-Z]{2}))?[A-Z]{1,8}-)(?P<digits>(?=[OoQØ@Il]{0,4}\d)[\dOoQØ@Il]{3,6})(?!\w)"
)
_CODE = re.compile(r"0x[\da-fA-F]+|[A-Z]{1,8}-\d{1,6}|[A-Z]{1,3}\d{3,5}|[A-Z\d]+(?:_[A-Z\d]+)+")
_NAMES_A_CODE = re.compile(r"\b(?:erro|error|rejeicao|status|sqlstate|hresult|codigo|code)\W{0,3}\Z")

_PASSWORD_LABELS = ("senha", "password", "passwd", "passphrase")
_SHORT_LABELS = frozenset({"pwd", "pin", "pass", "psw", "token", "secret", "senhas"})
_WORD = re.compile(r"[^\W_]{3,12}")
_AS_LETTERS = str.maketrans("5301", "seol")
_LINE = re.compile(r".+")
_TOKEN = re.compile(r"\S+")
_EDGES = ".,;:()[]{}<>|\"'“”‘’"
_TECHNICAL = re.compile(
    r".*[/\\(].*|.*\w\.[A-Za-z]{2,}.*|.*\d\.\d.*|[\da-f-]{16,}|\d+[a-z]{1,3}|\w+(?:Exception|Error)"
)
_FIELD_NAME = re.compile(r"[^\W\d]{1,30}[:=]")
_VERB = re.compile(r".{3,}(?:[ai]d[ao]s?|[aei]r|ndo|ed|ing)")
_MIXED = re.compile(r"(?=.*[a-z]{2})(?=.*(?:\d|[^\W_][@#$*&%!]+[^\W_])).{6,}")
# These are Zipf frequencies. The second is higher because alone in a field even "violeta" is a password.
_ORDINARY, _ORDINARY_IN_A_FIELD = 2.5, 4.8

_GROUP = r"(?:(?<!\w)[OoQØIlSB]{1,2})?\d(?>(?:[OoQØIlSB]{0,2}+\d)*)(?:[OoQØIlSB]{1,2}(?!\w))?"
_LONG_NUMBER = re.compile(rf"{_GROUP}(?>(?:(?:[ ]?[.,:;/_~=–—)-]{{1,2}}[ ]?|[ ]){_GROUP})*)")
_NOT_A_DOCUMENT = re.compile(
    r"""(?<![\w.,-]) (?: \d\d/\d\d/(?:20)?\d\d | 20\d\d-\d\d-\d\d | \d\d:\d\d(?::\d\d(?:[.,]\d{3})?)?
        | 0x[\da-fA-F]+ | -2147\d{6} | [A-Z]{2,8}-\d{3,6} | \d{1,3}(?:\.\d{3}){0,2},\d\d
        | \d\d?\.\d\d?(?:\.\d{1,4}){1,2} ) (?![.,-]?\d)""",
    re.VERBOSE,
)
_FEWEST_DIGITS = 9

# `@` comes out as `Q`, `(d`, `&` or nothing, so an address is recognised by its ending as well.
_ADDRESS = re.compile(
    r"""(?<!\S) (?: [^\s@]{0,80}+@[ ]?\S{3,80}+
      | \S{3,120}? (?: [.,](?:c[o0](?:m|rn)|br|org|net|gov|edu|example) | (?:mail|look|yahoo)[.,]?[ ]?com
                     | [.,]?[ ]com[.,]?[ ]?br ) \b(?![./(]\w{3}) \S{0,20}+ )
    (?: [ ]\.?(?:com|br)\b\S{0,8}+ ){0,2}""",
    re.VERBOSE,
)
_PIECE_BEFORE = re.compile(r"(?<!\S)(\S++)[ ]\Z")
_ORDINARY_BESIDE = 4.0


def extract_misread(raw: str, rules: OperatorRules) -> Cleaned:
    """Extract a text that OCR read, and also mask whatever could be a garbled secret or identifier."""
    extracted = extract(_mend_codes(raw), rules)
    return extract_also(extracted, lambda page: [*_addresses(page), *_numbers(page), *_passwords(page)])


def _mend_codes(text: str) -> str:
    text = _HEX_CODE.sub(lambda code: f"0x{code['digits'].translate(_AS_DIGITS)}", text)
    return _NUMBERED_CODE.sub(
        lambda code: code["prefix"].replace("0", "O") + code["digits"].translate(_AS_DIGITS), text
    )


def _addresses(page: Page) -> Iterator[Span]:
    for address in _ADDRESS.finditer(page.folded):
        if not re.search(r"://|\bwww\.", address[0]):
            yield Span(_start_of_mailbox(page, address.start()), address.end(), "EMAIL", "EMAIL.misread")


def _start_of_mailbox(page: Page, start: int) -> int:
    """Extend an address back over pieces that are not words, since OCR puts spaces in it at `@` and `_`."""
    for _ in range(2):
        if not (piece := _PIECE_BEFORE.search(page.text, max(0, start - 80), start)):
            break
        bare = piece[1].strip(_EDGES)
        is_word = bare.isalpha() and (bare[0].isupper() or frequency(fold(bare)) >= _ORDINARY_BESIDE)
        if is_word or piece[1].endswith((":", "]")) or _CODE.fullmatch(bare) or not re.search("[a-z]", bare):
            break
        start = piece.start()
    return start


def _numbers(page: Page) -> Iterator[Span]:
    text = _NOT_A_DOCUMENT.sub(lambda known: "#" * len(known[0]), page.text)
    for number in _LONG_NUMBER.finditer(text):
        if sum(map(str.isdigit, number[0])) >= _FEWEST_DIGITS:
            yield Span(*number.span(), "DOCUMENTO", "DOCUMENTO.misread")


def _passwords(page: Page) -> Iterator[Span]:
    """Find what mixes small letters with digits, and any uncommon word beside or under a password's label."""
    below = None  # This is how common a word must be to stay in the line under a label.
    label = None
    for line in _LINE.finditer(page.text):
        ordinary, below = below, None
        tokens = list(_TOKEN.finditer(page.text, *line.span()))
        is_heading = not any(token[0][0].islower() for token in tokens[1:])
        for place, token in enumerate(tokens):
            start = token.end() - len(token[0].lstrip(_EDGES))
            follows_label = bool(label)
            words = _WORD.finditer(page.folded, *token.span())
            if label := next((word for word in words if _is_label(word[0])), None):
                start = token.end() - len(page.text[label.end() : token.end()].lstrip(f"{_EDGES}="))
                ordinary = _ORDINARY_IN_A_FIELD if not place or len(tokens) - place <= 3 else _ORDINARY
                below = _ORDINARY_IN_A_FIELD if is_heading else _ORDINARY
            elif name := _FIELD_NAME.match(page.text, start):
                start = name.end()
            value = page.text[start : token.end()].rstrip(_EDGES)
            if len(value) < 3 or MARKER.search(token[0]) or _CODE.fullmatch(value):
                continue
            is_mixed = _MIXED.fullmatch(value[:80]) and not _TECHNICAL.fullmatch(value[:80])
            least = _ORDINARY_IN_A_FIELD if follows_label else ordinary
            if is_mixed or (least and _may_be_a_password(value, page.before(start), least)):
                yield Span(start, start + len(value), "SEGREDO", "SEGREDO.misread")


@remembered
def _is_label(word: str) -> bool:
    """Whether a word announces a password. One letter may be wrong, unless that makes a word such as `tenha`."""
    word = word.translate(_AS_LETTERS)
    if word in _PASSWORD_LABELS or word in _SHORT_LABELS:
        return True
    return frequency(word) < 3.5 and bool(get_close_matches(word, _PASSWORD_LABELS, 1, 0.72))


def _may_be_a_password(value: str, before: str, ordinary: float) -> bool:
    if _NAMES_A_CODE.search(before) or _NOT_A_DOCUMENT.fullmatch(value):
        return False
    # With its other words gone, the rest of a name would no longer be recognised.
    if value[0].isupper() and kind_of(fold(value)) & LISTED:
        return True
    return not all(
        _is_ordinary(word, ordinary, value.islower()) for word in re.split(r"[-/]", fold(value).strip("!?"))
    )


def _is_ordinary(word: str, least: float, is_lower: bool) -> bool:
    if word in WEAK_PASSWORDS or not word.isalpha():
        return False
    return word in DESCRIBES or frequency(word) > (0 if is_lower and _VERB.fullmatch(word) else least)
