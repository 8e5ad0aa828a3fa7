"""Detectors for ways to reach, locate or pay a person: e-mail, street address, number plate, Pix key."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import Hit, Passage

_AT = re.compile(r"@|arroba|\(at\)|\[at\]")
_LONGEST_MAILBOX = 64
_MAILBOX_BACKWARDS = re.compile(r"[\])]?(?P<gap> ?)[\[(]?[a-z0-9][a-z0-9._+-]*")
_DOMAIN = re.compile(
    rf"""[\])]?(?P<gap>\ ?)
    (?: (?:[a-z0-9-]{{1,63}}+(?:\.|\ ponto\ |\ dot\ )){{1,5}}
        (?:com|br|org|net|gov|edu|example|io|co|me|info|pt|de|uk|fr|local)
      | (?:{"|".join(sorted(vocabulary.MAIL_PROVIDERS))})
    )(?![a-z0-9]|\.[a-z])""",
    re.VERBOSE,
)
_ADDRESS = re.compile(
    rf"""\b(?i:{"|".join(sorted(vocabulary.STREET_WORDS))}|praça)\.?
    (?:\ (?:d[aeo]s?\ )?[A-ZÀ-Ý][^\W\d]{{1,20}}\.?){{1,5}}
    ,?\ (?:[nN][º°o.]{{0,2}}\ ?)?\d{{1,5}}\b""",
    re.VERBOSE,
)
_PLATE = re.compile(r"\b[a-z]{3}(?:[ -]?\d[a-j]|-?\d\d)\d\d\b")
_PIX_KEY = re.compile(r"\bpix\b[^\n\d\0]{0,25}?\b(?P<key>[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\b")
# Graphics and network cards are "placas" too.
_HARDWARE = ("gtx", "rtx", "rtl", "bcm", "alc")


def find_contacts(passage: Passage) -> Iterator[Hit]:
    folded = passage.folded
    if "@" in folded or "arroba" in passage.words or "(at)" in folded or "[at]" in folded:
        yield from _emails(folded)
    if not vocabulary.STREET_WORDS.isdisjoint(passage.words):
        yield from (Hit("address", *match.span()) for match in _ADDRESS.finditer(passage.text))
    if not vocabulary.VEHICLE_WORDS.isdisjoint(passage.words):
        for match in _PLATE.finditer(folded):
            labelled = not vocabulary.VEHICLE_WORDS.isdisjoint(passage.labels_before(match.start()))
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
