"""Routine 2: keys, tokens, credentials in addresses and commands, remote-access ids, encrypted blocks.

Passwords that people announce in their own words are in passwords.py.
"""

import re
from collections.abc import Iterator
from functools import partial

from kb_assets.cleaning.engine.spans import Page, Recogniser, Scanner, Span, any_of
from kb_assets.cleaning.engine.tables import find_cells
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, STARTS, is_not_technical
from kb_assets.cleaning.identifiers.siblings import with_siblings
from kb_assets.cleaning.lang.password_words import NUMBERED_RECORDS, REMOTE_TOOLS
from kb_assets.cleaning.secrets.passwords import find_passwords, is_placeholder
from kb_assets.cleaning.secrets.stray_passwords import find_stray_passwords

_BASE64 = "[A-Za-z0-9+/]"
_LONG_BASE64 = re.compile(
    rf"""(?<!{_BASE64}) (?: {_BASE64}{{100,}}+ | {_BASE64}{{60,}}+ (?=\n{_BASE64}{{60}}) )
    (?: \n{_BASE64}{{60,}}+ )*+ (?: \n{_BASE64}*+ (?==) )? ={{0,2}}""",
    re.VERBOSE,
)
_ARMOURED = re.compile(
    r"""-----BEGIN(?![ ]PGP[ ]SIGNED) (?P<kind>[A-Z0-9 ]{1,40}) -----
    (?: (?:(?!-----).)*+ -----END[A-Z0-9 ]{1,40}----- | (?: \s*+ [A-Za-z0-9+/=]{16,}+ )*+ )""",
    re.VERBOSE | re.DOTALL,
)
# Inside an address or a file name, a random piece only names a page or a file.
_LONE_TOKEN = re.compile(
    r"""(?<![^\s"'`(\[=:>]) (?<!boundary=) [\w+-]{16,}+ ={0,2} (?![/(]|\.\w)""", re.VERBOSE
)
_DIGIT_INSIDE = re.compile("9[a-z]")
_ARGUMENT = r"""["']? (?P<value> [^\s"'<>\[-] [^\s"'<>]{0,200}+ )"""
_KEY = r"(?P<value> [a-z0-9_+/$] [\w.+/=~:$|-]{4,4000} [\w=+/] )"
_SENT_TO_PHONE = re.compile(r"\b(?:sms|chegou|autenticador|authenticator|2fa|dois fatores|duas etapas)\b")
_REMOTE_ID = r"(?: (?:\d[ .-]?)? \d{3} | \d\d ) [ .-]? \d{3} [ .-]? \d{3}"


def _is_literal(page: Page, start: int, end: int) -> bool:
    return not is_placeholder(page.text[start:end])


def _is_key(page: Page, start: int, end: int) -> bool:
    """Whether letters and digits take turns in a value, as they do not in a name, a version or a path."""
    value = page.text[start:end]
    is_path = re.search(r"://|^/|[a-z]{3}/[a-zA-Z]{4}[a-z]*/|\.[a-z]{2,4}(?:/|$)", value)
    if len(value) < 8 or is_path:
        return False
    turns = len(re.findall(r"\d[a-zA-Z]|[a-zA-Z]\d", value))
    return (turns >= 2 or bool(re.search(r"[a-z][_-]?\d{4}", value))) and is_not_technical(page, start, end)


def _is_assigned_key(page: Page, start: int, end: int) -> bool:
    value = page.text[start:end]
    opaque = len(value) >= 20 and len(re.findall("[A-Z]", value)) > len(value) // 4 and "_" not in value
    # `token = token2` and `secret: v2.secret` are code.
    is_variable = re.search(r"(?i)(?:token|secret|key)_?\d$", value)
    is_mixed = re.fullmatch(r"(?=.*\d)\w[\w/+-]+", value) and not is_variable
    return opaque or bool(is_mixed) or _is_key(page, start, end)


