"""Routine 3: ways to reach a person or their machine: e-mail, phone and network address."""

import re

from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.identifiers import context
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, after, anywhere, shaped

AREA = r"(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_BREAK = r"(?:[ ]?[.-][ ]?|[ ])"
_COUNTRY = rf"(?:(?:\+[ ]?|00)?55{_BREAK}?)"
_LOCAL = rf"(?:9{_BREAK}?)? \d{{4}}{_BREAK}?\d{{4}}"
_ANY_PHONE = rf"""(?:\+?\d\d{_BREAK}?)? (?:\(?(?:0xx|0)?\d\d\)?{_BREAK}?)?
    (?: {_LOCAL} | \d{{3}}[ .-]\d{{3,4}}[ .-]\d{{3,4}} | 9?[ ]?\d\d(?:[ .]\d\d){{3}} | 9\d{{4}}[ ]\d\d[ ]\d\d )"""
_SPOKEN = "(?:zero|um|dois|tres|quatro|cinco|seis|meia|sete|oito|nove)"
# These are two years, a range of round numbers or hours, a date, and a call centre's number.
_NOT_A_PHONE = re.compile(
    r"""(?:19|20)\d\d\D{0,3}(?:19|20)\d\d | \d{3}0\D+\d(?:\d00|999) | [01]\d[03]0\D+[0-2]\d[03]0
    | [0-3]\d[01]\d20[12]\d | 0[38]00.* | [34]00[34]\D?\d{4}""",
    re.VERBOSE,
)
_BYTE = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_IPV4 = rf"(?<![\w.]) (?!(?:0|127|255)\.) {_BYTE}(?:\.{_BYTE}){{3}} (?!\.?\w)"
_MACHINES = "ip ips dns gateway ping servidor server host endereco maquina impressora roteador"
# In Portuguese a version is feminine and an address masculine, so "na 10.2.13.9" is a version.
_VERSION = re.compile(
    r"""(?: (?:vers[aio]\w*|\bv|build|release|atualiz\w+|sdk|patch|pacote|oracle|firefox|chrome|java
    |firmware|driver|kernel|\bitem)\b.{0,14} | [a-z][/_-] | \b(?:na|da|a|pela|running|os)[ ](?=\d\d?\.) )
    (?<![\d.])(?<!//)(?!192\.168)[\d.]{7,15}\Z""",
    re.VERBOSE,
)


def _is_phone(page: Page, start: int, end: int) -> bool:
    is_other = _NOT_A_PHONE.fullmatch(page.folded[start:end]) or re.search(
        "0[38]00|#$", page.before(start, 5)
    )
    return not is_other and context.is_not_technical(page, start, end)


def _is_to_be_called(page: Page, start: int, end: int) -> bool:
    """Whether bare digits, which may be a ticket, are near a word for calling or follow a name."""
    cue = r"\b(?:lig[aou]|cham[ae]r?\b|fal[ae]r?\b|tel|cel\b|celular|zap|wh?ats|contat|meu n|atende\b)|\[TEL"
    opens = re.search(rf"(?:{context.NAME_MARKER}\W{{1,3}}(?:no )?|\n)\Z", page.before(start))
    return bool(opens or context.is_near(page, start, end, cue)) and _is_phone(page, start, end)


def _is_not_a_version(page: Page, start: int, end: int) -> bool:
    return not _VERSION.search(page.before(end, 30 + end - start))


