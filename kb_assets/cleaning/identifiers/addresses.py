"""Routine 3: where a person lives or is: streets, postcodes and shared positions."""

import re
from collections.abc import Iterator
from functools import partial

from kb_assets.cleaning.engine.spans import Page, Recogniser, Scanner, Span
from kb_assets.cleaning.identifiers import context
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, STARTS, after, anywhere
from kb_assets.cleaning.lang import identifier_words as words

_DEGREES = r"""\b[\d.,]{1,9}[°o][\d .,'"′″’”]{0,14}"""
PLACES = (
    after("CEP.label", "*cep ceps", FAR + STARTS, r"\d\d[. ]?\d{3}[ .-]{0,3}\d{3} (?!\d)"),
    after("CEP.after_address", "ENDERECO", r"\][\s,;|/-]{1,3}", rf"\d{{5}}[ ]?\d{{3}} {ENDS}"),
    context.shaped("CEP.punctuated", r"(?<![a-z]-) \d\d\.?\d{3}-\d{3}", "999-999", context.is_not_technical),
    after("ENDERECO.tag", "xlgr xbairro xcpl *logradouro bairro nro", ">", r"[^<>\n]{1,120}+ (?=</)"),
    # All of Brazil is west of Greenwich, which tells a position from any other two decimals.
    anywhere(
        "ENDERECO.coordinates",
        r"(?<![\w.]) -?[0-3]?\d[.,]\d{3,16} [ ,;/]{1,3} -[3-7]\d[.,]\d{3,16} | geo:-?\d[\d.,-]{4,50}\d",
        "-99.999|-99,999|geo:",
    ),
    after("ENDERECO.post_box", "caixa_postal", NEAR, rf"\d{{1,6}} {ENDS}"),
    after("ENDERECO.axis", "lat *latitude lon lng long *longitude", "[\"' :=>]{1,5}", r"-?\d+[.,]\d{3,16}"),
    anywhere("ENDERECO.degrees", rf"{_DEGREES}[ns][ ,]{{0,2}}{_DEGREES}[wo]\b", "9?|9o"),
    anywhere(
        "ENDERECO.map_link",
        r"""(?:https?://)? (?:www\.)? (?:maps\.(?:app|google|apple)[\w.]{4,7}|goo[\w.]{3,10}/maps|waze\.com/ul)
        [/?] (?!(?:maps/)?api) [^\s<>"()]{3,600} (?<![.,;])""",
        "maps|waze",
    ),
)

_NUMBER = rf"""(?i: (?:(?:n[oº°.]{{0,2}}|n[uú]mero|num\.?|nr\.?|km)[ ]?)?
    (?:\d{{1,3}}\.\d{{3}}|\d{{1,5}}(?:-?[a-g]|/\d{{3,4}})?|s/?n[oº°]?) (?![\w/:]|[.,]\d\d|[ ]{words.COUNTED}\b) )"""
_WORD = rf"""(?!{words.NOT_IN_STREET_NAMES}\b)
    (?:\d{{1,3}}o?(?=[ ]de[ ]|,) | [a-z]{{2}}-\d{{2,3}}
    | [a-z](?>(?:[a-z']|-(?=[a-z])){{0,24}})(?:(?<![a-z]{{5}})\.a?)?)"""
_NUMBERED = rf"{_WORD} (?:[ ]{_WORD}){{0,7}}? (?:[ ]?[,-][ ]?|[ ]) {_NUMBER}"
_UNIT = rf"""(?i: [ ,/(-]{{1,3}} (?:{words.UNITS}\.?[ ]?(?:\d{{1,5}}-?[a-z]?|(?<=[ .])[a-z]\d{{0,3}})
    | \d\d?[oº°]?[ ]andar|fundos|t[eé]rreo|centro(?![ ](?-i:[A-Z][a-z]))|zona[ ]rural|interior) (?!\w) \)? )"""
_CAPITALISED = rf"""(?!(?i:{words.NOT_IN_STREET_NAMES}|n[ãa]o|cpf|cnpj|rg|tel|telefone|fone|cel|e-mail)\b)
    [A-ZÀ-Ý][^\W\d_]{{1,24}}+ (?!:)"""