def _is_random(token: str) -> bool:
    """Whether a token is a random key. A hash or a UUID has one case only, and a class name has syllables."""
    if len(re.findall(r"\d+", token)) < 2 or re.search(r"[a-z]{7}|[A-Fa-f\d]{12}|^(?:--|_+Z)", token):
        return False
    if len("".join(re.findall(r"[A-Z]?[a-z]*[aeiou][a-z]{2,}", token))) > len(token) * 0.45:
        return False
    changes = len(re.findall(r"\d+|[a-z]+|[A-Z]+", token))
    return len(re.findall("[a-z][A-Z]|[A-Z][a-z]", token)) > 1 and changes >= len(token) * 0.5


def _is_long_key(page: Page, start: int, end: int) -> bool:
    fiscal_key = re.fullmatch(r"(?:nfe|cte)?\d{44}", page.folded[start:end])
    return end - start >= 16 and not fiscal_key and _is_key(page, start, end)


_secret = partial(Recogniser, "SEGREDO")
_SCANNER = Scanner(
    [
        Recogniser("CIFRADO", r"data:[a-z]{1,20}/[a-z0-9.+-]{1,80};base64,[a-z0-9+/=]++", needs=(";base",)),
        # These are OpenSSL's salted output and the usual password hashes.
        Recogniser(
            "CIFRADO",
            r"U2FsdGVkX1[\w+/=]++ | \$(?:2[aby]|argon2i?d?|[156])\$[\w./$=,+]{20,}+",
            needs=("u9fsdgvkx9", "$9", "$argon"),
            cased=True,
        ),
        Recogniser(
            "CIFRADO",
            rf"{FAR} (?<![\w+/]) (?P<value> [a-z0-9+/]{{24,100}}+ ={{0,2}} )",
            labels="cifrado cifrada criptografado criptografada encriptado encrypted enc crypt aes",
            accepts=_is_key,
        ),
        _secret(
            r"""(?<![\w-]) (?:
                eyJ[\w-]{8,}+ (?:\.[\w-]++){1,4}
              | (?:AKIA|ASIA)[A-Z0-9]{12,}+
              | AIza[\w-]{20,}+
              | (?:gh[pos]_|github_pat_|glpat-|xox[abprs]-|whsec_|APP_USR-|\$aact_|ya29\.)[\w.=-]{10,}+
              | (?:sk[_-]|rk_)(?=[\w-]{0,40}\d)[\w-]{14,}+
              | SG\.[\w-]{16,}+\.[\w-]{16,}+ )""",
            needs=(
                *("eyj", "akia", "asia", "aiza", "ghp_", "gho_", "ghs_", "_pat_", "glpat"),
                *("xox", "whsec", "app_usr", "$aact", "ya99.", "sk_", "rk_", "sk-", "sg."),
            ),
            cased=True,
        ),
        _secret(
            r":// (?P<value> [^\s/:@]{0,100}+ : (?!\d{1,5}/) [^\s/]{1,200} ) @ [\w\[]",
            needs=("@",),
        ),
        _secret(
            r"""[?&;] (?:[a-z_-]{0,20}(?:token|secret|signature|sessionid|sessid)|(?:api_?)?key|sig|auth|code)
            = (?P<value> [^\s&"'<>\[]{12,}+ | (?<!code=) (?=[a-z]{0,11}\d) \w{6,11}+ )""",
            needs=("token=", "secret=", "signature=", "id=", "key=", "sig=", "auth=", "code="),
        ),
        _secret(
            r"(?:\.slack\.com/services|/api/webhooks)/ (?P<value> [\w/-]{16,}+ )",
            needs=("hooks",),
        ),
        _secret(
            r"""["']?:[ ]?["']? (?:basic|bearer|token|digest)[ ] (?P<value> [\w.+/=~-]{6,4000}+ )""",
            labels="authorization",
            accepts=_is_literal,
        ),
        # A mail provider's application password is four groups of four letters.
        _secret(
            r"""[^\n]{0,30}? [ :="'] (?P<value> (?=[a-z ]{0,14}[^aeiou\W]{3}) [a-z]{4} (?:[ ][a-z]{4}){3} ) (?!\w)""",
            labels="senha_de_app senha_de_aplicativo app_password smtp_pass smtp_password mail_password",
        ),
        _secret(rf"[ ]{_KEY}", labels="basic", accepts=_is_key),
        _secret(rf"[ ](?=\S{{0,40}}\d) {_KEY}", labels="bearer"),
        _secret(
            rf"""\\?["']?[ ]?(?:=>|[:=>]|(?<=["']),)\s{{0,20}}\\?["']? {_KEY}""",
            labels="*token *secret segredo *apikey api_key *secretkey secret_key access_key accesskey "
            "private_key accountkey app_key appkey *sessionid *sessid session_id csc oauth_signature "
            "consumer_key consumerkey subscription_key auth_key authkey client_key clientkey "
            "access_key_id x_signature",
            accepts=_is_assigned_key,
        ),
        _secret(
            rf"{FAR} (?<![\w./+-]) (?=[\w.+/=~:$|-]{{0,40}}\d) {_KEY}",
            labels="token tokens secret segredo apikey api_key chave_da_api chave_de_api chave_api csc "
            "chave_secreta chave_de_integracao chave_de_ativacao chave_de_licenca codigo_de_ativacao "
            "chave_do_produto chave_de_recuperacao license_key",
            accepts=_is_key,
        ),
        _secret(
            rf"(?![ ]pix) {FAR} (?<![\w./+-]) (?![\da-f]{{8}}-[\da-f]{{4}}-) (?=[\w+/-]{{0,40}}\d) {_KEY}",
            labels="chave key licenca serial credencial",
            accepts=_is_long_key,
        ),
        _secret(
            rf"{FAR} (?<![\w-]) (?=[a-z-]{{0,20}}\d) (?P<value> \w{{3,6}} (?:-\w{{3,6}}){{2,7}} ) (?![\w-])",
            labels="licenca license ativacao",
            accepts=is_not_technical,
        ),
        _secret(
            rf"{FAR} {STARTS} (?P<value> \d{{3}}[ -]\d{{3}} | \d{{4,8}} ) {ENDS}",
            labels="codigo_de_verificacao codigo_de_seguranca codigo_de_confirmacao codigo_de_autenticacao "
            "codigo_de_recuperacao codigo_do_sms codigo_sms codigo_que_chegou codigo_que_recebi otp puk "
            "verification_code authenticator autenticador 2fa codigo_de_ativacao cod_de_ativacao cod_ativacao "
            "codigo_de_liberacao codigo_do_alarme codigo_do_cofre codigo_do_portao",
            accepts=is_not_technical,
        ),
        _secret(
            rf"{FAR} {STARTS} (?P<value> \d{{6}} ) {ENDS}",
            labels="codigo cod",
            accepts=lambda page, start, end: bool(
                _SENT_TO_PHONE.search(page.folded, max(0, start - 60), end + 30)
            ),
        ),
        _secret(rf"{NEAR} (?P<value> \d{{6,12}} ) {ENDS}", labels="token"),
        _secret(rf"{NEAR} (?P<value> \d{{3,4}} ) {ENDS}", labels="cvv cvc codigo_de_seguranca"),
        _secret(
            rf"[^\d\[]{{0,70}}? {STARTS} (?P<value> {_REMOTE_ID} | [\w.-]{{2,30}}@ad ) {ENDS}",
            labels=REMOTE_TOOLS,
            accepts=lambda page, start, end: (
                is_not_technical(page, start, end) or bool(re.search(r"\b(?:id|cod)", page.before(start, 14)))
            ),
        ),
        _secret(rf"{NEAR} (?P<value> (?:\d[ ])? \d{{3}}[ ]\d{{3}}[ ]\d{{3}} ) {ENDS}", labels="id tv"),
        _secret(
            rf"[^\n]{{0,200}}? [ ]-p (?![ ]) {_ARGUMENT}",
            labels="mysql mysqldump mysqladmin mariadb",
            accepts=_is_literal,
        ),
        _secret(
            rf"[^\n]{{0,200}}? [ ]-(?:P|pas+(?:word)?)[ ]? {_ARGUMENT}",
            labels="sqlcmd osql isql bcp gbak gfix",
            accepts=_is_literal,
            cased=True,
        ),
        _secret(rf"[ ]-p[ ]? {_ARGUMENT}", labels="sshpass", accepts=_is_literal),
        _secret(
            rf"""[^\n]{{0,200}}? [ ](?:-u|--user)[ ]["']? [^\s:]{{1,80}}: {_ARGUMENT}""",
            labels="curl",
            accepts=_is_literal,
        ),
        _secret(
            r"[ ](?:userid=)? \w{1,40} / (?P<value> [^\s@/]{1,80}+ ) (?=[@\s]|\Z)",
            labels="sqlplus expdp impdp rman_target",
        ),
        _secret(
            rf"[ ] {_ARGUMENT}",
            labels="identified_by",
            accepts=lambda page, start, end: (
                page.text[start - 1] in "'\"" or not page.text[start:end].rstrip(".,").isalpha()
            ),
        ),
        _secret(rf"[ ][\w.]{{1,40}}[ ](?!/) {_ARGUMENT}", labels="net_user"),
        _secret(rf"[^\n]{{0,200}}? /user:\S{{1,80}}+ [ ](?!/) {_ARGUMENT}", labels="net_use"),
        # These are passwords wherever they stand: "Mudar@123", "Sol#nascente9", "abc12345". A version or a
        # domain would have a dot, and a Java object a hexadecimal address.
        _secret(
            rf"""(?<![^\s("':=]) (?!(?i:{any_of(NUMBERED_RECORDS)})[#\d]) (?:
                [^\W\d_]{{2,20}}+ \d{{0,4}}+ @\d{{2,6}}+
              | [A-Z][a-z]{{2,20}}+ (?: [$*!\#]\d{{2,6}}+ | \d{{2,6}}+[@\#$*]
                                  | (?:19|20)\d\d!(?=\S|[ ][a-z]) )
              | [A-Z][a-z]{{2,20}}+ [@\#!*] (?![\da-f]++\b) [^\W\d_]{{2,20}}+ \d{{1,6}}+
              | [A-Za-z][a-z]{{2,20}}+ 123(?:4(?:56?)?)? ) [!@\#$*]{{0,3}}+ (?![\w(/-]|\.\w)""",
            needs=("@", "#", "$9", "*9", "!9", "9!", "9$", "9*", "999"),
            cased=True,
        ),
        # A remote-access id is followed by its password, often with no word between them.
        _secret(
            r"""[^\d\[]{0,70}? \[SEGREDO\] [\s/,|-]{1,6} (?:e[ ])?
            (?P<value> (?=[a-z]{0,9}\d) (?!\d\d?h(?:\d\d|s|rs?)?\b) [a-z\d]{4,10} ) (?![\w/:])""",
            labels=REMOTE_TOOLS,
        ),
    ]
)


