"""Routine 3: ways to reach a person or their machine: e-mail, phone, IP address and login."""

import ipaddress
import re

from kb_assets.cleaning.context import ENDS, FAR, NEAR, STARTS, digits, is_not_technical
from kb_assets.cleaning.lexicon import frequency, is_given_name
from kb_assets.cleaning.name_words import SHARED_ACCOUNTS
from kb_assets.cleaning.spans import Page, Recogniser

_AREA = r"(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_BREAK = r"(?:[ ]?[.-][ ]?|[ ])"
_COUNTRY = rf"(?:(?:\+[ ]?|00)?55{_BREAK}?)"
_LOCAL = rf"(?:9{_BREAK}?)? \d{{4}} {_BREAK}? \d{{4}}"
_ANY_PHONE = rf"""(?: \+?\d{{2}}{_BREAK}? )? (?: \(?(?:0xx|0)?\d\d\)?{_BREAK}? )?
    (?: {_LOCAL} | 9\d\d[ .-]\d{{3}}[ .-]\d{{3}} | 9?[ ]?\d\d(?:[ .]\d\d){{3}} | 9\d{{4}}[ ]\d\d[ ]\d\d )"""
_SPOKEN_DIGIT = "(?:zero|um|dois|tres|quatro|cinco|seis|meia|sete|oito|nove)"
_MAIL_HOSTS = "(?:gmail|hotmail|outlook|yahoo|icloud|uol|bol)"
_LOGIN = r"(?P<value> [a-z][\w.-]{1,40}[a-z0-9] ) (?![\w@(/]|\.\w)"


def _is_phone(page: Page, start: int, end: int) -> bool:
    """Not two years, a date, a company's free number, or something announced as technical."""
    value = page.folded[start:end]
    is_period = re.fullmatch(r"(?:19|20)\d\d\D{0,3}(?:19|20)\d\d|\d{3}0\D+\d\d00", value)
    is_free = re.search(r"0[38]00\D?$", page.before(start, 5)) or re.match("0[38]00", value)
    return not is_period and not is_free and is_not_technical(page, start, end)


def _is_ipv4(page: Page, start: int, end: int) -> bool:
    """Four small numbers are more often a version, so the words before them decide."""
    parts = [int(part) for part in page.folded[start:end].split(".")]
    if max(parts) > 255 or parts[0] in (0, 127, 255):
        return False
    before = page.before(start, 30)
    if parts[:2] == [192, 168] or re.search(
        r"(?:\b(?:ip|ips|ipv4|dns|gateway|ping)\b[^\d\n]{0,20}|//|@)$", before
    ):
        return True
    product = r"vers[aio]\w*|\bv|build|release|atualiz\w+|sdk|patch|pacote|oracle|firefox|chrome|java|\bitem"
    if re.search(rf"(?:(?:{product})\b[^\n]{{0,14}}|[a-z][/_-])$", before):
        return False
    if re.search(r"\b(?:servidor|server|host|endereco|maquina|impressora|roteador)\b[^\d\n]{0,15}$", before):
        return True
    has_port = re.match(r":\d\d", page.folded[end : end + 3])
    return bool(has_port) or parts[0] == 10 or (parts[0] > 30 and parts[1:3] != [0, 0])


def _is_ipv6(page: Page, start: int, end: int) -> bool:
    try:
        ipaddress.IPv6Address(page.folded[start:end])
    except ValueError:
        return False
    return len(digits(page, start, end)) > 3


def _is_personal(page: Page, start: int, end: int) -> bool:
    return page.folded[start:end] not in SHARED_ACCOUNTS


def _is_login(page: Page, start: int, end: int) -> bool:
    """After "usuário" comes a login, or simply the rest of the sentence."""
    value = page.folded[start:end]
    first, *others = re.split(r"[._\d]+", value)
    if (
        value in SHARED_ACCOUNTS
        or "-" in value
        or re.search(r"\.(?:com|js|php|html?|aspx?|jsp|xml)\b", value)
    ):
        return False
    if page.text[start - 1] in "._-/" or re.search("[a-z][A-Z]", page.text[start:end]):
        return False
    if others:
        return is_given_name(first) or frequency(first) < 4 or len(first) < 3 or is_given_name(others[0])
    # A name on its own is left to the rules for names, which know the person's role.
    is_verb = re.search(r"(?:ou|ndo|[ai]d[ao]s?|[aei]r|ei|am|cao|mente|ed|ing)$", value)
    is_stated = re.search(r"[:=][ ]?[\"']?$", page.before(start, 3))
    is_written_small = not page.text[start:end].istitle()
    return (
        is_written_small
        and not is_given_name(value)
        and frequency(value) < 2
        and (bool(is_stated) or not is_verb)
    )


