"""Routine 2: the secrets that have a form of their own, and the sum of all that find secrets."""

import re
from collections.abc import Iterator
from functools import partial

from kb_assets.cleaning.engine.spans import Page, Scanner, Span
from kb_assets.cleaning.identifiers import context
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, STARTS, after, anywhere, is_not_technical
from kb_assets.cleaning.lang.lexicon import POPULAR, kind_of
from kb_assets.cleaning.lang.password_words import ONE_TIME_CODES, REMOTE_TOOLS
from kb_assets.cleaning.secrets.keyed import find_keyed_secrets
from kb_assets.cleaning.secrets.passwords import find_passwords
from kb_assets.cleaning.secrets.shapes import is_encoded, is_key, is_random

_BASE64 = "[A-Za-z0-9+/]"
_LONG_BASE64 = re.compile(
    rf"""(?<!{_BASE64}) (?: {_BASE64}{{100,}}+ | {_BASE64}{{60,}}+ (?=\n{_BASE64}{{60}}) )
    (?>(?: \n{_BASE64}{{60,}}+ )*) (?: \n{_BASE64}*+ (?==) )? ={{0,2}}""",
    re.VERBOSE,
)
_ARMOURED = re.compile(
    r"""-----BEGIN(?![ ]PGP[ ]SIGNED) (?P<kind>[A-Z0-9 ]{1,40}) -----
    (?: (?>(?:(?!-----).)*) -----END[A-Z0-9 ]{1,40}----- | (?>(?: \s*+ [A-Za-z0-9+/=]{16,}+ )*) )""",
    re.VERBOSE | re.DOTALL,
)
# Inside an address or a file name, a random piece only names a page or a file.
_LONE_TOKEN = re.compile(
    r"""(?<![^\s"'`(\[=:>]) (?<!boundary=) [\w+-]{16,}+ ={0,2} (?![/(]|\.\w)""", re.VERBOSE
)
# This writes as "x" whatever a token or base64 may hold. In a shape, "?" stands for any letter beyond ASCII.
_UNBROKEN = bytes(ord("x" if chr(code).isalnum() or chr(code) in "_+-/?" else " ") for code in range(256))
_KEY = r"[a-z0-9_+/$] [\w.+/=~:$|-]{4,4000} [\w=+/]"
# A label is tried only once, so a long word on the way, as in "token de produção", must not pass for the key.
_HAS_A_DIGIT = r"(?=[^\s\d]{0,200}+\d)"
_BACKUP_CODE = r"(?=[a-z-]{0,10}\d) [a-z\d]{4,5}-?[a-z\d]{4,5}\b"
_SENT_TO_PHONE = r"\b(?:sms|chegou|autenticador|authenticator|2fa|token|dois fatores|duas etapas|fechadura)\b"
_REMOTE_ID = r"(?: (?: (?:\d[ .-]?)? \d{3} | \d\d ) [ .-]? \d{3} [ .-]? \d{3} | [\w.-]{2,30}@ad )"


def _is_a_name_given_as_one(page: Page, start: int, end: int) -> bool:
    is_joined = page.text[start - 3 : start] == " e "  # In "a senha e Fernando", the word may mean "and".
    return bool(kind_of(page.folded[start:end]) & POPULAR) and not is_joined


