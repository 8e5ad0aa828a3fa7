"""Routine 3: where a person lives and when they were born."""

import re
from collections.abc import Iterator
from functools import partial

from kb_assets.cleaning.engine.spans import Labels, Page, Recogniser, Span
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NAME_MARKER, NEAR, STARTS, is_not_technical
from kb_assets.cleaning.lang import identifier_words as words

_MONTH = "(?:jan|fe[vb]|mar|a[bp]r|ma[iy]|jun|jul|ago|aug|se[tp]|o[uc]t|nov|de[zc])[a-z]{0,6}"
_DATE = rf"""(?P<value>
    \d\d?[ ]?[/.-][ ]?\d\d?[ ]?[/.-][ ]?\d{{2,4}} | \d{{4}}-\d\d-\d\d
  | \d{{8}} | \d\d?[ ]\d\d?[ ]\d\d(?:\d\d)? | \d\d/\d\d(?:\d\d)?
  | (?:\d\d?[o°]?|primeiro) (?:[ ]de[ ]|[ /-]) {_MONTH} (?: (?:[ ]de[ ]|[ /-]) \d{{2,4}} )?
  | {_MONTH}[ ]\d\d?,?[ ]\d{{4}} ) (?!\d)"""
_AGE = re.compile(r"\b(?:(?:fez|faz|tem|com|completou|completa) \d\d? anos|idade|etari[ao]|[0-9] anos [(,-])")
_PERSON = re.compile(rf"{NAME_MARKER}|\[(?:CPF|RG|CNS|PIS|NASCIMENTO)\]|\b(?:paciente|alun[oa])\b")
_OTHER_EVENT = re.compile(
    r"""(?: \b(?:em|desde|ate|dia|entre|para|a|data) | \d[ ]?,?[ ](?:de|e)
      | \b(?:admi|demi|emi|exped|venc|valid|inici|posse|cadastr|contrat|dj|julg|public|obito
          |nota|exame|consulta|recibo|sentenca|acordao|decisao|lei|laudo|periodo|compra)[^\d\[]{0,20} )
    [ :]{1,2} \Z""",
    re.VERBOSE,
)


def _is_birth_date(page: Page, start: int, end: int) -> bool:
    """Whether a date that no other event claims is from last century, beside an age, or old and beside a person."""
    date, around = page.folded[start:end], page.folded[max(0, start - 80) : end + 30]
    is_default = re.match(
        r"0?1\D0?1\D19[07]0|3[01]\D12\D1969|19[07]0-01-01", date
    )  # Empty fields show these.
    if is_default or _OTHER_EVENT.search(page.before(start)):
        return False
    is_old = re.search(r"200\d|201[0-7]|/[3-9]\d$", date)
    return bool(re.search(r"19[2-9]\d", date) or _AGE.search(around) or (is_old and _PERSON.search(around)))