CONTACTS = (
    Recogniser(
        "EMAIL",
        r"""(?<![\w.+%-]) [\w.+%-]{1,80}+ (?:@|%40) (?!\dx\b) [\w-]{1,63}+ (?:\.[\w-]{1,63}+){0,6}
        \.(?!(?:png|jpe?g|js|so)\b) [a-z]{2,20} \b""",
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
    Recogniser(
        "TELEFONE",
        rf"""{FAR} (?<![\d.]) (?P<value> {_ANY_PHONE} (?: (?:[ ]?[/,][ ]?|[ ]ou[ ]|[ ]e[ ]) {_ANY_PHONE} ){{0,3}} )
        (?!\d)""",
        labels="*telefone telefones tel fone fones celular cel whatsapp whats wpp zap zapzap watsapp whatsap "
        "wats whts contato contatos ligar liga ligue liguem fixo fax recado phone mobile meu_numero "
        "novo_numero numero_dele numero_dela me_chama retornar sms telegram",
        accepts=_is_phone,
    ),
    Recogniser("TELEFONE", rf"{NEAR} (?P<value> \d{{2,5}} ) {ENDS}", labels="ramal"),
    Recogniser(
        "TELEFONE",
        rf"(?: {_COUNTRY}? \([ ]?(?:0xx|0)?\d\d[ ]?\) {_BREAK}? {_LOCAL} (?:/\d{{4}}\b)? ) (?!\d)",
        needs=("99)", "99 )"),
    ),
    Recogniser(
        "TELEFONE",
        rf"""{STARTS} (?<!\d[ :]) {_COUNTRY}? 0?{_AREA}
        (?: {_BREAK}? 9{_BREAK}?\d{{4}}{_BREAK}?\d{{4}} | {_BREAK}[2-9]\d{{3}}{_BREAK}?\d{{4}} | [2-9]\d{{3}}-\d{{4}} )
        {ENDS} (?![ ]\d{{4}})""",
        needs=("9999",),
        accepts=_is_phone,
    ),
    Recogniser(
        "TELEFONE",
        rf"{STARTS} (?<![a-z]-) (?: 9[ .]?\d{{4}}-\d{{4}} | 9[ .]?[6-9]\d{{3}}[ .]?\d{{4}} | [2-9]\d{{3}}-\d{{4}} ) {ENDS} (?!-\w)",
        needs=("9999",),
        accepts=_is_phone,
    ),
    Recogniser(
        "TELEFONE",
        r"(?<![\w+]) \+[1-9] (?: [ .()-]{0,2}\d ){9,14} (?![\d:])",
        needs=("+9",),
    ),
    Recogniser("TELEFONE", r"(?:wa\.me/|phone=) (?P<value>\d{10,14})", needs=("wa.me/", "phone=")),
    Recogniser(
        "TELEFONE",
        rf"\b {_SPOKEN_DIGIT} (?: [ ,-]{{1,3}} {_SPOKEN_DIGIT} \b ){{7,20}}",
        needs=("nove", "meia", "oito", "tres"),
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
    Recogniser("LOGIN", r"\[~ [^\]\[\n]{1,80}+ \]", needs=("[~",)),
    Recogniser(
        "LOGIN",
        r"""[\\/]{1,2} (?P<value> [\w.-]{1,40}+ (?: (?:[ ][\w.]{1,20}+){1,3} (?=\\) )? )""",
        labels="users usuarios home documents_and_settings",
        accepts=lambda page, start, end: (
            _is_personal(page, start, end)
            and bool(
                re.search(
                    r"(?:\\|(?<![\w.])/|:/)(?:users|usuarios|home|doc[a-z ]+)[\\/]+$", page.before(start)
                )
            )
        ),
    ),
    Recogniser(
        "LOGIN",
        rf"""(?: [ ](?:de[ ]rede|de[ ]acesso|do[ ]sistema|no[ ]sistema) )? {NEAR} (?:\w{{1,20}}\\)? (?<![a-z]) {_LOGIN}""",
        labels="usuario usuaria user username login user_id userid uid usr logado_como logada_como operador "
        "skype instagram insta",
        accepts=_is_login,
    ),
    Recogniser(
        "LOGIN",
        r"(?<![\w\\:/.]) [A-Z][A-Z\d-]{2,20} \\ (?P<value> [a-z][\w.]{2,30}[a-z\d] ) (?![\w\\.])",
        needs=("\\",),
        accepts=_is_personal,
        cased=True,
    ),
    Recogniser(
        "LOGIN",
        r"(?<![\w.@/]) @ (?P<value> [a-z][\w.]{1,40}[a-z\d] ) (?![\w/(@-])",
        needs=("@",),
        accepts=lambda page, start, end: is_given_name(re.split(r"[._\d]", page.folded[start:end])[0]),
    ),
    Recogniser(
        "LOGIN",
        r"(?:linkedin\.com/in|instagram\.com|facebook\.com)/ (?P<value> [\w.%-]{3,80}+ ) (?!/\w)",
        needs=(".com/",),
    ),
)
