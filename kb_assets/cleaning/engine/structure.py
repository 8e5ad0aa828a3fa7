"""Reads keys and values from markup, settings, addresses, command lines, SQL inserts and pasted tables.

People paste fragments that no parser would take, so each form is a pattern. Values are matched by
looking ahead, since one may hold the next key. What a key means is the caller's business.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.cleaning.engine.commands import PASSWORD_ARGUMENTS
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.spans import Labels, Page


class Field(NamedTuple):
    key: str  # Its words are folded and one space apart: `SenhaBanco` is "senha banco".
    start: int
    end: int
    form: str


_KEY = r"(?P<key> [^\W\d][\w.-]{0,60}+ )"
_IS_CODED = r"(?= \w+[_.]\w | (?-i:\w*[a-z][A-Z]) | \w{2,20}(?:pw|pass|password)\b )"
_QUOTED = r""" "(?>(?:\\"|[^"\n]){0,300})" | '[^'\n]{0,300}+' """
_BARE = r"""(?>(?: [^\s;,&"'<>] | &\w{2,4}; | [;,&](?=[^\s"<])(?![\w .\[\]-]{1,30}=) ){1,300})"""
_ARGUMENT = rf"""(?P<value> {_QUOTED} | [^\s"'<>-][^\s"'<>]{{0,200}}+ )"""
_VALUE = rf"(?=(?P<value> {_QUOTED} | (?![=>]){_BARE} ))"
_TEXT = r"\s{0,40}+ (?P<value> [^<>\n]{1,300}+ ) \s{0,40}+ </"
_NAMED = rf"""\b(?:key|name|nome|chave|campo|type(?==.password))["']?[ ]?[:=>][ ]?["']?
    (?:\w{{1,30}}:){{0,4}} {_KEY} ["']?"""
_GAP = r"(?: [^<>{}\n]{0,80}? [\s,] | </\w+>\s{0,40}+ | [^<>]{0,80}+>\s{0,40}+ ) \s{0,20}+"
_SPACED = r"(?=(?P<value> \{[^}\n]{1,80}\} | \w[\w ]{1,60}+(?=;) ))"
_LAST = rf"{_VALUE} (?=\S++(?:$|[ ][#}}])|\S+,)"
_CALL_ENDS = """[)](?:(?<=["'].)|(?<=["'] .))"""
# Each form has a sign that calls for it, so that plain text is hardly searched.
_FORMS = [
    (form, re.compile(sign), re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.MULTILINE))
    for form, sign, pattern in (
        ("element", "</", rf"<(?:\w{{1,20}}:)? {_KEY} [^<>]{{0,200}}+ (?<!/)> {_TEXT}"),
        ("element", "</", rf"{_NAMED} (?: {_GAP} <(?:value|valor|string) )? [^<>]{{0,80}}+ > {_TEXT}"),
        (
            "named",
            "val(?:ue|or).{0,2}[:=]",
            rf"""{_NAMED} {_GAP} ["']?(?:value|valor)["']?[ ]?[:=][ ]? {_VALUE}""",
        ),
        ("named", "value=", rf"""\bvalue={_VALUE} [^<>\n]{{2,300}}? [ ](?:key|name)=["']{_KEY}"""),
        ("query", "=", rf"""[?&] {_KEY} = (?=(?P<value> [^\s&"'<>]{{1,2000}}+ ))"""),
        ("connection", ";.{1,62}=", rf";[ ]? {_KEY} = {_SPACED}"),
        ("setting", "=", rf"""(?<![\w.?&]) {_KEY} ["']?\]? [ ]?:?=>?[ ]? (?:md5\()? {_VALUE}"""),
        (
            "setting",
            """:(?:(?<=["'].)|(?<=["'] .)| ?["'])""",
            rf"""(?<![\w.-]) {_KEY} (?: ["'][ ]?:\s{{0,20}}+ | :[ ]?(?=["']) ) {_VALUE}""",
        ),
        (
            "setting",
            ": ",
            rf"""[\n,{{] (?: (?<!\{{)[ -]{{0,2}}+{_IS_CODED} | (?<=\n)[ ]{{2,16}}+ | (?<=\{{) )
            {_KEY} :[ ] {_LAST}""",
        ),
        ("label", ":", rf"(?<![\w.-]) {_KEY} :\s{{0,20}}+ {_VALUE}"),
        (
            "call",
            _CALL_ENDS,
            rf"""(?<![\w.-]) {_KEY} (?: \( | ["'],[ ]? ) (?=(?P<value> {_QUOTED} )[ ]?\))""",
        ),
        (
            "directive",
            "_|[.][a-z]|pw|pass|senha|token|secret|key",
            rf"\n[ ]{{0,16}}+ (?:set[ ])? {_IS_CODED} {_KEY} [ ] (?![=:]) {_ARGUMENT} $",
        ),
        ("flag", " [-/]", rf"[ ](?: --? | /(?=\w{{1,20}}:) ) {_KEY} [ :] (?={_ARGUMENT})"),
    )
]
# A match of a form with one of these signs holds the sign and stays within its line.
_WITHIN_A_LINE = ("=", _CALL_ENDS)
_PROGRAMS = Labels(
    (programs, re.compile(rf"(?:\.exe)? {before} {_ARGUMENT}", re.VERBOSE))
    for programs, before in PASSWORD_ARGUMENTS.items()
)
_HEADINGS = re.compile(
    r"""\n (?: (?=[^\n|]{0,80}+(\|))
      | (?:[^\n:;,]{1,200}+:[ ])? (?= [^\n;]{1,40}+(;) | [^\n,]{1,40}+(,)(?:\S|[ ]\w++,) )
      | (?=[\w ]{3,200}+\n-+([ ])-) ) (?P<cells> [^\n]{3,1000}+ ) (?: \n[-+|:= ]++$ )? (?=\n)""",
    re.VERBOSE | re.MULTILINE,
)
_IS_A_VALUE = re.compile(r"^[A-Z][^|]*+\| ?(?:[a-z]|.*[\d@\[])")
_CELLS = {sign: re.compile(rf'(?m)(?:^|[{sign}])(?P<value> ?"[^"\n]*+"|[^{sign}\n]*+)') for sign in "|;, "}
_INSERT = re.compile(r"""\( ([\w ,"`\[\]\n]{3,2000}+) \) \s{0,20}+ values""", re.VERBOSE | re.IGNORECASE)
_ROW = re.compile(r"[\s,]{0,20}+\(((?>(?:'[^'\n]{0,500}+'|\([^()]{0,200}+\)|[^'()]){1,4000}))\)")
_SQL_CELL = re.compile(r"(?:\s*+\w*+\(|\s*+N)?(?P<value>\s*+'(?>(?:[^']|'')*)'|[^,]*+)[^,]*+,?")


