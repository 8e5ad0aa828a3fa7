"""Routine 2: secrets that are known by their key, flag or column."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.engine.structure import Field, fields
from kb_assets.cleaning.lang import password_words as words
from kb_assets.cleaning.secrets.shapes import is_placeholder

_PASSWORD_KEY = re.compile(
    r"(?<![dr]e)senha|passw(?:or)?d|passphrase|contrasena|(?:pwd|psw|pswd|pw|(?:login|user)pas|(?<!by)(?<!com)pass)\b"
    r"|\b(?:passe|pin|psk|snh|clave)\b|shared key"
)
_TOKEN_KEY = re.compile(
    r"""(?: token | secret | segredo | session | sess(?:ion)?[ ]?id | \bsid | signature | \bcsc | \bauth
      | credential | credencial
      | (?:api|access|private|account|app|consumer|subscription|auth|client|secret|license|master|encryption)[ ]?key
      | chave[ ](?:d[ae][ ])?(?:api|secreta|privada|integracao) | token[ ]\w+ | key[ ](?:id|base) )$""",
    re.VERBOSE,
)
_USER_IN_QUERY = re.compile(r"[?&](?:u|l|usr|user\w{0,4}|usu\w{0,4}|login|util\w{0,6})=")
_WORDS = re.compile("(?!.*(?:token|key|-secret|undefined))[a-z-]{8,}")
_CODE = re.compile(
    r"[a-z_$]+(?:\.[a-zA-Z_]+)+\W*$|[\w.]*[(\[{]|[~.]?/[A-Za-z]+(?:/|$)|\w:\\|[a-z]*_?(?:[pP]ass|[sS]enha)\D*$"
)


def find_keyed_secrets(page: Page) -> Iterator[Span]:
    for field in fields(page):
        if _holds_password(page, field) or _holds_token(page, field):
            value = page.text[field.start : field.end]
            if not is_placeholder(value) and words.ABOUT_A_SECRET.isdisjoint(field.key.split()):
                # In `user/password@base` the base is not part of the password.
                is_oracle = field.form == "command" and page.text[field.start - 1] == "/"
                end = field.start + len(value.rpartition("@")[0] or value) if is_oracle else field.end
                yield Span(field.start, end, "SEGREDO", f"SEGREDO.{field.form}")


def _holds_password(page: Page, field: Field) -> bool:
    """Whether a password's key has a literal value. After a plain `senha:` it is the judge who decides."""
    if field.form == "query" and field.key in ("p", "s"):
        around = page.folded[max(0, field.start - 80) : field.end + 12]
        return field.end - field.start > 3 and bool(_USER_IN_QUERY.search(around))
    if field.form == "label" or not _PASSWORD_KEY.search(field.key):
        return False
    value = page.text[field.start : field.end]
    is_code = field.form in ("setting", "directive", "flag") and _CODE.match(value)
    first = page.folded[field.start : field.end].partition(" ")[0]
    return len(value) > 2 and not is_code and (first not in words.DESCRIBES or value == "senha")


def _holds_token(page: Page, field: Field) -> bool:
    is_parameter = field.form == "query" and field.key in (
        "key",
        "chave",
        "sig",
        "code",
        "hash",
        "appid",
        "jwt",
        "t",
    )
    if not (is_parameter or _TOKEN_KEY.search(field.key)):
        return False
    value = page.text[field.start : field.end]
    if field.form in ("query", "column") and len(value) >= 12:
        return " " not in value and not value.isdecimal()
    is_opaque = len(value) >= 20 and len(re.findall("[A-Z]", value)) > len(value) // 4 and "_" not in value
    is_mixed = re.fullmatch(r"(?=.*\d)(?!.*(?i:token|secret|key)_?\d$)\w[\w/+=@#!$*-]{5,}", value)
    is_word = field.form != "label" and re.search("secret|api", field.key) and _WORDS.fullmatch(value)
    return field.key not in ("code", "t") and bool(is_opaque or is_mixed or is_word)
