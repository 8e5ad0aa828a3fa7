"""Routine 3: ways to reach a person or their machine: e-mail, phone and network address."""

import ipaddress
import re
from functools import partial

from kb_assets.cleaning.engine.spans import Page, Recogniser
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, STARTS, digits, is_not_technical

AREA = r"(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_BREAK = r"(?:[ ]?[.-][ ]?|[ ])"
_COUNTRY = rf"(?:(?:\+[ ]?|00)?55{_BREAK}?)"
_LOCAL = rf"(?:9{_BREAK}?)? \d{{4}} {_BREAK}? \d{{4}}"
_ANY_PHONE = rf"""(?: \+?\d{{2}}{_BREAK}? )? (?: \(?(?:0xx|0)?\d\d\)?{_BREAK}? )?
    (?: {_LOCAL} | 9\d\d[ .-]\d{{3}}[ .-]\d{{3}} | 9?[ ]?\d\d(?:[ .]\d\d){{3}} | 9\d{{4}}[ ]\d\d[ ]\d\d )"""
_SPOKEN_DIGIT = "(?:zero|um|dois|tres|quatro|cinco|seis|meia|sete|oito|nove)"
_MAIL_HOSTS = "(?:gmail|hotmail|outlook|yahoo|icloud|uol|bol)"


def _is_phone(page: Page, start: int, end: int) -> bool:
    """Whether a number is a phone, and not two years, a date, a toll-free number or something technical."""
    value = page.folded[start:end]
    is_period = re.fullmatch(r"(?:19|20)\d\d\D{0,3}(?:19|20)\d\d|\d{3}0\D+\d\d00", value)
    is_free = re.search(r"0[38]00\D?$", page.before(start, 5)) or re.match("0[38]00", value)
    return not is_period and not is_free and is_not_technical(page, start, end)


def _is_ipv4(page: Page, start: int, end: int) -> bool:
    """Whether four numbers are an address. They are more often a version, so the words before them decide."""
    parts = [int(part) for part in page.folded[start:end].split(".")]
    if max(parts) > 255 or parts[0] in (0, 127, 255):
        return False
    before = page.before(start, 30)
    is_announced = re.search(r"(?:\b(?:ip|ips|ipv4|dns|gateway|ping)\b[^\d\n]{0,20}|//|@)$", before)
    if is_announced or parts[:2] == [192, 168]:
        return True
    if re.match(r":\d{2,5}\b", page.folded[end : end + 7]) and parts[0] > 30:
        return True
    product = r"vers[aio]\w*|\bv|build|release|atualiz\w+|sdk|patch|pacote|oracle|firefox|chrome|java|\bitem"
    if re.search(rf"(?:(?:{product})\b[^\n]{{0,14}}|[a-z][/_-])$", before):
        return False
    machine = "servidor|server|host|endereco|maquina|impressora|roteador"
    if re.search(rf"\b(?:{machine})\b[^\d\n\[]{{0,15}}$", before):
        return True
    # In Portuguese a version is feminine and an address masculine, so "na 10.2.13.9" is a version.
    if re.search(r"\b(?:na|da|a|pela|running|os)[ ]$", before) and parts[0] < 100:
        return False
    has_port = re.match(r":\d\d", page.folded[end : end + 3])
    return bool(has_port) or parts[0] == 10 or (parts[0] > 30 and parts[1:3] != [0, 0])


def _is_ipv6(page: Page, start: int, end: int) -> bool:
    try:
        ipaddress.IPv6Address(page.folded[start:end])
    except ValueError:
        return False
    return len(digits(page, start, end)) > 3