def find_secrets(page: Page) -> Iterator[Span]:
    yield from with_siblings(page, _SCANNER.find(page))
    yield from find_passwords(page)
    yield from find_stray_passwords(page)
    yield from find_cells(page, {"senha": "SEGREDO", "password": "SEGREDO", "token": "SEGREDO"})
    for block in _ARMOURED.finditer(page.text):
        yield Span(*block.span(), "SEGREDO" if "PRIVATE" in block["kind"] else "CIFRADO")
    longest = max(map(len, page.text.split()), default=0)
    may_hold_key = longest >= 16 and _DIGIT_INSIDE.search(page.shape)
    for token in _LONE_TOKEN.finditer(page.text) if may_hold_key else ():
        if _is_random(token[0]) and "://" not in page.before(token.start(), 200).rpartition(" ")[2]:
            yield Span(*token.span(), "SEGREDO")
    if longest >= 60:
        for run in _LONG_BASE64.finditer(page.text):
            if _is_encoded(run[0][:400]):
                yield Span(*run.span(), "CIFRADO")


def _is_encoded(run: str) -> bool:
    """Whether a run is base64. A long path or a row of digits has the same characters, but less mixed."""
    changes = len(re.findall(r"[A-Z]\d|\d[a-z]|[a-z][A-Z]|[a-f]\d", run))
    return changes > len(run) // 7 and run.count("/") < len(run) // 14