_birth_date = partial(Recogniser, "NASCIMENTO")
DATES_AND_POSTCODES = (
    _birth_date(
        rf"{FAR} (?<![\da-z]) {_DATE}",
        labels="*nascimento *nasc *nascto nascido nascida nasceu nasci aniversario niver *birth birthday "
        "birthdate born nacimento nasimento nacido nacida naceu aniversariante",
    ),
    _birth_date(rf"{NEAR} {_DATE}", labels="dn d_n dob"),
    _birth_date(
        rf"\] (?: [ ]e[ ]de[ ] | [ ]?[(,;|-][ ]? (?=\d\d/\d\d/(?:19|200)) ) {_DATE}",
        labels="CLIENTE ATENDENTE PESSOA CPF",
    ),
    _birth_date(rf"[ ](?!\d\d/\d\d\b(?!/)) {_DATE}", labels="ele_e_de ela_e_de sou_de"),
    _birth_date(
        rf"""{STARTS} (?: \d\d?[/.-]\d\d?[/.-](?:19\d\d|20[01]\d|202[0-3])
        | \d\d?/\d\d?/[3-9]\d | 19\d\d-\d\d-\d\d ) {ENDS}""",
        needs=("9/9/99", "9/99/99", "9.9999", "9-9999", "9999-99-"),
        accepts=_is_birth_date,
    ),
    # A second date soon after a masked birth date is its correction.
    _birth_date(
        rf"""\] [^\d\[.]{{0,40}}?
        \b(?:para|pra|ta|esta|como|consta|aparece|e|sai|saiu|ficou|virou|ser
          |seria|era|certo|correto|veio|mostra|puxa):?[ ]
        {_DATE}""",
        labels="NASCIMENTO",
    ),
    _birth_date(rf"{STARTS} {_DATE} (?=[ ][(]?(?:e[ ]a[ ])?(?:data[ ]de[ ])?nasc)", needs=("nasc",)),
    Recogniser(
        "CEP", rf"{FAR} {STARTS} (?P<value> \d\d[. ]?\d{{3}}[ .-]{{0,3}}\d{{3}} ) (?!\d)", labels="*cep ceps"
    ),
    Recogniser("CEP", rf"\] [\s,;|/-]{{1,3}} (?P<value> \d{{5}}[ ]?\d{{3}} ) {ENDS}", labels="ENDERECO"),
    Recogniser(
        "CEP",
        rf"{STARTS} (?<![a-z]-) \d\d\.?\d{{3}}-\d{{3}} {ENDS}",
        needs=("999-999",),
        accepts=is_not_technical,
        numeric=True,
    ),
    Recogniser(
        "ENDERECO", r"> (?P<value> [^<>\n]{1,120}+ ) </", labels="xlgr xbairro xcpl *logradouro bairro"
    ),
    Recogniser("ENDERECO", r"><nro> (?P<value> [^<>\n]{1,20}+ ) </", labels="xlgr"),
    Recogniser("ENDERECO", rf"{NEAR} (?P<value> \d{{1,6}} ) {ENDS}", labels="caixa_postal"),
)

_LABELS = Labels(
    [
        (words.STREETS, "street"),
        (words.DOUBTFUL_STREETS, "doubtful"),
        (f"{words.BLOCKS} apto apartamento ap bloco", "block"),
        ("endereco end moro_na moro_no mora_na mora_no residente_na residente_a reside_na", "announced"),
        ("bairro", "district"),
    ]
)

_NUMBER = r"""(?: (?:n[o°.]{0,2}|numero|num\.?|nr\.?|km)[ ]? )?
    (?: \d{1,3}\.\d{3} | \d{1,5}(?:-?[a-z])? | s/?n[o°]? ) (?![\w/:]|[.,]\d\d)"""
_NAME = r"(?: \d{1,3}o?(?=[ ]de[ ]|,) | [a-z]{2}-\d{2,3} | [a-z][a-z']{0,24}+(?:(?<![a-z]{5})\.a?)? )"
_NAMED_AND_NUMBERED = re.compile(
    rf"[.:]?[ ]? (?P<name> {_NAME} (?:[ ]{_NAME}){{0,7}}? ) (?:[ ]?[,-][ ]?|[ ]) {_NUMBER}", re.VERBOSE
)
_COMPLEMENT = re.compile(
    rf"""[ ,/(-]{{1,3}} (?: {words.UNITS} \.?[ ]? (?:\d{{1,5}}-?[a-z]?|(?<=[ .])[a-z]\d{{0,3}})
      | \d\d?[o°]?[ ]andar | fundos | terreo | centro | zona[ ]rural | interior ) (?!\w) \)?""",
    re.VERBOSE,
)
_DISTRICT = re.compile(
    r"""[ ,-]{1,3} (?:n[oa][ ])? (?:bairro:?|jardim|jd\.?|vila|vl\.?|parque|pq\.?|setor) [ ]
    (?:d[aeo]s?[ ])? (?:(?:sao|santa|santo|boa|bela|nova|novo|alto|vila|jardim)[ ])? [a-z]{2,25}""",
    re.VERBOSE,
)
_CAPITALISED = r"(?!(?i:cep|cpf|cnpj|rg|tel|telefone|fone|cel|e-?mail)\b) [A-ZÀ-Ý][^\W\d_]{1,24}+ (?!:)"
_PROPER_NAME = rf"{_CAPITALISED} (?: \.?(?<![^\W\d]{{5}}\.) [ ] (?:d[aeo]s?[ ])? {_CAPITALISED} ){{0,4}}"
_STREET_NAME = re.compile(rf"[.:]?[ ] (?:d[aeo]s?[ ]|\d\d?[ ]de[ ])? {_PROPER_NAME}", re.VERBOSE)
# One capitalised word may as well open the next clause, unless punctuation closes it.
_PLACE = re.compile(
    rf"""(?:,[ ]?|[ ]?[/–-][ ]?)
    (?: {_PROPER_NAME} (?=[ ]?[,;./\n()–-]|\Z|[ ]CEP) | {_CAPITALISED} [ ] {_CAPITALISED} )""",
    re.VERBOSE,
)
_NAME_GOES_ON = re.compile(rf"[ ] (?:d[aeo]s?[ ])? {_PROPER_NAME}", re.VERBOSE)
_CELL = re.compile(r"[ ][a-z][a-z .]{2,60}(?=[|;])")
_HOUSE = re.compile(rf"(?:,[ ]?|[ ](?=n)) {_NUMBER}", re.VERBOSE)
_BLOCK_NUMBER = re.compile(r"\.?[ ]?(?:\d{1,4}|[a-z])(?!\w)")


