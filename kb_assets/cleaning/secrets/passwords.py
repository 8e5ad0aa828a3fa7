"""Routine 2: passwords as people announce them. "A senha é Verde77" is masked; "a senha expirou" stays.

The words after a label are read one by one. The more a word looks like a password, the further from
the label it may stand; a plain word must be assigned outright.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import Labels, Page, Span
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.lang import password_words as words
from kb_assets.cleaning.lang.lexicon import frequency, is_english, is_verb

_REACH = 240
_MOST_WORDS = 16
_LABELS = Labels(
    [(words.PASSWORD_LABELS, "password"), (words.SHORT_LABELS, "short"), (words.ACCESS_LABELS, "access")]
)

_PIECE = re.compile(
    r"""(?P<line> \n\s*+ )
      | [*_]{0,3}+ (?P<sign> =>|-+>|:=|[:=→] | (?<=[ ])[|/-](?=\s) )
      | ["'“‘`] (?P<quoted> [^\s"“”`'][^\n"“”`'’]{0,80}+ ) ["'”’`] (?!\w)
      | (?P<word> [^\W\d]{1,30}+ (?=["']?[:=]) | [\w.-]{1,40}+ (?=:\s) | [^\s"“”`]++ )""",
    re.VERBOSE,
)
_SETTING = re.compile(
    r"""\w{0,20}+ (?: > (?P<element> [^<>\n]{1,200}+ ) </
      | = (?![="'\s]) (?P<bare> (?: &\w{2,4}; | &(?!\w{1,30}=) | [^\s;&"'<>] ){1,200}+ )
      | ["']?\]?[ ]?(?:=>|[:=(]|[ ]value=)[ ]?(?P<quote>["']) (?P<quoted> [^\n]{0,200}? ) (?P=quote) )""",
    re.VERBOSE,
)
_GLUED = re.compile(r"(?P<rest>[\d@#][\w@#!]\S{0,40}+)|[\d_]|[.-][a-zA-Z]")
_PAIR = re.compile(
    r"""(?:[ ][^\W\d]{1,12}){0,4}? :? \s{1,20} \(? (?P<user>[\w.@-]{2,60}+)
    (?: [ ]?[/|][ ]? | : | \n(?=\S{6,40}+(?:\n|\Z)) ) (?P<value> [^\s/]{3,80}+ ) (?!/)""",
    re.VERBOSE,
)
_WITH = re.compile(
    r"""(?:[ ][a-z]{1,12}){0,3}? [ ](?:com|usando|pra|para)[ ]
    (?:[\w.@-]{2,60}+[ ]e[ ])? (?P<value> \S{6,80}+ )""",
    re.VERBOSE,
)
_WORD_AND_NUMBER = re.compile(r"(?!win|office|excel|android)[a-z]{4,}\W?\d{3,}\w{0,3}\W{0,2}")
_BEFORE_LABEL = re.compile(
    r"(?<!\S)(\S{4,40}) (?:como|de|na|no campo|e a|eh a|era a|as|as the) (?:(?:minha|sua|nova) ){0,2}\w+\Z"
)
# A passphrase is some words and a number, as in "café com leite 22".
_PHRASE = re.compile(
    r"""(?: [ ] (?!(?:desde|erro|ha|há|faz|mas|e|em|no|na|dia|a|o|que|por)[ ]) [^\W\d]{1,15} ){0,3}
    [ ](?: \d{2,6} | \d(?=[,.\n]|[ ](?:e|mas)[ ]|\Z) ) (?![\w/:]|[.,]\d|[ ](?:car|d[ií]g|dias|vez|min|hor))""",
    re.VERBOSE,
)
_REST_OF_LINE = re.compile(r"(?:[ ][^\W\d]{2,15}){1,3}(?=\n|\Z)")
_IN_USE = re.compile(
    r"""(?: (?:usuario|usuaria|login|user|como|com):? [ ] (?:eh?[ ])?
        (?!(?:minha|sua|nova|outra|essa|esta|uma|mesma|usuario|login)[ ])
        \S{3,} [ ] (?:e[ ](?:a[ ])?)?
      | (?:tentei|usei|digitei|coloquei|botei)[ ](?:com[ ])?a[ ] ) senha[ ] \Z""",
    re.VERBOSE,
)
_CLAUSE_ENDS = re.compile(
    r" ?(?:\Z|[\n(|-])| (?:e |ou |mas |tudo|tda|toda|mesmo|sem|com|em m|min[uú]s|mai[uú]s)"
)

_PLACEHOLDER = re.compile(
    r"""[*x.•#_?-]++ | <.*> | \{.*\} | \$\{.* | \$[A-Z_]++ | %\w++%? | \$\..*
      | (?i: (?:your|my|sua|minha)?[_ -]?(?:password|senha|token) )""",
    re.VERBOSE,
)
_TECHNICAL = re.compile(
    r"""v?\d++(?:[.,:/-]\d++)++%? | \#\d++ | 0x[\da-f]++ | r\$.*            # versions, dates, amounts
      | \d{1,3}(?:%|px|h\d{0,2}|x|[oa]|min|s|[kmg]b|bits?)                 # measures
      | (?:sha|md|aes|rsa|utf|wpa|base|win|pkcs|tls|x|ipv|oauth)-?\d{1,3} | [23]fa
      | (?:ctrl|alt|shift)\+.* | \*\w+\* | [-.].*                          # keys, emphasis, options
      | .*(?:://|[\\(\[<>{}]|=\Z).* | [a-z]++:[a-z]++ | www\..* | /.*      # code, addresses, paths
      | [^@]++@[\w-]++\.[a-z.]++ | [a-z_$][\w$-]*+(?:\.[a-z_][\w-]*+)++ (?::\d++)?""",
    re.VERBOSE,
)
_PREDICATE = re.compile(r".{3,}(?:[ai]d[ao]s?|nte|vel|veis|ndo|[ao]ria|iva|itos|ed|ing)")


class _Shape(IntEnum):
    NEVER = 0
    WORD = 1
    NUMBER = 2
    MIXED = 3  # It has letters with digits or symbols.


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value) or MARKER.match(value))


def find_passwords(page: Page) -> Iterator[Span]:
    found: set[tuple[int, int]] = set()
    for offset, label in _LABELS.ends(page):
        if label == "access":
            found.update(_in_access(page, offset))
        elif setting := _SETTING.match(page.text, offset):
            found.update(_in_setting(page, setting))
        elif glued := _GLUED.match(page.text, offset):
            # The label is the password's own beginning, as in "senha123", or part of a name in code.
            found.update([_stripped(page, page.word_start(offset), glued.end())] if glued["rest"] else [])
        else:
            found.update(_after_label(page, offset, label == "short"), _before_label(page, offset))
    # Once known, a password is masked wherever else the text repeats it.
    values = {page.text[start:end] for start, end in found if end - start >= 6}
    if known := {value for value in values if _shape_of(value) is _Shape.MIXED}:
        places = (_stripped(page, *word.span()) for word in re.finditer(r"\S+", page.text))
        found.update((start, end) for start, end in places if page.text[start:end] in known)
    return (Span(start, end, "SEGREDO") for start, end in found)


def _shape_of(value: str) -> _Shape:
    folded = fold(value)
    is_ticket_key = re.fullmatch(r"[A-Z]{1,8}-\d+", value)
    if len(value) < 3 or is_ticket_key or is_placeholder(value) or _TECHNICAL.fullmatch(folded):
        return _Shape.NEVER
    if value.isdecimal():
        return _Shape.NUMBER
    if re.fullmatch(r"[^\W\d]+(?:[-/'.,][^\W\d]+)*[!?]*", value):
        return _Shape.NEVER if folded.rstrip("!?") in words.DESCRIBES else _Shape.WORD
    return _Shape.MIXED if re.search(r"\w", value) else _Shape.NEVER


def _stripped(page: Page, start: int, end: int) -> tuple[int, int]:
    """Strip the sentence's punctuation from a password."""
    word = page.text[start:end]
    bare = word.lstrip("('\"")
    return end - len(bare), end - len(bare) + len(bare.rstrip(".,;:?)'\"}"))


def _in_setting(page: Page, setting: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Find the password in a setting: `Password=x;`, `"senha": "x"` or `<senha>x</senha>`."""
    group = setting.lastgroup or ""
    value = setting[group]
    is_code = group == "bare" and re.match(r"[a-z]+\.[a-zA-Z.]+\W*$|\w+\(|/\w+/", value)
    is_phrase = " " in value and fold(value.split(" ")[0]) in words.DESCRIBES
    is_remark = is_phrase or fold(value).rstrip(",)") in words.DESCRIBES
    if len(value) > 2 and not (is_code or is_remark or is_placeholder(value)):
        yield setting.span(group)


def _in_access(page: Page, offset: int) -> Iterator[tuple[int, int]]:
    """Find a password after a word about getting in: "entrei com ana / Verde77" or "abre com Verde2024"."""
    if used := _WITH.match(page.folded, offset):
        start, end = _stripped(page, *used.span("value"))
        # With so weak a label, only a whole word with a number after it will do.
        is_typical = _WORD_AND_NUMBER.fullmatch(page.folded[start:end])
        if is_typical and _shape_of(page.text[start:end]) is _Shape.MIXED:
            yield start, end
    if pair := _PAIR.match(page.folded, offset):
        start, end = _stripped(page, *pair.span("value"))
        value, user = page.folded[start:end], pair["user"]
        is_host = "." in user and pair.start("value") == pair.end("user") + 1 and value.isdecimal()
        has_a_word = user[0].isalpha() or value[:1].isalpha()
        if is_host or ":" in value or user in words.NAMES_A_THING or not has_a_word:
            return
        shape = _shape_of(page.text[start:end])
        is_mixed = shape is _Shape.MIXED and re.search(r"[\d@#$]", value) and len(value) > 4
        if is_mixed or (value in words.WEAK_PASSWORDS and value == user) or value.startswith("123"):
            yield start, end


def _before_label(page: Page, offset: int) -> Iterator[tuple[int, int]]:
    """Find a password that comes before its label, as in "usei Verde77 como senha"."""
    window = max(0, offset - 70)
    if match := _BEFORE_LABEL.search(page.folded, window, offset):
        start, end = _stripped(page, *match.span(1))
        shape = _shape_of(page.text[start:end])
        is_named = not words.NAMES_A_THING.isdisjoint(page.letters[window:start].split()[-1:])
        if shape >= _Shape.NUMBER and not is_named:
            yield start, end


@dataclass
class _Sentence:
    """Holds what has been read since the label."""

    previous: str = ""
    read: int = 0
    line: int = 0
    after_sign: bool = False  # A colon, an equals sign or an arrow came last.
    assigned: bool = False  # A sign or a verb such as "é" came last.
    has_password: bool = False

    @property
    def leads(self) -> bool:
        return self.assigned or not self.read or self.previous in words.LEADS


def _after_label(page: Page, offset: int, is_short: bool) -> Iterator[tuple[int, int]]:
    state = _Sentence()
    for piece in _PIECE.finditer(page.text, offset, offset + _REACH):
        if piece["sign"]:
            state.assigned = state.previous not in words.NAMES_A_THING or (state.read > 1 and not state.line)
            state.after_sign = state.assigned and piece["sign"] not in "/-|"
            continue
        if piece["line"]:
            state.line += 1
            if state.line > 3 or state.has_password:
                return
            continue
        start, end = piece.span("quoted") if piece["quoted"] else _stripped(page, *piece.span())
        value = page.folded[start:end]
        follows = page.text[end : end + 2]
        is_other_field = follows == '="' or (state.line and follows[:1] == ":" and value not in words.LEADS)
        if value in ("senha", "password") or (state.read and is_other_field):
            return  # The next label has its own reading, and another field needs none.
        if MARKER.match(value) and state.leads and value.startswith("[SEGREDO"):
            return
        if start > piece.start() and not piece["quoted"]:
            state.previous = ""  # What is in brackets is not the name of the thing before it.
        if password_end := _password_end(page, piece, start, end, state, is_short):
            yield start, password_end
            state.has_password = True
        state.read += 1
        stop = page.text[end : piece.end()]
        if state.read > (_MOST_WORDS if not is_short else 3) or ("." in stop and state.has_password):
            return
        # Without its accent, "é" may as well be "and": it leads to a password but assigns no plain word.
        state.assigned = value in words.ASSIGNS and page.text[start:end] not in ("e", "E")
        state.previous = "" if stop else "para" if value == "e" else value
        state.after_sign = False


def _password_end(
    page: Page, piece: re.Match[str], start: int, end: int, state: _Sentence, is_short: bool
) -> int | None:
    """Give the end of the password that starts with this piece, or None if the piece starts none."""
    value, folded = page.text[start:end], page.folded[start:end]
    after = page.text[piece.end() : piece.end() + 12]
    is_last = end < piece.end() or bool(_CLAUSE_ENDS.match(after))
    is_alone = not is_short and page.before(start, 20).rstrip(" ").endswith("\n") and after[:1] in ("", "\n")
    is_led = is_alone or (state.leads and (not state.line or (state.read < 8 and is_last)))
    if piece["quoted"] and " " in value:
        is_phrase = state.assigned and state.read < 4 and words.DESCRIBES.isdisjoint(folded.split()[:2])
        return end if is_phrase else None
    is_field_name = after[:1] in (":", "=") and not (state.assigned and not value.isalpha())
    if is_field_name or (state.previous in words.NAMES_A_THING and not (state.assigned or is_alone)):
        return None
    match _shape_of(value):
        case _Shape.MIXED:
            is_upper_code = value.isupper() and value.isalnum()
            is_strong = len(value) >= 6 and not is_upper_code and bool(re.search(r"[\d@#$]", value))
            is_announced = is_led and (not is_short or state.assigned or is_strong)
            is_password = is_announced or (is_strong and not (state.line or is_short))
        case _Shape.NUMBER:
            counts = re.match(r" (?:car|d[ií]g|dias|vez|char|bits|seg|tent|usu)", after)
            fits = len(value) > 3 or (is_last and not is_short and not (state.line and state.read))
            is_doubtful = state.line or is_short or re.fullmatch(r"20\d\d", value)
            is_near = is_last and (state.read < 5 or not state.previous) and not is_doubtful
            is_password = not counts and (((is_led or is_near) and fits) or value.startswith("1234"))
        case _Shape.WORD if not state.has_password and not (state.line and state.read > 3):
            if not state.read and _IN_USE.search(page.before(start, 60)):
                state.assigned = True  # In "usuário ana senha girassol", no verb is needed.
                is_last |= frequency(folded) < 3.5 and not is_verb(folded)
            if state.assigned and state.read < 7 and (phrase := _PHRASE.match(page.text, end)):
                return None if _PREDICATE.fullmatch(folded) else phrase.end()
            if state.after_sign and not is_short and (phrase := _REST_OF_LINE.match(page.text, end)):
                is_remark = words.DESCRIBES.intersection(page.folded[start : phrase.end()].split())
                return None if is_remark or state.read > 3 or _PREDICATE.fullmatch(folded) else phrase.end()
            is_quoted = bool(piece["quoted"]) and is_led and not is_short
            is_stated = is_quoted or (state.after_sign and is_last and state.read < 5)
            closes_clause = is_led and is_last and (state.assigned or not is_short)
            is_password = _is_plain_password(folded, is_stated, closes_clause, state)
        case _Shape.NEVER if state.assigned and state.read < 2:
            # Assigned outright, even what looks like a date or a version is the password.
            is_code = is_placeholder(value) or re.search(r"://|[{\[]|\w\(|^[A-Z]+-\d+$", value)
            is_password = is_last and not (is_code or is_short) and bool(re.search(r"\d", value))
        case _:
            is_password = False
    return end if is_password else None


def _is_plain_password(word: str, is_stated: bool, closes_clause: bool, state: _Sentence) -> bool:
    if word in words.WEAK_PASSWORDS:
        return is_stated or (closes_clause and (state.assigned or word in ("admin", "root")))
    if _PREDICATE.fullmatch(word) and (frequency(word) or not is_stated):
        return False
    if is_stated:
        return frequency(word) <= 5 or (closes_clause and not state.read and not is_english(word))
    if state.assigned:
        return closes_clause and frequency(word) <= 4.8
    return closes_clause and state.read < 4 and word.isalpha() and len(word) >= 10 and not frequency(word)