_PROPER = rf"{_CAPITALISED} (?:\.?(?<![^\W\d]{{5}}\.)[ ](?:d[aeo]s?[ ])? {_CAPITALISED}){{0,4}}"
_NAME = rf"[.:]?[ ] (?:d[aeo]s?[ ]|\d\d?[ ]de[ ])? {_PROPER}"
_BLOCK = r"\.?[ ]?(?:\d{1,4}|(?<=[ .])[a-z])\b"
_ANY_STREET = f"{words.STREETS} {words.DOUBTFUL_STREETS}"
_HOMES = "endereco morada moro_na moro_no mora_na mora_no residente_na reside_na"
# A street with no number is a public place, unless someone lives there.
_OF_A_HOME = r"\bmor(?:[ao]|am|ada)\b|resid|ender|entreg|\bmud[eo]|\[CEP|(?:numero|casa) \d+(?:,| d[ao]) "
_is_a_home = partial(context.is_near, pattern=_OF_A_HOME)


def _opens_a_cell(page: Page, start: int, end: int) -> bool:
    return page.before(page.word_start(start), 1) in ("|", ";")


_STREETS = Scanner(
    (
        Recogniser("ENDERECO.street_and_number", rf"[.:]?[ ]?{_NUMBERED}", words.STREETS),
        Recogniser(
            "ENDERECO.planned_street", rf"{_BLOCK} (?:(?:,[ ]?|[ ](?=n)){_NUMBER}|{_UNIT})", words.STREETS
        ),
        Recogniser("ENDERECO.street_name", _NAME, words.STREETS, (), _is_a_home, cased=True),
        Recogniser(
            "ENDERECO.abbreviated",
            rf"(?:\.[ ]?|[ ](?=d[ao]s[ ])) (?=[a-z. ]{{7}}){_NUMBERED}",
            words.STREET_ABBREVIATIONS,
        ),
        Recogniser("ENDERECO.estate", rf"{_NAME} (?:[ ]?,[ ]?{_NUMBER}|{_UNIT})", _ANY_STREET, cased=True),
        Recogniser("ENDERECO.cell", r"[ ][a-z .]{3,60}(?=[|;])", _ANY_STREET, (), _opens_a_cell),
        Recogniser("ENDERECO.block", _BLOCK + _UNIT, words.BLOCKS),
        after("ENDERECO.home", _HOMES, rf"(?:{context.OWNER}:|(?<=[ ]n[ao]))[ ]", _NUMBERED),
    )
)
# One capitalised word may as well open the next clause, unless punctuation closes it.
_COMPLEMENT = re.compile(
    rf"""(?i: [ ,-]{{1,3}} (?:n[oa][ ])? (?:bairro:?|jardim|jd\.?|vila|vl\.?|parque|pq\.?|setor)[ ] (?:d[aeo]s?[ ])?
      (?:(?:s[aã]o|sant[ao]|boa|bela|nov[ao]|alto|vila|jardim)[ ])? [^\W\d]{{2,25}} ) (?:[ ](?:d[aeo]s?[ ])?{_PROPER})?
    | {_UNIT} | (?:,[ ]?|[ ]?[/–-][ ]?) (?:{_PROPER}(?=[ ]?[,;./\n()–-]|\Z|[ ]CEP)(?!\.[ ]?\d)
      | {_CAPITALISED}[ ]{_CAPITALISED}(?![ ]\d))""",
    re.VERBOSE,
)


def find_streets(page: Page) -> Iterator[Span]:
    """Find each street, from its label to the flat, district and town that follow it."""
    for span in _STREETS.find(page):
        start, end = page.word_start(span.start), span.end
        for _ in range(8):
            if more := _COMPLEMENT.match(page.text, end):
                end = more.end()
        if page.text[start - 1 : start] not in ("-", "/", "_", "\\"):  # It is not in a path.
            yield span._replace(start=start, end=end)