def find_addresses(page: Page) -> Iterator[Span]:
    for offset, kind in _LABELS.ends(page):
        start = page.word_start(offset)
        is_in_a_path = page.text[start - 1 : start] in ("-", "/", "_", "\\")
        if is_in_a_path or not (end := _street_end(page, offset, kind)):
            continue
        if kind in ("announced", "district"):
            start = end - len(page.text[offset:end].lstrip(".: "))
        yield Span(start, _with_complements(page, end), "ENDERECO")


def _street_end(page: Page, offset: int, kind: str) -> int | None:
    if kind == "block":
        number = _BLOCK_NUMBER.match(page.folded, offset)
        return number.end() if number and _COMPLEMENT.match(page.folded, number.end()) else None
    if kind == "street" and (number := _BLOCK_NUMBER.match(page.folded, offset)):
        # Planned districts number their streets: "rua 3, casa 18".
        house = _HOUSE.match(page.folded, number.end()) or _COMPLEMENT.match(page.folded, number.end())
        if house and number[0][0] in ". ":
            return house.end()
    proper_name = _STREET_NAME.match(page.text, offset)
    if kind == "district":
        return proper_name.end() if proper_name and proper_name[0].lstrip(".: ").istitle() else None
    numbered = _NAMED_AND_NUMBERED.match(page.folded, offset)
    if numbered and words.NOT_IN_STREET_NAMES.isdisjoint(
        numbered["name"].split()[1 - (len(numbered["name"]) > 1) :]
    ):
        has_comma = "," in numbered[0]
        label = page.folded[page.word_start(offset) : offset]
        is_abbreviated = page.text[offset] == "." and label in words.STREET_ABBREVIATIONS
        is_home = (
            kind == "announced"
            and page.folded[offset - 3 : offset] != "end"  # "End" is more often the English word.
            and not numbered["name"].startswith(("de ", "do ", "da "))
            and (proper_name or _COMPLEMENT.match(page.folded, numbered.end()))
        )
        if is_abbreviated and len(numbered["name"]) > 6:
            return numbered.end()
        if kind == "street" or is_home or (proper_name and has_comma):
            return numbered.end()
    if proper_name and _COMPLEMENT.match(page.folded, proper_name.end()):
        return proper_name.end()
    if page.before(page.word_start(offset), 1) in ("|", ";") and (cell := _CELL.match(page.folded, offset)):
        return cell.end()
    if kind == "street" and proper_name and page.text[offset - 2 : offset] != "AV":  # AV is an antivirus.
        name = page.folded[offset : proper_name.end()].split()
        return proper_name.end() if words.NOT_IN_STREET_NAMES.isdisjoint(name) else None
    return None


def _with_complements(page: Page, end: int) -> int:
    """Extend an address over the flat, the district and the town that follow the street."""
    for _ in range(8):
        if district := _DISTRICT.match(page.folded, end):
            longer = _NAME_GOES_ON.match(page.text, district.end())
            end = (longer or district).end()
        elif more := [*filter(None, (_COMPLEMENT.match(page.folded, end), _PLACE.match(page.text, end)))]:
            end = max(match.end() for match in more)
        else:
            break
    return end