_phone = partial(Recogniser, "TELEFONE")
CONTACTS = (
    Recogniser(
        "EMAIL",
        r"""(?<![\w.+%-]) [\w.+%-]{1,80}+ (?:@|%40) (?!\dx\b) [\w-]{1,63}+ (?:\.[\w-]{1,63}+){0,6}
        \.(?!(?:png|jpe?g|js|so)\b) [a-z]{2,20} (?![^\W_])""",
        needs=("@",),
    ),
    Recogniser(
        "EMAIL",
        rf"""(?<![\w.+-]) [\w.+-]{{2,60}}+ (?: [ ](?:ponto|underline)[ ]\w{{1,30}}+ ){{0,3}}
        (?: (?: [ ]?[(\[](?:at|arroba)[)\]][ ]? | [ ]arroba[ ] | [ ]@[ ] | @[ ] )
            [\w-]{{2,40}}+ (?: (?:\.|[ ]ponto[ ]|[ ]dot[ ]) [a-z]{{2,20}} \b ){{1,4}}
          | (?:[ ]?@[ ]?|[ ]arroba[ ]) {_MAIL_HOSTS} \b (?:[.,][ ]?com\b (?:\.br)?)? )""",
        needs=("@", "arroba", "(at)", "[at]"),
    ),
    _phone(
        rf"""{FAR} (?<![\d.]) (?<![\da-f][a-f])
        (?P<value> {_ANY_PHONE} (?: (?:[ ]?[/,][ ]?|[ ]ou[ ]|[ ]e[ ]) {_ANY_PHONE} ){{0,3}}
        (?:/\d{{4}})? )
        (?![\da-f])""",
        labels="*telefone telefones tel fone fones celular cel whatsapp whats wpp zap zapzap watsapp whatsap "
        "wats whts contato contatos ligar liga ligue liguem fixo fax recado phone_number meu_numero "
        "novo_numero numero_dele numero_dela me_chama retornar sms telegram",
        accepts=_is_phone,
    ),
    # Right after its label, a number may have any country's form.
    _phone(
        rf"""\\?{NEAR} (?!\d\d?\.\d\d?\.|\d{{4}}-\d\d-\d\d|\d\d-\d\d-\d{{4}})
        (?P<value> \+?\d (?:[ .()-]{{0,2}}\d){{7,14}} ) (?![\w:])""",
        labels="*telefone tel fone celular whatsapp phone telephone phonenumber phone_number cellphone fax",
        accepts=_is_phone,
    ),
    _phone(r"\([2-9]\d\d\)[ ]?[2-9]\d\d-\d{4} (?!\d)", needs=("999-9999",), numeric=True),
    _phone(rf"{NEAR} (?P<value> \d{{2,5}} ) {ENDS}", labels="ramal"),
    _phone(
        rf"(?: {_COUNTRY}? \([ ]?(?:0xx|0)?\d\d[ ]?\) {_BREAK}? {_LOCAL} (?:/\d{{4}}\b)? ) (?!\d)",
        needs=("99)", "99 )"),
        numeric=True,
    ),
    _phone(
        rf"""{STARTS} (?<!\d[ :]) {_COUNTRY}? (?:0xx[ ]?|0)?{AREA}
        (?: (?:{_BREAK}|(?=9[4-9]|9\d{{0,4}}\D)) 9{_BREAK}?\d{{4}}{_BREAK}?\d{{4}}
          | {_BREAK}[2-9]\d{{3}}{_BREAK}?\d{{4}} | [2-9]\d{{3}}-\d{{4}} )
        {ENDS} (?![ ]\d{{4}})""",
        needs=("9999",),
        numeric=True,
        accepts=_is_phone,
    ),
    _phone(
        rf"""{STARTS} (?<![a-z]-)
        (?: 9[ .]?\d{{4}}-\d{{4}} | 9[ .]?[6-9]\d{{3}}[ .]?\d{{4}} | [2-9]\d{{3}}-\d{{4}} ) {ENDS} (?!-\w)""",
        needs=("9999",),
        numeric=True,
        accepts=_is_phone,
    ),
    _phone(
        r"(?<![\w+]) \+[1-9] (?: [ .()-]{0,2}\d ){9,14} (?![\d:])",
        needs=("+9",),
    ),
    _phone(rf"(?<=/) 55{AREA}9\d{{8}} (?!\w)", needs=("/" + "9" * 13,)),
    _phone(r"(?:wa\.me/|phone=) (?P<value>\d{10,14})", needs=("wa.me/", "phone=")),
    _phone(
        rf"\b {_SPOKEN_DIGIT} (?: [ ,-]{{1,3}} {_SPOKEN_DIGIT} \b ){{7,20}}",
        needs=("nove ", "nove,", "meia ", "oito "),
    ),
    Recogniser(
        "IP",
        r"(?<![\w.]) \d{1,3}(?:\.\d{1,3}){3} (?!\w|\.\w)",
        needs=("9.9.9", ".99.9", ".999.9"),
        accepts=_is_ipv4,
    ),
    Recogniser(
        "IP",
        r"(?<![\w:]) [\da-f]{4} (?: :[\da-f]{0,4} ){2,7} (?![\w:])",
        needs=("::", "9999:", "fe99:"),
        accepts=_is_ipv6,
    ),
    Recogniser(
        "IP", r"(?<![\w:-]) [\da-f]{2} ([:-]) (?:[\da-f]{2}\1){4} [\da-f]{2} (?![\w:-])", needs=("mac",)
    ),
)
