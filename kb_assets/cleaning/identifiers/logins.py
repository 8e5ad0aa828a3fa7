"""Routine 3: account names, after a label or in a mention, a command or a home folder."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import Labels, Page, Recogniser, Span, Validator
from kb_assets.cleaning.identifiers.context import FAR, NEAR, PEOPLE, after, anywhere
from kb_assets.cleaning.lang import identifier_words as words
from kb_assets.cleaning.lang import lexicon
from kb_assets.cleaning.lang.lexicon import SURNAME, frequency, is_given_name, is_surname, kind_of
from kb_assets.cleaning.lang.name_words import SHARED_ACCOUNTS, TITLES
from kb_assets.cleaning.lang.password_words import DESCRIBES, REMOTE_TOOLS

_LABELS = "usuario usuaria user username login user_id userid uid usr logado_como logada_como operador skype client_id"
_WHOSE = r"(?:[ ]del[ea])?(?:[ ][dn][aeo][ ](?:[\w\[\]-]{2,20}+[ ]?){1,3}?(?=:|(?<=[ ])(?:e|eh|era)[ ])|[ ]de[ ]rede)?"
_END = r"(?![\w@(/\\-]|\.\w)"
_CODE = rf"[a-z]{{1,30}}+(?:[._\d\\]|-\d)[\w.-]{{0,30}}(?<![.-]) {_END}"
_TECHNICAL = (
    r"^(?:[a-z]+[A-Z]|(?:oauth|office|win|ipv)\d)|\.(?:com|br|jsp?|php|html?|aspx?|xml|exe|ini|txt|pdf)\b"
)
_CLAUSES = Labels([(words.ACCOUNT_WORDS, None)])
_CLAUSE_END = re.compile(r"(?<!\b[ds]r)(?<!\b[ds]ra)[.!?] (?!e |eh )|\n")
_CLAUSE_WORD = re.compile(rf"(?<= )[a-z][\w.]{{2,30}}[a-z\d](?!=){_END}")
# A user stands here: in "bloquear o vendas03", but not in "no caixa02".
_USERS_PLACE = re.compile(
    r"(?:[,:]|\b(?:[oae]|eh|com|como|pr[ao]|usuari[oa]s|logins|acesso|\w*bloque\w+)) \Z"
)
_LONE_WORD = re.compile(r"(?<![\w./\\-])([a-z]{6,30}+|[A-Z]{6,30}+)\d{0,4}+(?![\w(/]|\.\w)")
_JOINT = re.compile(r"[._][a-z]{2}")
_DOTTED = re.compile(rf"(?<![^\s(:=\"'])([a-z]{{1,20}}+)[._]([a-z]{{2,20}}+)\d{{0,4}}+(?!=){_END}")


def _word(accepts: Callable[[str], bool]) -> Validator:
    return lambda page, start, end: accepts(page.text[start:end])


def _is_personal(word: str) -> bool:
    """Whether an account may be a person's: it is not a vendor's own, a file or a name from code."""
    return not re.search(_TECHNICAL, word) and fold(word) not in SHARED_ACCOUNTS


def is_state(word: str) -> bool:
    """Whether a word says how an account is, as in "usuário bloqueado"."""
    verb = re.fullmatch(r"(.+[aei])(?:d[ao]s?|ndo)", word)
    is_participle = verb and frequency(f"{verb[1]}r") > 2.7 and not is_surname(word)
    is_adjective = re.match("(?:in)?(?:ativ|exist|valid|corret)|errad|extern|.+ou$", word)
    return bool(is_participle or is_adjective or word in DESCRIBES)


def _is_account_name(word: str) -> bool:
    """Whether a word is built the way companies build logins: tsouza, anaprado."""
    if not word.isascii() or frequency(word) or is_given_name(word):
        return False
    cuts = range(1, len(word) - 3)
    return any(is_surname(word[cut:]) and (cut < 3 or is_given_name(word[:cut])) for cut in cuts)


def _is_rare(word: str) -> bool:
    """Whether a word after "usuário:" is a login. A name is left to the rules for names."""
    return frequency(fold(word)) < 3 and not (is_state(fold(word)) or word.istitle()) and _is_personal(word)


def _is_unknown(word: str) -> bool:
    is_prose = re.search(r"[^a-z\d._]|^multi|(?:ndo|[ai]d[ao]|[aei]r|ei|am|cao|mente|ed|ing)$", word)
    return not (is_prose or frequency(word.removesuffix("s")) or is_given_name(word)) and _is_rare(word)


def _is_paired(word: str) -> bool:
    """Whether the word before a password is a person's account, and not a common word."""
    word = fold(word)
    is_common = word.isalpha() and (is_state(word) or frequency(word) > 5.3 or word in REMOTE_TOOLS.split())
    return not is_common and (word.startswith("adm") or _is_personal(word))