def fields(page: Page, *, labels: bool = True) -> Iterator[Field]:
    """Give every field. Without `labels`, leave out those of a sentence, as in "RG: 123"."""
    # A pattern finds a line break far sooner than it finds the start of a line. `_field` takes it off again.
    text, folded = f"\n{page.text}", page.folded
    for form, sign, pattern in _FORMS:
        if sign.search(folded) and (labels or form != "label"):
            for line in _lines_with(sign, text) if sign.pattern in _WITHIN_A_LINE else [(0, len(text))]:
                yield from (_field(match["key"], match, form) for match in pattern.finditer(text, *line))
    for offset, pattern in _PROGRAMS.ends(page):
        if argument := pattern.match(text, offset + 1):
            yield _field("password", argument, "command")
    yield from _in_tables(text) if "\n" in folded else ()
    yield from _in_inserts(text) if "values" in folded else ()


def _lines_with(sign: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while hit := sign.search(text, end):
        end = text.find("\n", hit.end()) + 1 or len(text)
        yield text.rfind("\n", 0, hit.start()), end


@remembered
def _words(key: str) -> str:
    parted = re.sub("(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", key)
    return " ".join(re.findall("[a-z]+", fold(parted)))


def _field(key: str, match: re.Match[str], form: str) -> Field:
    """Leave a value's quotes out of it, or else the punctuation of the sentence that it ends."""
    value = match["value"].strip()
    start = match.start("value") - 1 + match["value"].find(value)
    if value[:1] + value[-1:] in ('""', "''", "{}" * (form == "connection")) and value[1:]:
        return Field(_words(key), start + 1, start + len(value) - 1, form.replace("setting", "quoted"))
    return Field(_words(key), start, start + len(value.rstrip(".,)}`") or value), form)


def _in_tables(text: str) -> Iterator[Field]:
    """Give each cell under its heading, for as long as the rows are about as wide as the headings."""
    offset = 0
    while headings := _HEADINGS.search(text, offset):
        sign, offset = next(filter(None, headings.groups())), headings.end()
        line = headings["cells"].replace("||", "|")
        keys = [cell["value"] for cell in _CELLS[sign].finditer(line)]
        # A form has a key and its value on each line, the first included.
        is_form = sign == "|" and len(keys) == 2 and bool(_IS_A_VALUE.search(line))
        offset = headings.start("cells") - 1 if is_form else offset
        is_heading = is_form or _are_headings(keys, sign)
        while is_heading and offset < len(text):
            end = end if (end := text.find("\n", offset + 1)) > 0 else len(text)
            cells = list(_CELLS[sign].finditer(text, offset + 1, end))
            # A spreadsheet's row loses its last cells when they are empty.
            if not (2 if sign == "|" else len(keys)) <= len(cells) <= len(keys):
                break
            pairs = [(cells[0]["value"], cells[1])] if is_form else zip(keys, cells, strict=False)
            yield from (_field(key, cell, "column") for key, cell in pairs)
            offset = end
        offset = max(offset, headings.end())


def _are_headings(keys: list[str], sign: str) -> bool:
    """Whether cells are short and name things, as the clauses of a sentence do not."""
    is_short = all(len(key.split()) < 6 for key in keys) and (sign == "|" or len(keys[0].split()) < 3)
    return is_short and not any(re.search(r"\d\d|[:={']|\w[(\[]", key) for key in keys)


def _in_inserts(text: str) -> Iterator[Field]:
    for insert in _INSERT.finditer(text):
        keys, offset = insert[1].split(","), insert.end()
        while row := _ROW.match(text, offset):
            offset = row.end()
            cells = _SQL_CELL.finditer(text, *row.span(1))
            yield from (_field(key, cell, "insert") for key, cell in zip(keys, cells, strict=False))