_RECOGNISERS = (
    anywhere("CIFRADO.data_uri", r"data:[a-z]{1,20}/[a-z0-9.+-]{1,80};base64,[a-z0-9+/=]++", ";base"),
    # These are OpenSSL's salted output and password hashes.
    anywhere(
        "CIFRADO.hash",
        r"u2fsdgvkx1[\w+/=]++ | \$(?:2[aby]|argon2i?d?|apr1|[156y])\$[\w./$=,+]{10,}+",
        "u9fsd|$9|$a|$y",
    ),
    anywhere(
        "SEGREDO.vendor_prefix",
        r"""(?<![\w-]) (?: eyJ[\w-]{8,}+ (?:\.[\w-]++){1,4} | A[KS]IA[A-Z0-9]{12,}+ | AIza[\w-]{20,}+
          | (?:gh[pos]_|github_pat_|glpat-|xox[abprs]-|whsec_|APP_USR-|\$aact_|ya29\.)[\w.=-]{10,}+
          | (?:sk[_-]|rk_)(?=[\w-]{0,40}\d)[\w-]{14,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
          | (?:bot)?\d{6,12}:AA[\w-]{14,}+ )""",
        "eyj|akia|asia|aiza|ghp_|gho_|ghs_|_pat_|glpat|xox|whsec|app_usr|$aact|ya99.|sk_|rk_|sk-|sg.|9:aa",
        cased=True,
    ),
    anywhere(
        "SEGREDO.url_credentials",
        r"(?: :// | (?<!\S)(?=\S{3,99}@tcp\() ) (?P<value> [^\s/:@]{0,100}+ : (?!\d{1,5}/) [^\s/]{1,200} ) @ [\w\[]",
        "@",
    ),
    after(
        "SEGREDO.url_path",
        "*token key apikey senha password reset redefinir convite invite ativar activate confirm "
        "confirmar hooks webhook webhooks webhookb services private",
        "(?:2?/|(?<=private)-)",
        r"(?:[\w@-]{1,80}+/){0,3} (?=[\w-]{0,60}?(?:\d[a-z]++\d|[a-z]\d++[a-z])) [\w-]{12,200}+ (?!\.\w)",
    ),
    # These are a line of `.pgpass`, and a mailbox with its password.
    anywhere(
        "SEGREDO.after_colon",
        r"""(?: :(?:\d{4,5}|\*):[\w*-]{1,60}+: (?=[a-z][\w.-]{0,60}+:)
          | @[\w-]{1,60}+(?:\.[a-z]{2,20}+){1,4}: (?=\S{0,40}\d)(?!\d+\b) ) (?P<value> [^\s/]{5,200}+ ) (?!\S)""",
        "9999:|*:|@",
    ),
    after(
        "SEGREDO.authorization",
        "authorization",
        r"""["']?:[ ]?["']? (?:basic|bearer|token|digest)[ ] (?!xxx|your|seu|\$)""",
        _KEY,
    ),
    after("SEGREDO.bearer", "basic bearer", r"[ ](?=\S{8})(?=\S{0,40}\d)", _KEY),
    # A mail provider's application password is four groups of four letters.
    after(
        "SEGREDO.app_password",
        "senha_de_app senha_de_aplicativo app_password smtp_pass smtp_password mail_password",
        r"""[^\n]{0,30}? [ :="'] (?=[a-z ]{0,14}[^aeiou\W]{3})""",
        r"[a-z]{4} (?:[ ][a-z]{4}){3} \b",
    ),
    after(
        "SEGREDO.labelled_token",
        "*token tokens secret segredo apikey api_key chave_da_api chave_api csc chave_secreta de_ativacao",
        rf"{FAR} (?<![\w./+-]) {_HAS_A_DIGIT}",
        _KEY,
        is_key,
    ),
    after(
        "SEGREDO.long_key",
        "chave key licenca serial credencial cifrado criptografado encrypted",
        rf"""(?![ ]pix) {FAR} (?<![\w./+-]) (?![\da-f]{{8}}-[\da-f]{{4}}-|0x|\w{{0,3}}\d{{44}})
        (?=[\w+/-]{{16}}) {_HAS_A_DIGIT}""",
        _KEY,
        is_key,
    ),
    after(
        "SEGREDO.licence",
        "licenca license ativacao recovery_code backup_code codigo_reserva codigo_de_backup ipk bitlocker",
        rf"{FAR} (?<![\w-]) (?!win|office) (?=[a-z-]{{0,20}}\d)",
        r"\w{3,6} (?:-\w{3,6}){2,7} (?![\w-])",
        is_not_technical,
    ),
    after(
        "SEGREDO.backup_codes",
        "codigos_de_backup codigos_de_recuperacao codigos_reserva backup_codes recovery_codes",
        NEAR,
        rf"{_BACKUP_CODE} (?:(?:,?\s|[ ]e[ ]){_BACKUP_CODE}){{0,15}}",
    ),
    after(
        "SEGREDO.one_time_code",
        ONE_TIME_CODES,
        FAR + STARTS,
        rf"(?:\d{{3}}[ -]\d{{3}}|\d{{4,8}}) {ENDS}",
        is_not_technical,
    ),
    after(
        "SEGREDO.sms_code",
        "codigo cod token",
        FAR + STARTS,
        rf"\d{{3}}[ -]?\d{{3,5}} {ENDS}",
        partial(context.is_near, pattern=_SENT_TO_PHONE),
    ),
    # The judge reads no token with these signs, nor a word and a number as one.
    after(
        "SEGREDO.assigned",
        "senha password",
        r"(?:[ ]?:[ ]?|[ ](?:e|eh)[ ]) (?!erro|cod|min|max|de[ ]|http|[a-z]:|[\w.]++[(<]/?[a-z])",
        r"(?: (?=\S{0,80}\d) \w[^\s<>\\|=;]{0,40}+[<>\\|=;]\w\S{0,40}+ | [a-z]{3,15}[ ]\d{3,8} ) (?=\.?(?:\n|\Z))",
    ),
    # The judge has learnt that names are people. Left to the mask, this one would stay in `bruto`.
    after(
        "SEGREDO.name",
        "senha snh password",
        rf"""(?:[ ](?:atual|nova|antiga|provisoria))? (?: {context.OWNER} [ ](?:e|eh|era|ficou|is)[ ] | [ ]?:[ ]? | [ ]
        | (?: (?<=(?:quei|udei|erei)[ ]a[ ]senha) | (?<=(?:quei|udei|erei)[ ]minha[ ]senha) ) [ ]pa?ra[ ] )""",
        r"[a-z]{3,20} (?= [ ]?(?:[,.;!)\n]|\Z) (?!\w) | \n | [ ](?:e|mas|and|but)[ ] )",
        _is_a_name_given_as_one,
    ),
    after("SEGREDO.card_code", "cvv cvc pin codigo_de_seguranca", NEAR, rf"\d{{3,4}} {ENDS}"),
    after(
        "SEGREDO.remote_id",
        REMOTE_TOOLS,
        rf"[^\d\[]{{0,70}}? {STARTS}",
        _REMOTE_ID + ENDS,
        context.has_no_technical_label,
    ),
    after("SEGREDO.spaced_id", "id tv", NEAR, rf"(?:\d[ ])? \d{{3}}[ ]\d{{3}}[ ]\d{{3}} {ENDS}"),
)
_SCANNER = Scanner(_RECOGNISERS)


def find_secrets(page: Page) -> Iterator[Span]:
    yield from context.with_siblings(page, _SCANNER.find(page))
    yield from find_keyed_secrets(page)
    yield from find_passwords(page)
    for block in _ARMOURED.finditer(page.text):
        marker = "SEGREDO" if "PRIVATE" in block["kind"] else "CIFRADO"
        yield Span(*block.span(), marker, f"{marker}.armoured")
    runs = page.shape.encode().translate(_UNBROKEN)
    if b"x" * 16 not in runs:
        return
    for token in _LONE_TOKEN.finditer(page.text) if "9" in page.shape else ():
        if is_random(page, *token.span()):
            yield Span(*token.span(), "SEGREDO", "SEGREDO.random")
    for run in _LONG_BASE64.finditer(page.text) if b"x" * 60 in runs else ():
        if is_encoded(run[0][:400]):
            yield Span(*run.span(), "CIFRADO", "CIFRADO.base64")
