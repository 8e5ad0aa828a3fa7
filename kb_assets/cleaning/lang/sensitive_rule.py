"""The form in which each language states its rules."""

from typing import NamedTuple

# This matches a marker that stands for a person. Markers keep their capitals in folded text.
SOMEBODY = r"\[(?:PESSOA|CLIENTE|ATENDENTE|CPF|CNS|PIS|RG)\]"
# This shares no character with a word, so that a failed match backtracks in only one way.
_BETWEEN = r"""[ ,:=|'"“”()-]{1,4}"""


def gap(words: int) -> str:
    """Build a pattern for the space between two words of one clause, with up to so many others in it."""
    return rf"{_BETWEEN}(?:[\w\[][\w\]/]{{0,24}}+{_BETWEEN}){{0,{words}}}"


class Rule(NamedTuple):
    """Cue words, and what must stand around one for it to tell something about a person.

    Cues are folded and split on white space: `_` is a space, `9` any digit, `@` either `o` or `a`, a leading
    `*` the start of a longer word, and a final `s` is always allowed. The rest are verbose patterns over
    folded text. A cue counts if any one of `before`, `after` and `near` matches, or if the rule has none of
    them, unless `not_before` or `not_after` does.
    """

    category: str
    cues: str
    before: str = ""  # It must end where the cue starts.
    after: str = ""  # It must start where the cue ends.
    near: str = ""  # It matches whole words, a few words away on either side.
    not_before: str = ""
    not_after: str = ""
    misspelt: bool = False  # Long cues also count with a typo.
