"""Routines 4 to 6 in their order, on one masked text."""

from collections.abc import Container

from kb_assets.cleaning.engine.verdict import FAILED, Action, Cleaned
from kb_assets.cleaning.threads.body import Body, body_of
from kb_assets.cleaning.threads.courtesy import is_only_courtesy
from kb_assets.cleaning.threads.notices import is_automatic
from kb_assets.cleaning.threads.templates import fingerprint_of
from kb_assets.settings import Language

_POLITE = frozenset({"greeting", "closing", "signature"})
_AUTOMATIC = Cleaned("", Action.DISCARDED, ("automatic",))
_TEMPLATE = Cleaned("", Action.DISCARDED, ("template",))
_COURTESY = Cleaned("", Action.DISCARDED, ("courtesy",))


def trim(masked: str, language: Language, templates: Container[int] = (), role: str | None = None) -> Cleaned:
    """Cut the noise from a message, or discard the message if noise is all it holds."""
    return judge(body_of(masked), language, templates, role)


def trim_description(masked: str, language: Language) -> Cleaned:
    """Trim a description or a question. Its quoted mail stays, since that is the complaint and not a repetition."""
    try:
        return _unless_empty(body_of(masked, keep_quoted=True), language)
    except Exception:
        return FAILED


def judge(body: Body, language: Language, templates: Container[int], role: str | None) -> Cleaned:
    if role == "system" or is_automatic(body.folded):
        return _AUTOMATIC
    cleaned = _unless_empty(body, language)
    if cleaned.text and templates and fingerprint_of(body) in templates:
        return _TEMPLATE
    return cleaned


def _unless_empty(body: Body, language: Language) -> Cleaned:
    if not body.text and _POLITE.isdisjoint(body.reasons):
        return Cleaned("", Action.DISCARDED, (*body.reasons, "empty"))
    if not body.text or is_only_courtesy(body.folded, language):
        return _COURTESY
    return Cleaned(body.text, Action.KEPT, body.reasons)