CONTACTS = (
    anywhere(
        "EMAIL.plain",
        r"""(?<![\w.+%-]) [\w.+%-]{1,80}+ @(?!\dx\b) [\w-]{1,63}+ (?:\.[\w-]{1,63}+){0,6}
        \.(?!(?:png|jpe?g|js|so)\b) [a-z]{2,20} (?![^\W_])""",
        "@",
    ),
    anywhere(
        "EMAIL.spelled",
        r"""(?<![\w.+-]) [\w.+-]{2,60}+ (?:[ ](?:ponto|underline)[ ]\w{1,30}+){0,3}
        (?: (?:[ ]?[(\[](?:at|arroba)[)\]][ ]?|[ ]arroba[ ]|[ ]?@[ ])
            [\w-]{2,40}+ (?:(?:\.|[ ]ponto[ ]|[ ]dot[ ])[a-z]{2,20}\b){1,4}
          | (?:[ ]?@[ ]?|[ ]arroba[ ]) (?:gmail|hotmail|outlook|yahoo|icloud|[ub]ol)\b (?:[.,][ ]?com\b(?:\.br)?)? )""",
        "@|arroba|(at)|[at]",
        sign=r"@(?: |gmail|hotmail|outlook|yahoo|icloud|[ub]ol)|arroba|at[)\]]",
    ),
    after(
        "TELEFONE.label",
        "*telefone telefones tel fone fones celular cel whatsapp whats wpp zap zapzap watsapp whatsap "
        "wats whts contato contatos ligar liga ligue liguem fixo fax recado phone phonenumber phone_number "
        "wa_me telemovel meu_numero novo_numero numero_dele numero_dela me_chama retornar sms telegram",
        rf"{FAR} (?<![\d.]) (?<![\da-f][a-f])",
        rf"{_ANY_PHONE} (?:(?:[ ]?[/,][ ]?|[ ]ou[ ]|[ ]e[ ]){_ANY_PHONE}){{0,3}} (?:/\d{{4}})? (?![\da-f])",
        _is_phone,
    ),
    after(
        "TELEFONE.any_country",
        "*telefone tel fone celular whatsapp phone telephone phonenumber phone_number fax wa_me",
        rf"{NEAR} (?!\d\d?\.\d\d?\.|\d{{4}}-\d\d-\d\d|\d\d-\d\d-\d{{4}})",
        r"\+?\d(?:[ .()-]{0,2}\d){7,14} (?![\w:])",
        _is_phone,
    ),
    after("TELEFONE.extension", "ramal", NEAR, rf"\d{{2,5}} {ENDS}"),
    anywhere(
        "TELEFONE.brackets",
        rf"{_COUNTRY}? \([ ]?(?:0xx)?\d{{2,3}}[ ]?\) {_BREAK}? (?:{_LOCAL}(?:/\d{{4}}\b)?|\d{{3}}-\d{{4}}) (?!\d)",
        "99)|99 )",
        digits=7,
    ),
    shaped(
        "TELEFONE.area_code",
        rf"""(?<!\d[ :]) {_COUNTRY}? (?:0xx[ ]?|0|0[1-4][1-5])?{AREA}
        (?: (?:{_BREAK}|(?=9[4-9]|9\d{{0,4}}\D)) 9{_BREAK}?\d{{4}}{_BREAK}?\d{{4}}
          | {_BREAK}[2-9]\d{{3}}{_BREAK}?\d{{4}} | [2-9]\d{{3}}-\d{{4}} ) (?![ ]\d{{4}})""",
        "9999",
        _is_phone,
        digits=10,
    ),
    shaped("TELEFONE.country_code", rf"55{AREA}9?\d{{8}}", "9" * 12, context.has_no_technical_label),
    shaped(
        "TELEFONE.local",
        r"(?<![a-z]-) (?:9[ .]?\d{4}-|9[ .]?[6-9]\d{3}[ .]|9[ .][6-9]\d{3}|[2-9]\d{3}-) \d{4} (?!-\w)",
        "9999",
        _is_phone,
    ),
    shaped("TELEFONE.bare", rf"(?:9[6-9]|0?{AREA}[2-9])\d{{7}}", "9" * 9, _is_to_be_called),
    anywhere("TELEFONE.foreign", r"(?<![\w+]) \+[1-9](?:[ .()-]{0,2}\d){9,14} (?![\d:])", "+9"),
    anywhere("TELEFONE.spoken", rf"\b{_SPOKEN}(?:[ ,-]{{1,3}}{_SPOKEN}\b){{7,20}}", "nove|meia |oito "),
    after("IP.label", _MACHINES, r"(?:(?!vers|build)[^\d\n\[]){0,20}", _IPV4),
    anywhere(
        "IP.bare",
        rf"(?:(?<=//)|(?<=@)|(?=[\d.]{{7,15}}:\d\d)|(?=10\.|(?:3[1-9]|[4-9]\d|\d{{3}})\.(?!0\.0\.))) {_IPV4}",
        "9.9.9|.99.9|.999.9",
        _is_not_a_version,
        sign=r"\.9{1,3}\.9{1,3}\.9",
    ),
    anywhere(
        "IP.v6",
        r"(?<![\w:]) (?:[23]\d|f[de])[\da-f]{2} (?=[\w:]{0,35}::|(?::\w{1,4}){7}) (?::[\da-f]{0,4}){2,7} (?![\w:])",
        "::|9999:",
    ),
    anywhere(
        "IP.mac",
        r"(?<![\w:-]) [\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2} (?![\w:-])",
        "mac",
        sign="[:-]..[:-]",
    ),
)
