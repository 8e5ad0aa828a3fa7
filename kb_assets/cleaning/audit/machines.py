"""Detectors for what ties a person to a computer: network addresses and logins."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.names import given_names
from kb_assets.cleaning.audit.passage import Hit, Passage

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_DOTTED_QUAD = re.compile(rf"(?<![\w.-]){_OCTET}(?:\.{_OCTET}){{3}}(?!\w|\.\w)")
_QUAD_MIDDLE = re.compile(r"\.[0-9]{1,3}\.[0-9]{1,3}\.")
# Most dotted quads in a helpdesk are versions. These are not: a home network, or an address with its port.
_HOME_NETWORK = re.compile(r"192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.")
_PORT = re.compile(r":\d{2,5}\b| porta? \d")
# Loopback, masks, public resolvers and the Android emulator's host are the same for everybody.
_NOBODYS = ("127.", "0.", "255.", "224.", "8.8.", "1.1.1.1", "10.0.2.2")
_LOGIN = re.compile(
    rf"""\b(?:{"|".join(sorted(vocabulary.LOGIN_LABELS))})(?:\ e)?:?\ (?:[a-z]{{2,20}}\\)?
    (?P<given>[a-z]{{3,20}})[._][a-z]{{4,20}}\b(?![.(@]\w|\()""",
    re.VERBOSE,
)


def find_machines(passage: Passage) -> Iterator[Hit]:
    folded = passage.folded
    if _QUAD_MIDDLE.search(folded):
        for quad in _DOTTED_QUAD.finditer(folded):
            if not quad[0].startswith(_NOBODYS) and _is_address(passage, quad):
                yield Hit("ip", *quad.span())
    if not vocabulary.LOGIN_LABELS.isdisjoint(passage.words):
        for login in _LOGIN.finditer(folded):
            if login["given"] in given_names():
                yield Hit("login", login.start("given"), login.end())


def _is_address(passage: Passage, quad: re.Match[str]) -> bool:
    return bool(
        _HOME_NETWORK.match(quad[0])
        or _PORT.match(passage.folded, quad.end())
        or passage.folded.endswith(("//", "\\\\"), 0, quad.start())
        or not vocabulary.HOST_LABELS.isdisjoint(passage.labels_before(quad.start())[:1])
    )
