"""Detectors for ways to reach, locate or pay a person: e-mail, address, plate, Pix key, IP, login."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.names import given_names
from kb_assets.cleaning.audit.passage import Hit, Passage

_AT = re.compile(r"@|arroba|\(at\)|\[at\]")
_LONGEST_MAILBOX = 64
_MAILBOX_BACKWARDS = re.compile(r"[\])]?(?P<gap> ?)[\[(]?[a-z0-9][a-z0-9._+-]*")
_DOMAIN = re.compile(
    rf"""[\])]?(?P<gap>\ ?)
    (?: (?:[a-z0-9-]{{1,63}}+(?:\.|\ ponto\ |\ dot\ )){{1,5}}
        (?:com|br|org|net|gov|edu|example|io|co|me|info|pt|de|uk|fr|local)
      | {vocabulary.MAIL_PROVIDER}
    )(?![a-z0-9]|\.[a-z])""",
    re.VERBOSE,
)
_ADDRESS = re.compile(
    rf"""\b(?i:{"|".join(vocabulary.STREET_WORDS)}|praça)\.?
    (?:\ (?:d[aeo]s?\ )?[A-ZÀ-Ý][^\W\d]{{1,20}}\.?){{1,5}}
    ,?\ (?:[nN][º°o.]{{0,2}}\ ?)?\d{{1,5}}\b(?!\ ?km|[.,]\d)
    (?<![^\W\dº]\ 20[12]\d) (?<!\ [A-Z]{{2}}\ \d{{3}})  # A year, or a road such as BR 101.
    """,
    re.VERBOSE,
)
_PLATE = re.compile(r"\b[a-z]{3}(?:[ -]?\d[a-j]|-?\d\d)\d\d\b")
_PIX_KEY = re.compile(r"\bpix\b[^\n\d\0]{0,25}?\b(?P<key>[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\b")
# Graphics and network cards are "placas" too.
_HARDWARE = ("gtx", "rtx", "rtl", "bcm", "alc")
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_DOTTED_QUAD = re.compile(rf"(?<![\w.-]){_OCTET}(?:\.{_OCTET}){{3}}(?!\w|\.\w)")
_QUAD_MIDDLE = re.compile(r"\.[0-9]{1,3}\.[0-9]{1,3}\.")
# Most dotted quads in a helpdesk are versions. These are not: a home network, or an address with its port.
_HOME_NETWORK = re.compile(r"192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.")
_PORT = re.compile(r":\d{2,5}\b| porta? \d")
# Loopback, masks, public resolvers and the Android emulator's host are the same for everybody.
_NOBODYS = ("127.", "0.", "255.", "224.", "8.8.", "1.1.1.1", "10.0.2.2")
_LOGIN = re.compile(
    rf"""\b(?:{"|".join(vocabulary.LOGIN_LABELS)})(?:\ e)?:?\ (?:[a-z]{{2,20}}\\)?
    (?P<given>[a-z]{{3,20}})[._][a-z]{{4,20}}\b(?![.(@]\w|\()""",
    re.VERBOSE,
)


def find_contacts(passage: Passage) -> Iterator[Hit]:
    folded = passage.folded
    if "@" in folded or "arroba" in passage.words or "(at)" in folded or "[at]" in folded:
        yield from _emails(folded)
    if vocabulary.STREET_WORDS & passage.words:
        yield from (Hit("address", *match.span()) for match in _ADDRESS.finditer(passage.text))
    if vocabulary.VEHICLE_WORDS & passage.words:
        for match in _PLATE.finditer(folded):
            labelled = vocabulary.VEHICLE_WORDS & set(passage.labels_before(match.start()))
            if labelled and not match[0].startswith(_HARDWARE):
                yield Hit("plate", *match.span())
    if "pix" in passage.words:
        yield from (Hit("pix_key", *match.span("key")) for match in _PIX_KEY.finditer(folded))


def _emails(folded: str) -> Iterator[Hit]:
    for at in _AT.finditer(folded):
        domain = _DOMAIN.match(folded, at.end())
        mailbox = _MAILBOX_BACKWARDS.match(folded[max(0, at.start() - _LONGEST_MAILBOX) : at.start()][::-1])
        if not domain or not mailbox or mailbox[0] == "tig":  # This is git@host, read backwards.
            continue
        # "contas @gmail.com" speaks of a provider; an address is spaced on both sides or on neither.
        if at[0] != "@" or mailbox["gap"] == domain["gap"]:
            yield Hit("email", at.start() - mailbox.end(), domain.end())


def find_machines(passage: Passage) -> Iterator[Hit]:
    folded = passage.folded
    if _QUAD_MIDDLE.search(folded):
        for quad in _DOTTED_QUAD.finditer(folded):
            if not quad[0].startswith(_NOBODYS) and _is_address(passage, quad):
                yield Hit("ip", *quad.span())
    if vocabulary.LOGIN_LABELS & passage.words:
        for login in _LOGIN.finditer(folded):
            if login["given"] in given_names():
                yield Hit("login", login.start("given"), login.end())


def _is_address(passage: Passage, quad: re.Match[str]) -> bool:
    return bool(
        _HOME_NETWORK.match(quad[0])
        or _PORT.match(passage.folded, quad.end())
        or passage.folded.endswith(("//", "\\\\"), 0, quad.start())
        or passage.labels_before(quad.start())[0] in vocabulary.HOST_LABELS
    )
