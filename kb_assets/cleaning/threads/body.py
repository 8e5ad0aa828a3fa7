"""Cuts a message down to its body, without quotes, footer, signature and greeting."""

from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.threads.courtesy import end_of_greeting
from kb_assets.cleaning.threads.earlier import Earlier
from kb_assets.cleaning.threads.footers import cut_footers
from kb_assets.cleaning.threads.headers import Header, find_headers
from kb_assets.cleaning.threads.quotes import Quotes
from kb_assets.cleaning.threads.signatures import cut_signature

QUOTED = "--- Texto citado ---\n"
_MOST_PASSES = 8


class Body(NamedTuple):
    text: str
    folded: str
    reasons: tuple[str, ...]
    quoted: str = ""  # Other people's words that are new to the thread.


def body_of(masked: str, earlier: Earlier | None = None, *, keep_quoted: bool = False) -> Body:
    """Cut until nothing more is found, since one cut can expose another.

    A text that does not settle in a few passes is no ordinary message and stays whole. That bounds the
    time, and trimming twice still changes nothing more.
    """
    text = masked.strip()
    reasons: list[str | None] = []
    quoted: list[str] = []
    for _ in range(_MOST_PASSES):
        folded, headers, cut, edges = _one_pass(text)
        reasons.extend(edges)
        if headers:
            quotes = Quotes(text, headers, lambda part: _cut_edges(part, fold(part), reasons), earlier)
            forwards = keep_quoted or quotes.forwards
            (quotes.read_as_forward if forwards else quotes.read_as_reply)()
            reasons.insert(0, "forwarded_header" if forwards else "quoted_reply")
            cut = "\n\n".join(filter(None, quotes.said))
            quoted += filter(None, quotes.quoted)
        if cut == text:
            return Body(text, folded, tuple(dict.fromkeys(filter(None, reasons))), "\n\n".join(quoted))
        text = cut
    return Body(masked.strip(), fold(masked.strip()), ())


@remembered
def _one_pass(text: str) -> tuple[str, list[Header], str, list[str | None]]:
    """Give a text folded, and its mail headers. If it has none, also give it without its edges, and why."""
    folded = fold(text)
    headers = list(find_headers(text, folded))
    reasons: list[str | None] = []
    return folded, headers, text if headers else _cut_edges(text, folded, reasons), reasons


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
