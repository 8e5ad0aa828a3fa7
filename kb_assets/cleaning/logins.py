"""Routine 3: account names, after a label or in a mention, a command or a home folder."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.context import FAR, NEAR
from kb_assets.cleaning.lexicon import frequency, is_given_name, is_surname
from kb_assets.cleaning.name_words import SHARED_ACCOUNTS
from kb_assets.cleaning.password_words import DESCRIBES
from kb_assets.cleaning.spans import Labels, Page, Recogniser, Span

_LOGIN = r"(?P<value> [a-z][\w.-]{1,40}[a-z0-9] ) (?![\w@(/\\]|\.\w)"
_LOGIN_CLAUSE = Labels([("usuario usuaria usuarios usuarias login logins acesso conta", None)])
_CLAUSE_WORD = re.compile(
    r"(?P<link>(?<=[,:])|(?<=\b[eé])|(?<=ios|ins))? [ ] (?P<value>[a-z][\w.]{2,30}[a-z\d]) (?![\w@(/=-])",
    re.VERBOSE,
)


def _is_personal(page: Page, start: int, end: int) -> bool:
    account = page.folded[start:end]
    return account not in SHARED_ACCOUNTS and not account.endswith(("usuario", "users"))


def _is_account_name(word: str) -> bool:
    """Built the way companies build logins: tsouza, anaprado, ana.prado."""
    if not word.isascii():
        return False
    first, _, second = word.partition(".")
    if second:
        return is_surname(second) and (len(first) == 1 or is_given_name(first))
    return (
        not frequency(word)
        and not is_given_name(word)
        and any(
            is_surname(word[cut:]) and (cut < 3 or is_given_name(word[:cut]))
            for cut in range(1, len(word) - 3)
        )
    )


def _is_login(page: Page, start: int, end: int) -> bool:
    """After "usuário" comes a login, or simply the rest of the sentence."""
    value = page.folded[start:end]
    first, *others = re.split(r"[._\d]+", value)
    is_code = re.search(r"\.(?:com|js|php|html?|aspx?|jsp|xml|exe|ini|txt|pdf|value|text)\b", value)
    if value in SHARED_ACCOUNTS or is_code or re.search("[a-z][A-Z]", page.text[start:end]):
        return False
    if re.search(r"(?:[:=→]|->)[ ]?[\"']?$", page.before(start, 4)):
        # A name on its own is left to the rules for names, which know the person's role.
        is_name = page.text[start:end].istitle() and value.isalpha()
        return not is_name and (bool(others) or (frequency(value) < 3 and value not in DESCRIBES))
    if page.text[start - 1] in "._-/" or "-" in value:
        return False
    if others:
        return len(first) > 2 or "." in value
    is_inflected = re.search(r"(?:ou|ndo|[ai]d[ao]|[aei]r|ei|am|cao|mente|ed|ing|s)$", value)
    is_unknown = not frequency(value) and not is_given_name(value) and not page.text[start:end].istitle()
    is_portuguese = page.before(start, 12).rstrip().endswith(("usuario", "usuaria", " e"))
    return _is_account_name(value) or (is_unknown and is_portuguese and not is_inflected)


def find_more_logins(page: Page) -> Iterator[Span]:
    """In a clause about logins, a word shaped like one: "inativar os usuários tsouza e fin02"."""
    for offset, _ in _LOGIN_CLAUSE.ends(page):
        clause = re.split(r"[.!?] |\n", page.folded[offset : offset + 90], maxsplit=1)[0]
        for word in _CLAUSE_WORD.finditer(page.text, offset, offset + len(clause)):
            start, end = word.span("value")
            is_listed = word["link"] is not None and re.fullmatch(
                r"[a-z]{3,}(?:\d{1,4}|[._][a-z]+\d*)", word["value"]
            )
            if _is_account_name(word["value"]) or (is_listed and _is_login(page, start, end)):
                yield Span(start, end, "LOGIN")


LOGINS = (
    # The other half of a pair whose password is already gone.
    Recogniser(
        "LOGIN",
        r"(?<![^\s:]) (?P<value> (?=[a-z]{0,30}[\d._]|[a-z]{3,30}/) \w[\w.]{2,40}+ ) [ ]?/[ ]? \[SEGREDO\]",
        needs=("/[SEGREDO", "/ [SEGREDO"),
        accepts=_is_personal,
    ),
    Recogniser(
        "LOGIN",
        r"(?:[ ]?[:=][ ]?|(?:[ ]e)?[ ](?=\d{6})) (?P<value> \d{4,14} ) (?![\w./-])",
        labels="usuario login",
    ),
    Recogniser(
        "LOGIN",
        rf"{FAR} (?<!\w) (?P<value> @\w[\w.]{{1,40}}\w )",
        labels="insta instagram twitter tiktok telegram perfil",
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
        rf"""(?: [ ](?:de[ ]rede|de[ ]acesso|do[ ]sistema|no[ ]sistema) )? (?:[ ]→)?
        {NEAR} (?<![a-z]) {_LOGIN}""",
        labels="usuario usuaria user username login user_id userid uid usr logado_como logada_como operador "
        "skype instagram insta utilizador client_id",
        accepts=_is_login,
    ),
    Recogniser(
        "LOGIN",
        r"[^\n]{0,200}? [ ](?:-u[ ]?|--user(?:name)?[ =]) (?P<value> \w[\w.-]{1,40}+ )",
        labels="psql pg_dump pg_restore mysql mysqldump sqlcmd",
        accepts=_is_personal,
    ),
    Recogniser("LOGIN", r"[ ] (?P<value> \w{2,40}+ ) /", labels="sqlplus expdp impdp", accepts=_is_personal),
    Recogniser("LOGIN", r"[ :]{1,2} (?P<value> [\w-]{2,20}+ \\ [\w.]{2,40}\w )", labels="user usuario login"),
    Recogniser(
        "LOGIN",
        r"(?<![\w\\:/.]) (?!GMT)[A-Z][A-Z\d-]{2,20} \\ [a-z][a-z\d._]{2,30}[a-z\d] (?![\w\\]|\.\w)",
        needs=("\\",),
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