def _is_mention(word: str) -> bool:
    first = re.split(r"[._\d]", fold(word))[0]
    return is_given_name(first) or _is_account_name(first)


@lru_cache(maxsize=200_000)
def _is_initial_and_surname(word: str) -> bool:
    is_listed = len(word) > 5 and (is_surname(word[1:]) or is_surname(word[2:]))
    return is_listed and bool((kind_of(word[1:]) | kind_of(word[2:])) & SURNAME) and _is_account_name(word)


def _is_dotted_name(first: str, second: str) -> bool:
    """Whether a pair is like `joana.prado`, `joana.caixa` or `dr.prado`, and not a file, domain or property."""
    if first in TITLES and kind_of(second) & lexicon.LISTED:
        return True
    if len(second) < 5 and not kind_of(second) & SURNAME and second not in words.DEPARTMENT_SUFFIXES:
        return False
    is_surnamed = kind_of(second) & SURNAME and (len(first) == 1 or frequency(first) < 5)
    return bool(kind_of(first) & lexicon.POPULAR or is_surnamed) and not lexicon.is_english(second)


def _is_login_in_clause(page: Page, start: int, end: int) -> bool:
    """Whether a word is built from a name, or is a code where a user would stand."""
    word = page.text[start:end]
    if code := re.fullmatch(r"([a-z]{3,})(?:[._]?\d{1,4}|[._][a-z]+\d*)", word):
        is_ours = lexicon.is_portuguese(code[1]) or is_given_name(code[1]) or not frequency(code[1])
        if _USERS_PLACE.search(page.before(start, 15)) and (is_ours or len(code[1]) == 3):
            return _is_personal(word)
    return _is_account_name(word)


def find_unlabelled_logins(page: Page) -> Iterator[Span]:
    if any(map(_is_initial_and_surname, page.letters.split())):
        for word in _LONE_WORD.finditer(page.text):
            if _is_initial_and_surname(word[1].lower()):
                yield Span(*word.span(), "LOGIN", "LOGIN.initial_and_surname")
    for joint in _JOINT.finditer(page.text):
        dotted = _DOTTED.match(page.text, page.word_start(joint.start()))
        if dotted and _is_dotted_name(*dotted.groups()):
            yield Span(*dotted.span(), "LOGIN", "LOGIN.dotted_name")
    for offset, _ in _CLAUSES.ends(page):
        clause = _CLAUSE_END.split(page.folded[offset : offset + 90], maxsplit=1)[0]
        for word in _CLAUSE_WORD.finditer(page.text, offset, offset + len(clause)):
            if _is_login_in_clause(page, *word.span()):
                yield Span(*word.span(), "LOGIN", "LOGIN.in_clause")


