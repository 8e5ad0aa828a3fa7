"""The words that are masked as names though the history sets them beside no person."""

from collections.abc import Iterable, Mapping

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import WORD
from kb_assets.privacy.keeps.proposal import Holder, Value
from kb_assets.privacy.retention import masked_values

KIND = "product"


def find_products(texts: Iterable[tuple[Holder, str, str]], usage: Mapping[str, str]) -> list[Value]:
    """Each text is its ticket, its text in `bruto` and its masked text."""
    values: dict[str, Value] = {}
    for holder, raw, masked in texts:
        for written in masked_values(raw, masked):
            words = fold(written).split()
            uses = {usage.get(word) if WORD.fullmatch(word) else None for word in words}
            if "impersonal" in uses and None not in uses and not written.islower():
                value = values.setdefault(" ".join(words), Value(KIND))
                # A keep ignores case and accents, so one spelling serves for all.
                value.add(next(iter(value.spellings), written), [holder])
    return list(values.values())
