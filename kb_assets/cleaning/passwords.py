"""Routine 2: passwords as people announce them. "A senha é Verde77" goes; "a senha expirou" stays.

The words after a label are read one by one. The more a word looks like a password, the further from
the label it may stand; a plain word must be assigned outright.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

from kb_assets.cleaning import password_words as words
from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.lexicon import frequency
from kb_assets.cleaning.spans import Labels, Page, Span
from kb_assets.cleaning.verdict import MARKER

_REACH = 240
_MOST_WORDS = 16
_LABELS = Labels([(words.PASSWORD_LABELS, True), (words.PAIR_LABELS, False)])

_PIECE = re.compile(
    r"""(?P<line> \n\s*+ )
      | (?P<sign> =>|-+>|:=|[:=→] | (?<=[ ])[|/-](?=\s) )
      | ["'“‘`] (?P<quoted> [^\s"“”`'][^\n"“”`'’]{0,80}+ ) ["'”’`] (?!\w)
      | (?P<word> [^\W\d]{1,30}+ (?=["']?[:=]) | [^\s"“”`]++ )""",
    re.VERBOSE,
)
_SETTING = re.compile(
    r"""\w{0,20}+ (?: > (?P<element> [^<>\n]{1,200}+ ) </
      | = (?![="'\s]) (?P<bare> [^\s;&"'<>]{1,200}+ )
      | ["']?\]?[ ]?(?:=>|[:=(]|[ ]value=)[ ]?(?P<quote>["']) (?P<quoted> [^\n]{1,200}? ) (?P=quote) )""",
    re.VERBOSE,
)
_PAIR = re.compile(
    r"""(?:[ ][^\W\d]{1,12}){0,4}? :? \s{1,20} (?P<user>[\w.@-]{2,60}+)
    (?: [ ]?[/|][ ]? | : ) (?P<value> [^\s/]{3,80}+ ) (?!/)""",
    re.VERBOSE,
)
_BEFORE_LABEL = re.compile(
    r"(?<!\S)(\S{4,40}) (?:como|de|na|no campo|e a|eh a|era a|as|as the) (?:(?:minha|sua|nova) ){0,2}\w+\Z"
)
# "Mudar@123" is a password wherever it stands. A version or a domain would have a dot after it.
_TYPICAL = re.compile(r"(?<![\w.@/$-])[^\W\d_]{2,20}+\d{0,4}+@\d{2,6}+[!@#$*]{0,3}+(?![\w-]|\.\w)")

_PLACEHOLDER = re.compile(
    r"""[*x.•#_?-]++ | <.*> | \{.*\} | \$\{.* | \$[A-Z_]++ | %\w++%? | \$\..*
      | (?i: (?:your|my|sua|minha)?[_ -]?(?:password|senha|token) )""",
    re.VERBOSE,
)
_TECHNICAL = re.compile(
    r"""v?\d++(?:[.,:/-]\d++)++ | \d{1,3}(?:h\d{0,2}|x|[oa]|min|s|[kmg]b|bits?) | [a-z]{1,8}-\d++ | \#\d++
      | (?:sha|md|aes|rsa|utf|wpa|base|win|pkcs|tls|x|ipv|oauth)-?\d{1,3} | 0x[\da-f]++ | [23]fa | r\$.*
      | .*(?:://|\\|\(\)?|\[|</).* | www\..* | /.* | [^@]++@[\w-]++\.[a-z.]++
      | [a-z_$][\w$-]*+(?:\.[a-z_][\w-]*+)++ (?::\d++)?""",
    re.VERBOSE,
)
_PREDICATE = re.compile(r".{3,}(?:[ai]d[ao]s?|mente|vel|veis|ndo|ed|ing)")


class _Look(IntEnum):
    NEVER = 0
    WORD = 1
    NUMBER = 2
    MIXED = 3  # Letters with digits or symbols.


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value) or MARKER.match(value))


def find_passwords(page: Page) -> Iterator[Span]:
    found: set[tuple[int, int]] = set()
    for offset, is_password_label in _LABELS.ends(page):
        if not is_password_label:
            found.update(_in_pair(page, offset))
        elif setting := _SETTING.match(page.text, offset):
            found.update(_in_setting(page, setting))
        else:
            found.update(_after_label(page, offset), _before_label(page, offset))
    if "@99" in page.shape:
        found.update(match.span() for match in _TYPICAL.finditer(page.text))
    # Once known, a password goes wherever else the text repeats it.
    if known := {page.text[start:end] for start, end in found if _look(page.text[start:end]) is _Look.MIXED}:
        places = (_trimmed(page, *word.span()) for word in re.finditer(r"\S+", page.text))
        found.update((start, end) for start, end in places if page.text[start:end] in known)
    return (Span(start, end, "SEGREDO") for start, end in found)


def _look(value: str) -> _Look:
    folded = fold(value)
    if len(value) < 3 or is_placeholder(value) or _TECHNICAL.fullmatch(folded):
        return _Look.NEVER
    if value.isdecimal():
        return _Look.NUMBER
    if re.fullmatch(r"[^\W\d]+(?:[-/'.,][^\W\d]+)*[!?]*", value):
        return _Look.NEVER if folded.rstrip("!?") in words.DESCRIBES else _Look.WORD
    return _Look.MIXED if re.search(r"\w", value) else _Look.NEVER


def _trimmed(page: Page, start: int, end: int) -> tuple[int, int]:
    """Without the punctuation of the sentence around it."""
    word = page.text[start:end]
    bare = word.lstrip("('\"")
    return end - len(bare), end - len(bare) + len(bare.rstrip(".,;:?)'\"}"))


def _in_setting(page: Page, setting: re.Match[str]) -> Iterator[tuple[int, int]]:
    """`Password=x;`, `"senha": "x"` and `<senha>x</senha>`."""
    group = setting.lastgroup or ""
    value = setting[group]
    is_code = group == "bare" and re.match(r"[a-z]+\.[a-zA-Z.]+\W*$|\w+\(", value)
    is_phrase = " " in value and fold(value.split(" ")[0]) in words.DESCRIBES
    if not (is_code or is_phrase or is_placeholder(value) or fold(value).rstrip(",)") in words.DESCRIBES):
        yield setting.span(group)


def _in_pair(page: Page, offset: int) -> Iterator[tuple[int, int]]:
    if pair := _PAIR.match(page.folded, offset):
        start, end = _trimmed(page, *pair.span("value"))
        value, user = page.folded[start:end], pair["user"]
        is_host = "." in user and pair.start("value") == pair.end("user") + 1 and value.isdecimal()
        if is_host or user in words.NAMES_A_THING or not user[0].isalpha():
            return
        look = _look(page.text[start:end])
        if look is _Look.MIXED or value in words.WEAK_PASSWORDS or value.startswith("123"):
            yield start, end


def _before_label(page: Page, offset: int) -> Iterator[tuple[int, int]]:
    """ "Usei Verde77 como senha"."""
    window = max(0, offset - 70)
    if match := _BEFORE_LABEL.search(page.folded, window, offset):
        start, end = _trimmed(page, *match.span(1))
        look = _look(page.text[start:end])
        is_named = not words.NAMES_A_THING.isdisjoint(page.letters[window:start].split()[-1:])
        if look >= _Look.NUMBER and not is_named:
            yield start, end


def _after_label(page: Page, offset: int) -> Iterator[tuple[int, int]]:
    glued = page.text[offset : offset + 1]
    if (glued.isdecimal() or glued in ("@", "#")) and (
        rest := re.match(r"\S{2,40}", page.text[offset : offset + 40])
    ):
        # The label is the password's own beginning, as in "senha123".
        start = offset - len(page.letters[max(0, offset - 30) : offset].rsplit(" ", 1)[-1])
        yield _trimmed(page, start, offset + rest.end())
        return
    previous, read, assigned, signed, lines, taken = "", 0, False, False, 0, False
    for piece in _PIECE.finditer(page.text, offset, offset + _REACH):
        if piece["sign"]:
            assigned = signed = previous not in words.NAMES_A_THING or read > 1
            signed = signed and piece["sign"] not in ("/", "-", "|")
            continue
        if piece["line"]:
            lines += 1
            if lines > 2 or taken:
                return
            continue
        start, end = piece.span("quoted") if piece["quoted"] else _trimmed(page, *piece.span())
        value, folded = page.text[start:end], page.folded[start:end]
        if MARKER.match(value) and (assigned or not read):
            return
        after = page.text[piece.end() : piece.end() + 12]
        is_last = end < piece.end() or not after.strip(" ") or bool(re.match(r" ?[\n(|-]| e | mas ", after))
        is_alone = page.before(start, 20).rstrip(" ").endswith("\n") and is_last
        is_field_name = after[:1] in (":", "=") and value.isalpha()
        is_led = assigned or not read or previous in words.LEADS or is_alone
        look = _look(value)
        if piece["quoted"] and " " in value:
            goes = assigned and read < 4 and words.DESCRIBES.isdisjoint(folded.split()[:2])
        elif is_field_name or (previous in words.NAMES_A_THING and not (assigned or is_alone)):
            goes = False
        elif look is _Look.MIXED:
            goes = is_led or (len(value) >= 6 and not (value.isupper() and value.isalnum()))
        elif look is _Look.NUMBER:
            counts = re.match(r" (?:car|d[ií]g|dias|vez|char|bits|seg|tent|usu)", after)
            goes = not counts and ((is_led and (len(value) > 3 or is_last)) or value.startswith("1234"))
        elif look is _Look.WORD and not taken:
            stated = (bool(piece["quoted"]) and is_led) or (signed and is_last and read < 5)
            goes = _is_plain_password(folded, stated, is_led and is_last and (assigned or read < 5), assigned)
        else:
            goes = False
        if goes:
            yield start, end
            taken = True
        read += 1
        ends_sentence = (
            end < piece.end() and page.text[piece.end() - 1] in ".?" and not after.startswith("\n")
        )
        if read > _MOST_WORDS or (ends_sentence and taken) or (lines and not is_field_name and read > 8):
            return
        # Unaccented, "e" may be "and" as well as "is"; only the accent makes it assign a plain word.
        assigned = folded in words.ASSIGNS and value not in ("e", "E")
        previous, signed = "para" if folded == "e" else folded, False


def _is_plain_password(word: str, stated: bool, closes_clause: bool, assigned: bool) -> bool:
    if word in words.WEAK_PASSWORDS:
        return stated or (assigned and closes_clause) or (closes_clause and word in ("admin", "root"))
    if _PREDICATE.fullmatch(word) or not (stated or closes_clause):
        return False
    commonest = 5.0 if stated else 4.3 if assigned else 0.0
    return frequency(word) <= commonest and (stated or assigned or len(word) >= 8)
