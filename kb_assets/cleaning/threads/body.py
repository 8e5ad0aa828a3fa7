"""Cuts a message down to its body, without quotes, footer, signature and greeting."""

from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.threads.courtesy import end_of_greeting
from kb_assets.cleaning.threads.footers import cut_footers
from kb_assets.cleaning.threads.quotes import split_quotes
from kb_assets.cleaning.threads.signatures import cut_signature

_MOST_PASSES = 8


class Body(NamedTuple):
    text: str
    folded: str
    reasons: tuple[str, ...]


def body_of(masked: str, *, keep_quoted: bool = False) -> Body:
    """Cut until nothing more is found, since one cut can expose another.

    A text that does not settle in a few passes is no ordinary message and stays whole. That bounds the
    time, and trimming twice still changes nothing more.
    """
    text = masked.strip()
    reasons: list[str | None] = []
    for _ in range(_MOST_PASSES):
        folded = fold(text)
        parts, reason = split_quotes(text, folded, keep_quoted=keep_quoted)
        reasons.append(reason)
        if reason:
            cut = "\n\n".join(filter(None, [_cut_edges(part, fold(part), reasons) for part in parts]))
        else:
            cut = _cut_edges(text, folded, reasons)
        if cut == text:
            return Body(text, folded, tuple(dict.fromkeys(filter(None, reasons))))
        text = cut
    return Body(masked.strip(), fold(masked.strip()), ())


def _cut_edges(text: str, folded: str, reasons: list[str | None]) -> str:
    if (cut := cut_footers(text, folded)) != text:
        text, folded = cut, fold(cut)
        reasons.append("footer")
    if start := end_of_greeting(folded):
        text, folded = text[start:], folded[start:]
        reasons.append("greeting")
    text, reason = cut_signature(text, folded)
    reasons.append(reason)
    return text
