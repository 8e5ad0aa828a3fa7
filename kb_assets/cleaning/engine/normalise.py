"""Routine 1: one plain form for every source's text. It runs once, since decoding twice changes text.

Only tags that editors and mail programs write are removed. An HTML parser would also swallow what
people paste (`<vICMS>`, `<ana@example.com>`, `a <b`), and that is often the subject of the ticket.
"""

import html
import re
import unicodedata

from kb_assets.cleaning.engine.spans import any_of, word_set
from kb_assets.cleaning.engine.verdict import Cleaned

_PARAGRAPHS = "p h1 h2 h3 h4 h5 h6 blockquote pre table ul ol dl hr"
_LINES = "div li tr dt dd section article header footer center figure figcaption caption address"
_INLINE = (
    "a b i u s em strong span font small big sub sup strike del ins mark code tt kbd abbr cite img wbr "
    "html body meta link thead tbody tfoot col colgroup nobr o:p"
)
_ELEMENTS = f"{_PARAGRAPHS} {_LINES} {_INLINE} br td th"
_BREAKS = dict.fromkeys(word_set(_LINES), 1) | dict.fromkeys(word_set(_PARAGRAPHS), 2)

_ATTRIBUTES = r"(?>(?: \s++ (?>(?: [\w:-]++ \s*+ = [^<>]*+ | [a-z]++ )?) )?)"
_TAG = re.compile(
    rf"< (?P<closes>/)? (?P<name>{any_of(f'{_ELEMENTS} {_ELEMENTS.upper()}')}) {_ATTRIBUTES} /?>", re.VERBOSE
)
_SURELY_HTML = re.compile(
    r"</(?:p|div|span|b|i|u|strong|em|a|li|td|font|pre|h\d)> | \S<br[ ]?/?> | <br[ ]?/?>\S | <img[ ]src=",
    re.VERBOSE | re.IGNORECASE,
)
# Each alternative stops at the next opening of its kind, so that unclosed ones cost one pass in all.
_NOT_DISPLAYED = re.compile(
    r"""<!-- (?>(?:(?!<!--|-->).)*) -->
      | <(style|script|head)\b (?>(?:(?!</?\1\b).)*) </\1>
      | <!doctype[ ]html[^<>]*+> | <!\[(?:end)?if[^<>]*+>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# The semicolon is required: `&copy=1` in an address is not an entity.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_ENCODED_BRACKET = re.compile(r"&(?:lt|#0{0,2}60|#x3[cC]);")

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[a-zA-Z]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff\ufff9-\ufffc\ufffe\uffff\U000e0000-\U000e007f]"
)
# Latin-1 is left alone, so `nº` and `m²` stay. Short pieces keep the sorting of accents linear.
_BEYOND_LATIN = re.compile("[a-zA-Z]?[^\x00-\xff]{1,64}")
_HYPHEN = re.compile("[\u2010-\u2012\u2212]")
# Rows pasted from a spreadsheet keep their cells, the empty ones too. A list or a form has tabs but no cells.
_TABBED_ROWS = re.compile(
    r"^(?:(?:[^\W\d][^\t\n]*+|#)(?<![:)])\t|\t\w+\t).*+(?>(?:\n[^\t\n]*+\t.*+)+)", re.MULTILINE
)
# So do columns that are lined up with spaces under headings, which are capitalised or well known.
_ALIGNED_ROWS = re.compile(
    r"^(?=[A-Z]\S*+ ++[A-Z]|.*\b(?:senha|login|cpf|nome)\b)"
    r"[^\W\d][\w./]++(?>(?: {2,}+[^\W\d][\w./]++(?>(?: \w++\.?)?))+)"
    r"(?>(?:\n\w\S*+(?>(?: \S++)*) {2,}+\S.*+)+)",
    re.MULTILINE,
)
_LINK = re.compile(
    r"""<a\s[^<>]{0,300}?href=["'](https?://[^\s"'<>]{1,300})["'][^<>]{0,300}>(.{1,300}?)</a>""",
    re.IGNORECASE,
)
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile("\n\n\n+")
_DEEPEST_INDENT = 16
GLPI_ID = re.compile(r" #\d+$")  # The GLPI preset ends a customer's name with its entity's id.


def normalise(raw: str) -> Cleaned:
    reasons = []
    text = plain_characters(raw)
    encoded = "&" in text and "<" not in text and ">" not in text and bool(_ENCODED_BRACKET.search(text))
    if encoded:
        text = plain_characters(_unescape(text))
        reasons.append("encoded_html")
    if is_html := _is_html(text):
        text = _without_tags(text)
        reasons.append("html")
    # Encoded text that held no HTML has had its one layer undone already.
    if "&" in text and (is_html or not encoded):
        text = plain_characters(_unescape(text))
    return Cleaned(_plain_spacing(text), reasons=tuple(reasons))


def decoded_label(label: str) -> str:
    """Decode a name's HTML entities. Unlike a text it loses every layer, so decoding twice changes nothing."""
    plain = _unescape(label)
    return plain if plain == label else decoded_label(plain)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _is_html(text: str) -> bool:
    if "<" not in text:
        return False
    start = text.lstrip()
    if _TAG.match(start) or start[:14].lower() == "<!doctype html":
        return True
    # Tags in a Markdown or wiki text that has code blocks are the code.
    has_code = any(fence in text for fence in ("```", "{code", "{noformat"))
    return not has_code and bool(_SURELY_HTML.search(text))


def _without_tags(text: str) -> str:
    text = _LINK.sub(_with_address, _NOT_DISPLAYED.sub("", text))
    pieces: list[str] = []
    offset = breaks = quotes = 0
    for tag in (*_TAG.finditer(text), None):
        words = text[offset : tag.start() if tag else None]
        if words.strip():
            line = f"\n{'> ' * min(quotes, _DEEPEST_INDENT)}"
            pieces += (
                "\n" * (breaks - 1),
                (f"\n{words.lstrip(chr(10))}" if breaks else words).replace("\n", line),
            )
            breaks = 0
        elif words and not breaks:
            pieces.append(" ")
        if tag is None:
            break
        offset, name = tag.end(), tag["name"].lower()
        if name == "blockquote":
            quotes = max(0, quotes + (-1 if tag["closes"] else 1))
        if name == "br":
            breaks += 1
        elif name in ("td", "th") and not tag["closes"] and not breaks and pieces:
            pieces.append(" | ")
        else:
            breaks = max(breaks, _BREAKS.get(name, 0))
    return "".join(pieces)


def _with_address(link: re.Match[str]) -> str:
    """Write a link's address after its words, since "veja aqui" alone tells a reader nothing."""
    words = _TAG.sub("", link[2]).strip()
    return link[0] if words.rstrip("./…") in link[1] else f"{link[0]} ({link[1]})"


def plain_characters(text: str) -> str:
    if text.replace("\n", " ").isprintable() and _is_latin(text):
        return text
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", _TERMINAL_COLOUR.sub("", text)))
    if not _is_latin(text):
        text = _HYPHEN.sub("-", _BEYOND_LATIN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text))
    return text.replace("\xa0", " ")


def _is_latin(text: str) -> bool:
    return text.isascii() or len(text.encode("latin-1", "ignore")) == len(text)


def _plain_spacing(text: str) -> str:
    """Leave one space between words and one blank line at most. Indentation stays, since code needs it."""
    if "\t" in text:
        text = _TABBED_ROWS.sub(lambda rows: rows[0].replace("\t", " | "), text).replace("\t", "  ")
    if "  " not in text and "\n" not in text:
        return text.strip()
    if "  " in text:
        text = _ALIGNED_ROWS.sub(lambda rows: _SPACES.sub(" | ", rows[0]), text)
    lines = []
    for line in text.split("\n"):
        words = line.strip()
        indent = min(len(line) - len(line.lstrip()), _DEEPEST_INDENT) if words else 0
        lines.append(" " * (indent if indent > 1 else 0) + _SPACES.sub(" ", words))
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
