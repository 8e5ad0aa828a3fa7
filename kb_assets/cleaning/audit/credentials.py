"""Detectors for secrets, which judge a token by how it looks and by the words near it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import MASKED, Hit, Passage

_ANNOUNCING_WORDS = vocabulary.PASSWORD_WORDS | vocabulary.KEY_WORDS
_SIGNS = _ANNOUNCING_WORDS | {"key", "chave"}
_QUALIFIER = "|".join(vocabulary.KEY_QUALIFIERS)
ANNOUNCEMENT = re.compile(
    rf"""(?<![a-z])(?:{"|".join(_ANNOUNCING_WORDS)}
        | (?:{_QUALIFIER})[ _-]key | chave\ (?:d[ae]\ )?(?:{_QUALIFIER}))(?![a-z])""",
    re.VERBOSE,
)
_REACH_CHARACTERS, _REACH_TOKENS = 160, 6
_SENTENCE_END = re.compile(rf"{MASKED}|[.?;]\s|[{{}}]|\n\s*\n|[^:\s] *\n| \| [^|\n]*\|")
_TOKEN = re.compile(r"""\w+://\S+|[^\s"'`«»“”<>(){}\[\],;:=]+""")
_IN_ADDRESS = re.compile(r"://\S*\Z")
_ASSIGNED = re.compile(r"""(?: ?:[ \n]?|=)(?P<value>[^\W_]{4,40})(?=\ *(?:\n|$)|;\w)""")
_DIGITS_GIVEN = re.compile(r"""(?:\ ?[:=]\ ?|\ (?:e|eh|is)\ |\ )["']?(?P<value>\d{4,12})(?![\w/-]|[.,:]\d)""")
# These mix letters and digits too, but are not passwords.
_TECHNICAL = re.compile(
    r"""  .*[/\\|].* | .*\.\w+\.\w.* | .*\.(?:[a-z]{2,5}|p12)    # a path, a dotted name, a file
        | [\w.-]*\d\.[\dx][\w.-]*                                # a version
        | [A-Z]{1,10}-\d+ | 0x\w+ | (?:\#|art\.)\d+              # an error code, a ticket, an article
        | \+?\d+(?:[a-zA-Zº°ª]{1,5}|-[a-z]+|h\d+(?:min)?)        # a quantity, a time
        | [A-Z0-9]+(?:_[A-Z0-9]+)+ | __\w+                       # a name in code
        | (?i:(?:sha|md|aes|rsa|tls|ssl|utf|base|pkcs|oauth|win|windows|office|ios|iphone|android|x|ipv)
              [-\#]?\d{1,4}[a-z]?)                               # an algorithm, a product
    """,
    re.VERBOSE,
)
_LONG_TOKEN = re.compile(r"[A-Za-z0-9_+/=.-]{20,}+")
_KEY_PREFIX = re.compile(
    r"""(?:AKIA|ASIA)[A-Z0-9]{16} | (?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|[sr]k_live_|sk-|SG\.)
        (?=[\w.-]{0,80}\d)[\w.-]{16} | eyJ[\w-]{8,400}\.eyJ""",
    re.VERBOSE,
)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY-----\s{0,9}(?P<value>[A-Za-z0-9+/]{20,})")
_URL_PASSWORD = re.compile(rf"://[^\s/:@]{{1,64}}:(?P<value>[^\s/@{MASKED}]{{3,64}})@")
_PLACEHOLDER = re.compile(r"""[$%<{\["'].*|[*xX.]+""")
# These are random by design, yet not secret: a part of a URL, a multipart boundary, a mangled C++ name, a digest.
_URL_PUNCTUATION = tuple("?&%#\\:,~$!")
_HARMLESS_STARTS = ("--", "_Z", "sha1-", "sha256-", "sha512-")
_RANDOM_LENGTHS = range(24, 129)
# Random base 62 changes between digits, capitals and small letters at 6 steps in 10; camelCase at about 3.
_RANDOM_CHANGE_RATE = 0.5


