"""Routine 3: account names, after a label or in a mention, a command or a home folder."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from kb_assets.cleaning.engine.spans import Labels, Page, Recogniser, Span
from kb_assets.cleaning.identifiers.context import FAR, NEAR
from kb_assets.cleaning.lang import identifier_words as words
from kb_assets.cleaning.lang.lexicon import (
    LISTED,
    POPULAR,
    SURNAME,
    frequency,
    is_english,
    is_given_name,
    is_portuguese,
    is_surname,
    kind_of,
)
from kb_assets.cleaning.lang.name_words import SHARED_ACCOUNTS, TITLES
from kb_assets.cleaning.lang.password_words import DESCRIBES

_LOGIN = r"(?P<value> [a-z][\w.-]{1,40}[a-z0-9] ) (?![\w@(/\\]|\.\w)"
_LOGIN_CLAUSE = Labels([(words.ACCOUNT_WORDS, None)])
_LONE_WORD = re.compile(
    r"(?<![\w./\\-]) (?P<letters> [a-z]{6,30}+ | [A-Z]{6,30}+ ) \d{0,4}+ (?![\w(/]|\.\w)", re.VERBOSE
)
_JOINED = re.compile(r"[._][a-z]{2}")
_DOTTED = re.compile(
    r"(?<![^\s(:=\"']) [a-z]{1,20}+ [._] [a-z]{2,20}+ \d{0,4}+ (?![\w(@/=-]|\.\w)", re.VERBOSE
)
_CLAUSE_END = re.compile(r"(?<!\b[ds]r)(?<!\b[ds]ra)[.!?] (?!e |eh )|\n")
_CLAUSE_WORD = re.compile(
    r"(?P<link>(?<=[,:])|(?<=\b[eé])|(?<=ios|ins))? [ ] (?P<value>[a-z][\w.]{2,30}[a-z\d]) (?![\w@(/=-])",
    re.VERBOSE,
)


def _is_personal(page: Page, start: int, end: int) -> bool:
    account = page.folded[start:end]
    return account not in SHARED_ACCOUNTS and not account.endswith(("usuario", "users"))


def _is_home_folder(page: Page, start: int, end: int) -> bool:
    parent = re.search(r"(?:\\|(?<![\w.])/|:/)(?:users|usuarios|home|doc[a-z ]+)[\\/]+$", page.before(start))
    return bool(parent) and _is_personal(page, start, end)


def _is_account_name(word: str) -> bool:
    """Whether a word is built the way companies build logins: tsouza, anaprado, ana.prado."""
    if not word.isascii():
        return False
    first, _, second = word.partition(".")
    if second:
        return is_surname(second) and (len(first) == 1 or is_given_name(first))
    if frequency(word) or is_given_name(word):
        return False
    cuts = range(1, len(word) - 3)
    return any(is_surname(word[cut:]) and (cut < 3 or is_given_name(word[:cut])) for cut in cuts)


def _is_login(page: Page, start: int, end: int) -> bool:
    """Whether what follows a label such as "usuário" is a login, and not just the rest of the sentence."""
    value = page.folded[start:end]
    first, *others = re.split(r"[._\d]+", value)
    is_code = re.search(r"\.(?:com|js|php|html?|aspx?|jsp|xml|exe|ini|txt|pdf|value|text)\b", value)
    if value in SHARED_ACCOUNTS or is_code or re.search("[a-z][A-Z]", page.text[start:end]):
        return False
    if re.search(r"[A-Z]=$", page.text[max(0, start - 2) : start]):  # It is an environment variable's value.
        return value not in DESCRIBES
    if re.search(r"(?:[:=→]|->)[ ]?[\"']?$", page.before(start, 4)):
        # A name on its own is left to the rules for names, which know the person's role.
        is_name = page.text[start:end].istitle() and value.isalpha()
        return not is_name and (bool(others) or (frequency(value) < 3 and value not in DESCRIBES))
    if page.text[start - 1] in "._-/" or ("-" in value and not re.search(r"[a-z]{3}-\d{2}", value)):
        return False
    if others:
        return len(first) > 2 or "." in value
    is_inflected = re.search(r"(?:ou|ndo|[ai]d[ao]|[aei]r|ei|am|cao|mente|ed|ing|s)$", value)
    is_unknown = not frequency(value) and not is_given_name(value) and not page.text[start:end].istitle()
    if value.endswith("s") and not frequency(value[:-1]):
        is_inflected = None
    is_announced = page.before(start, 12).rstrip().endswith(("login", "_id", "usuario", "usuaria", " e"))
    return _is_account_name(value) or (is_unknown and is_announced and not is_inflected)


@lru_cache(maxsize=200_000)
def _is_initial_and_surname(word: str) -> bool:
    if len(word) < 6 or not (is_surname(word[1:]) or is_surname(word[2:])):
        return False
    return bool((kind_of(word[1:]) | kind_of(word[2:])) & SURNAME) and _is_account_name(word)


def _is_dotted_name(page: Page, start: int, end: int) -> bool:
    """Whether a word is like `joana.prado`, `joana.caixa` or `dr.prado`, and not a file, domain or property."""
    first, second, *_ = re.split(r"[._\d]", page.folded[start:end])
    if first in TITLES and kind_of(second) & LISTED:
        return True
    if len(second) < 5 and not kind_of(second) & SURNAME and second not in words.DEPARTMENT_SUFFIXES:
        return False
    is_surnamed = kind_of(second) & SURNAME and frequency(first) < 5
    return bool(kind_of(first) & POPULAR or is_surnamed) and not is_english(second)


def _is_in_users_place(page: Page, start: int, stem: str) -> bool:
    """Whether a word stands where a user would: in "bloquear o vendas03", but not "no caixa02" or "o win10"."""
    before = page.before(start).split()[-1]
    is_object = (
        before in ("o", "a", "com", "como", "pra", "pro", "eh") or before in words.ACCOUNT_WORDS.split()
    )
    return is_object and (is_portuguese(stem) or is_given_name(stem) or not frequency(stem))


def _repeats_a_surname(page: Page, start: int, end: int) -> bool:
    """Whether a word is an initial and a surname that stands nearby, as `tokabe` is near Okabe."""
    word, around = page.folded[start:end], page.text[max(0, start - 100) : end + 100]
    return len(word) > 4 and not frequency(word) and f" {word[1:].title()}" in around


def _is_mention(page: Page, start: int, end: int) -> bool:
    first = re.split(r"[._\d]", page.folded[start:end])[0]
    return is_given_name(first) or _is_account_name(first)


def _is_paired(page: Page, start: int, end: int) -> bool:
    """Whether the word before a password is a person's account, and not a common word or a vendor's own."""
    value = page.folded[start:end]
    is_common = value in DESCRIBES or (value.isalpha() and frequency(value) > 5.3)
    return not is_common and (value.startswith("adm") or value not in SHARED_ACCOUNTS)


def find_more_logins(page: Page) -> Iterator[Span]:
    """Find logins like `tsouza` anywhere, and in a clause about logins any word like one: "os usuários fin02"."""
    if any(map(_is_initial_and_surname, page.letters.split())):
        for word in _LONE_WORD.finditer(page.text):
            if _is_initial_and_surname(word["letters"].lower()):
                yield Span(*word.span(), "LOGIN")
    for joint in _JOINED.finditer(page.text):
        dotted = _DOTTED.match(page.text, page.word_start(joint.start()))
        if dotted and _is_dotted_name(page, *dotted.span()):
            yield Span(*dotted.span(), "LOGIN")
    for offset, _ in _LOGIN_CLAUSE.ends(page):
        clause = _CLAUSE_END.split(page.folded[offset : offset + 90], maxsplit=1)[0]
        for word in _CLAUSE_WORD.finditer(page.text, offset, offset + len(clause)):
            start, end = word.span("value")
            shaped = re.fullmatch(r"([a-z]{3,})(?:[._]?\d{1,4}|[._][a-z]+\d*)", word["value"])
            is_listed = shaped and (word["link"] is not None or _is_in_users_place(page, start, shaped[1]))
            is_named = _is_account_name(word["value"]) or _repeats_a_surname(page, start, end)
            if is_named or (is_listed and _is_login(page, start, end)):
                yield Span(start, end, "LOGIN")


_login = partial(Recogniser, "LOGIN")
LOGINS = (
    _login(
        rf"""{NEAR} (?P<value> \w[\w.-]{{1,40}}+ ) ["']? [\s,;/|-]{{1,4}} (?:(?:e|com)[ ])? (?:a[ ])?
        (?: (?:senha|password|pass|pwd) {NEAR} )? \[SEGREDO""",
        labels="usuario usuaria user username login acesso conta com como operador operadora matricula",
        accepts=_is_paired,
    ),
    _login(
        r"\] (?::\d{2,5})? [\s,/|-]{1,3} (?P<value> \w[\w.-]{2,40}+ ) [\s,/|]{1,3} \[SEGREDO",
        labels="IP",
        accepts=_is_paired,
    ),
    # A login may stand in brackets after its owner's name.
    _login(
        r"\] [ ]?\( (?P<value> [a-z][a-z\d._]{3,30}+ ) \)",
        labels="CLIENTE ATENDENTE PESSOA",
        accepts=lambda page, start, end: not frequency(page.folded[start:end]),
        cased=True,
    ),
    _login(r"(?<![\w.-]) (?P<value> [\w.-]{2,40}+ ) @\[IP\]", needs=("@[IP",), accepts=_is_personal),
    # A login is also the first half of a pair whose password is already masked.
    _login(
        r"(?<![^\s:]) (?P<value> (?=[a-z]{0,30}[\d._]|[a-z]{3,30}/) \w[\w.]{2,40}+ ) [ ]?/[ ]? \[SEGREDO\]",
        needs=("/[SEGREDO", "/ [SEGREDO"),
        accepts=_is_personal,
    ),
    _login(
        r"(?:[ ]?[:=][ ]?|(?:[ ]e)?[ ](?=\d{6})) (?P<value> \d{4,14} ) (?![\w./-])",
        labels="usuario login",
    ),
    _login(
        rf"{FAR} (?<!\w) (?P<value> @\w[\w.]{{1,40}}\w )",
        labels="insta instagram twitter tiktok telegram perfil",
    ),
    _login(r"\[~ [^\]\[\n]{1,80}+ \]", needs=("[~",)),
    _login(
        r"""[\\/]{1,2} (?P<value> [\w.-]{1,40}+ (?: (?:[ ][\w.]{1,20}+){1,3} (?=\\) )? )""",
        labels="users usuarios home documents_and_settings",
        accepts=_is_home_folder,
    ),
    _login(
        rf"""(?: [ ](?:de[ ]rede|de[ ]acesso|do[ ]sistema|no[ ]sistema)
          | [ ][dn][aeo][ ] (?:[\w\[\]-]{{2,20}}+[ ]?){{1,3}}? (?=:|(?<=[ ])(?:e|eh|era)[ ]) )? (?:[ ]→)?
        {NEAR} (?<![a-z]) {_LOGIN}""",
        labels="usuario usuaria user username login user_id userid uid usr logado_como logada_como operador "
        "skype instagram insta utilizador client_id",
        accepts=_is_login,
    ),
    _login(
        r"[^\n]{0,200}? [ ](?:-u[ ]?|--user(?:name)?[ =]) (?P<value> \w[\w.-]{1,40}+ )",
        labels="psql pg_dump pg_restore mysql mysqldump sqlcmd",
        accepts=_is_personal,
    ),
    _login(r"[ ] (?P<value> \w{2,40}+ ) /", labels="sqlplus expdp impdp", accepts=_is_personal),
    _login(r"[ :]{1,2} (?P<value> [\w-]{2,20}+ \\ [\w.]{2,40}\w )", labels="user usuario login"),
    _login(
        r"(?<![\w\\:/.]) (?!GMT)[A-Z][A-Z\d-]{2,20} \\ [a-z][a-z\d._]{2,30}[a-z\d] (?![\w\\]|\.\w)",
        needs=("\\",),
        cased=True,
    ),
    _login(
        r"(?<![\w.@/]) @ (?P<value> [a-z][\w.]{1,40}[a-z\d] ) (?![\w/(@-])",
        needs=("@",),
        accepts=_is_mention,
    ),
    _login(
        r"(?:linkedin\.com/in|instagram\.com|facebook\.com)/ (?P<value> [\w.%-]{3,80}+ ) (?!/\w)",
        needs=(".com/",),
    ),
)
