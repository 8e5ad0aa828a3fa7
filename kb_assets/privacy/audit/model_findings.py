"""What code keeps of a model auditor's claims: those that the text bears out, each as a shape."""

from kb_assets.cleaning.audit.shapes import shape
from kb_assets.cleaning.engine.verdict import MARKER, without_markers
from kb_assets.privacy.audit.sample import Sampled

_SECRET = "[SEGREDO]"
_ROLES = {"[CLIENTE]", "[ATENDENTE]", "[PESSOA]"}
_SHORTEST_QUOTE = 3


def shape_if_true(text: Sampled, error: str, quote: str) -> str | None:
    """Give the quote's shape, or None unless it stands where an error of that kind would leave it."""
    quote, masked, cleaned = (" ".join(each.split()) for each in (quote, text.masked, text.cleaned))
    markers, words = MARKER.findall(quote), without_markers(quote)
    routine, kind = error.split(".")
    if len(quote) < _SHORTEST_QUOTE:
        return None
    if kind == "leak":
        is_true = quote in cleaned and any(map(str.isalnum, words)) and words in without_markers(cleaned)
        return shape(words) if is_true else None
    if kind == "false_positive":
        is_true = any((marker == _SECRET) == (routine == "secrets") for marker in markers)
    elif kind == "loss":
        # Normalisation came before both texts, so its damage can only be seen in what is left.
        is_true = routine == "normalisation" or quote not in cleaned
    else:
        is_true = bool(text.role or _ROLES.intersection(markers))
    if not is_true or (quote not in masked and quote not in cleaned):
        return None
    return " ".join([f"words({len(words.split())})", *sorted(set(markers))])