_PERSONAL = _word(_is_personal)
LOGINS = (
    after(
        "LOGIN.code",
        _LABELS,
        rf"{_WHOSE} {NEAR} (?<![a-z._/-])(?<!::) (?![a-z]{{1,2}}\d\b)",
        _CODE,
        _PERSONAL,
    ),
    after(
        "LOGIN.field",
        _LABELS,
        rf"""{_WHOSE} ["']?[ ]?(?:[:=→]|->)[ ]?["']?""",
        rf"[a-z][a-z-]{{2,40}} {_END}",
        _word(_is_rare),
    ),
    after(
        "LOGIN.unknown_word",
        "usuario usuaria login",
        rf"""{_WHOSE} (?:[ ]?e)?[ ]["']?""",
        rf"[a-z]{{3,30}} {_END}",
        _word(_is_unknown),
    ),
    after(
        "LOGIN.number",
        "usuario login",
        r"(?:[ ]?[:=][ ]?|(?:[ ]e)?[ ](?=\d{6}))",
        r"\d{4,14} (?![\w/-]|\.\d)",
    ),
    after(
        "LOGIN.before_password",
        "usuario usuaria user username login acesso conta com como operador operadora IP",
        r"(?:\](?::\d{2,5})?,?)?" + NEAR,
        rf"""(?<!\.com/) \w[\w.-]{{1,40}}+
        (?=["']?[\s,;/|-]{{1,4}} (?:(?:e|com)[ ])? (?:a[ ])? (?:(?:senha|password|pass|pwd){NEAR})? \[SEGREDO)""",
        _word(_is_paired),
    ),
    anywhere(
        "LOGIN.pair",
        r"""(?<![^\s:])(?<!rede[ ]) (?=[a-z]{0,30}[\d._]|[a-z]{3,30}/) [a-z][\w.]{2,40}+ (?<!\.)
        (?=(?:[ ]?/|,?[ ](?:com[ ]a[ ]|e[ ])?senha:?)[ ]?\[SEGREDO)""",
        "[SEGREDO",
        _PERSONAL,
    ),
    anywhere("LOGIN.at_host", r"(?<![\w.-])[\w.-]{2,40}+(?=@\[IP\])", "@[IP", _PERSONAL),
    after("LOGIN.after_name", PEOPLE, r"\][ ]?\(", r"[a-z][\w.]{2,30}\w(?=\))", _word(_is_unknown)),
    anywhere(
        "LOGIN.home_folder",
        r"""(?:\\|(?<![\w.])/|:/) (?:users|usuarios|home|documents[ ]and[ ]settings) [\\/]{1,2}
        (?![\w ]{0,12}usuario|all[ ]) (?P<value>[\w.-]{1,40}+ (?:(?:[ ][\w.]{1,20}+){1,3}(?=\\))?)""",
        "\\|/users/|/home/",
        _PERSONAL,
    ),
    after(
        "LOGIN.option",
        "psql pg_dump pg_restore mysql mysqldump sqlcmd curl sqlplus password_for for_user",
        r"(?:(?<=plus)[ ]|(?<=r)[ ](?:'|(?=\S+[ ]from[ ]\d))|.{0,200}?[ ](?:-u[ ]?|--user(?:name)?[ =]))",
        r"\w[\w.-]{1,40}+",
        _PERSONAL,
    ),
    anywhere(
        "LOGIN.domain",
        r"(?<![\w\\:/.])(?!GMT)[A-Z][A-Z\d-]{2,20}\\[a-z][a-z\d._]{2,30}[a-z\d](?![\w\\]|\.\w)",
        "\\",
        cased=True,
    ),
    anywhere(
        "LOGIN.mention",
        r"(?<![\w.@/])@(?P<value>[a-z][\w.]{1,40}[a-z\d])(?![\w/(@-])",
        "@",
        _word(_is_mention),
    ),
    Recogniser("LOGIN.variable", rf"(?<=[A-Z])=(?P<value>[a-z]{{3,30}}){_END}", _LABELS, (), _PERSONAL, True),
    after("LOGIN.handle", "insta instagram twitter tiktok telegram perfil", FAR, r"\B@\w[\w.]{1,40}\w"),
    after("LOGIN.profile", "linkedin_com_in instagram_com facebook_com", "/", r"[\w.%-]{3,80}+(?!/\w)"),
    anywhere("LOGIN.wiki_mention", r"\[~[^\]\[\n]{1,80}+\]", "[~"),
)
