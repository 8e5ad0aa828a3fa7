"""The phones, e-mail addresses and street addresses that staff write, each with all its spellings."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import Span, settle
from kb_assets.cleaning.engine.views import find_in, views
from kb_assets.cleaning.identifiers.finder import find_identifiers
from kb_assets.privacy.keeps.proposal import Holder, Value

KINDS = {"TELEFONE": "phone", "EMAIL": "email", "ENDERECO": "address", "CEP": "cep"}
_AROUND = 80
_SHORTEST_PHONE = 8
_STREET_AND_NUMBER = re.compile(r"\w+\W+(.*?[a-z].*?)\W+(?:(?:n[o°]?|numero)\W*)?(\d+)")


def find_contacts(messages: Iterable[tuple[Holder, str, str]], auditor: Auditor) -> list[Value]:
    """Each message is its ticket, its text in `bruto` and what is served of it."""
    values: dict[tuple[str, str], Value] = {}
    for holder, raw, served in messages:
        for span in settle(find_in(views(raw), find_identifiers)):
            # A value of a signature was trimmed with it, so no answer lost it.
            if span.marker in KINDS and f"[{span.marker}]" in served:
                kind = KINDS[span.marker]
                value = values.setdefault((kind, _key(kind, raw[span.start : span.end])), Value(kind))
                value.add(_spelling(raw, span, auditor), [holder])
    for short, full in list(_phones_without_area(values)):
        for spelling, holders in values.pop(short).spellings.items():
            values[full].add(spelling, holders)
    return list(values.values())


def _key(kind: str, written: str) -> str:
    """Give what the spellings of one value have in common."""
    plain = fold(views(written, split=False)[-1].text)
    if kind == "address" and (address := _STREET_AND_NUMBER.match(re.sub(r"(?<=\d)\.", "", plain))):
        return " ".join(address.groups())
    if kind in ("phone", "cep"):
        return re.sub(r"^0*(?:55(?=\d{10}))?0*", "", re.sub(r"\D", "", plain))
    return plain


def _phones_without_area(
    values: dict[tuple[str, str], Value],
) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """Pair each with the commonest phone that is the same after two digits."""
    phones = sorted((len(value.holders), key) for (kind, key), value in values.items() if kind == "phone")
    full = {key[2:]: key for _, key in phones if len(key) - 2 in (_SHORTEST_PHONE, _SHORTEST_PHONE + 1)}
    return ((("phone", key), ("phone", full[key])) for _, key in phones if key in full)


def _spelling(text: str, span: Span, auditor: Auditor) -> str:
    start = max(0, span.start - _AROUND)
    return _widened(text[start : span.end + _AROUND], span.start - start, span.end - start, auditor)


@lru_cache(maxsize=10_000)
def _widened(passage: str, start: int, end: int, auditor: Auditor) -> str:
    """A keep matches whole words, and must cover what the audit finds too, or the ticket would be held."""
    for found in auditor.scan(passage):
        if found.start < end and start < found.end:
            start, end = min(start, found.start), max(end, found.end)
    if end - start < _SHORTEST_PHONE and (label := re.search(r"\w+\W{1,3}\Z", passage[:start])):
        start = label.start()  # An extension goes with its label, or every such number would be kept.
    before, after = re.split(r"\W", passage[:start])[-1], re.split(r"\W", passage[end:])[0]
    return before + passage[start:end] + after
