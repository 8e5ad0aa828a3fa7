"""Puts text in the form that the rules compare: lower case and without accents, with every offset unchanged."""

import unicodedata
from functools import cache


@cache
def _fold_character(character: str) -> str:
    lowered = unicodedata.normalize("NFKD", character).lower()
    bare = [part for part in lowered if not unicodedata.combining(part)]
    # A ligature or a lone accent has no folded form of its own length.
    return bare[0] if len(bare) == 1 else character


_LATIN = bytes(
    ord(folded) if ord(folded := _fold_character(chr(code))) < 256 else code for code in range(256)
)


def fold(text: str) -> str:
    """Drop case and accents but keep the length, so that a match in the result has the same offsets in `text`."""
    if text.isascii():
        return text.lower()
    folded = text.encode("latin-1", "replace").translate(_LATIN).decode("latin-1")
    if folded.count("?") == text.count("?"):
        return folded
    # Characters beyond Latin-1 became question marks; they are few, so each is folded alone.
    pieces = folded.split("?")
    offset = -1
    for index in range(len(pieces) - 1):
        offset += len(pieces[index]) + 1
        pieces[index] += _fold_character(text[offset])
    return "".join(pieces)


# For `bytes.translate`: it turns all but letters and digits into spaces.
ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