def find_credentials(passage: Passage) -> Iterator[Hit]:
    text = passage.text
    if _SIGNS & passage.words:
        for announcement in ANNOUNCEMENT.finditer(passage.folded):
            is_command = text[announcement.start() - 1 : announcement.start()] in ("`", "$")  # `pwd`, $PWD
            if not is_command and (span := _announced(passage, announcement)):
                yield Hit("announced_secret", *span)
    for match in _URL_PASSWORD.finditer(text):
        if not _is_stand_in(match["value"]):
            yield Hit("url_password", *match.span("value"))
    yield from (Hit("private_key", *match.span("value")) for match in _PRIVATE_KEY.finditer(text))
    yield from _keys(text)


def _keys(text: str) -> Iterator[Hit]:
    for token in _LONG_TOKEN.finditer(text):
        value = token[0].rstrip(".=").rpartition("=")[2]
        start = token.start() + token[0].rindex(value)
        is_in_url = text.endswith(_URL_PUNCTUATION, 0, token.start())
        if _KEY_PREFIX.match(value):
            yield Hit("known_key", start, start + len(value))
        elif _looks_random(value) and not (is_in_url or token[0].startswith("boundary=")):
            yield Hit("random_token", start, start + len(value))


def _announced(passage: Passage, announcement: re.Match[str]) -> tuple[int, int] | None:
    start, after = announcement.span()
    if announcement[0] in vocabulary.PASSWORD_WORDS:
        given = _DIGITS_GIVEN.match(passage.folded, after) or _ASSIGNED.match(passage.folded, after)
        in_queue = given and len(given[0]) == 5 and vocabulary.QUEUE_WORDS & passage.words
        if given and not in_queue and not _is_stand_in(given["value"]):
            return given.span("value")
    # A link to /nova-senha announces nothing.
    in_address = _IN_ADDRESS.search(passage.text, max(0, start - _REACH_CHARACTERS), start)
    return None if in_address and not passage.text.startswith("=", after) else _within_reach(passage, after)


def _within_reach(passage: Passage, after: int) -> tuple[int, int] | None:
    reach, previous = after + _REACH_CHARACTERS, ""
    if stop := _SENTENCE_END.search(passage.text, after, reach):
        reach = stop.start() + 1
    for token in islice(_TOKEN.finditer(passage.text, after, reach), _REACH_TOKENS):
        value = token[0].rstrip(f".?{MASKED}")
        is_a_name = previous in vocabulary.NAMES_A_THING or re.fullmatch(r"pass(?:word)?\d", value)
        if token.start() > after and not is_a_name and _looks_like_password(value):
            return token.start(), token.start() + len(value)
        previous = passage.folded[token.start() : token.end()]
    return None


def _is_stand_in(value: str) -> bool:
    return value.lower() in vocabulary.NOT_PASSWORDS or bool(_PLACEHOLDER.fullmatch(value))


def _looks_like_password(token: str) -> bool:
    mixed = any(map(str.isalpha, token)) and any(map(str.isdigit, token))
    return len(token) >= 6 and mixed and not _TECHNICAL.fullmatch(token)


def _looks_random(token: str) -> bool:
    """Whether a token is a random key. A hash or a UUID has one case only, and a path has slashes or dots."""
    is_path = "/" in token or "." in token
    if len(token) not in _RANDOM_LENGTHS or is_path or token.startswith(_HARMLESS_STARTS):
        return False
    kinds = [(letter.isdigit(), letter.isupper()) for letter in token if letter.isalnum()]
    if len(set(kinds)) < 3 or kinds.count((True, False)) < 2 or re.search("[a-z]{6}|[A-Fa-f0-9]{16}", token):
        return False
    return sum(one != other for one, other in pairwise(kinds)) >= _RANDOM_CHANGE_RATE * len(token)
