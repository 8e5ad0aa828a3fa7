"""Routine 6, what mail programs and lawyers append: "sent from", "do not reply", disclaimers."""

import re

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.lang.phrases import anywhere, in_any_language

_FOOTER = CuedPattern(
    rf"""
    [\n.!?](?:(?<=\n)|\ )[-*_\ ]{{0,6}}
    (?: (?P<short>(?-x:{in_any_language("FOOTERS")}))(?:[.!*_\ ]{{0,6}}(?=\n|\Z)|[.!](?=\ ))
      | (?-x:{in_any_language("DISCLAIMERS")}) )
    """,
    re.VERBOSE,
)
_LEGAL_TERM = anywhere("LEGAL_TERMS")
# This runs to the end of the sentence or the paragraph, since a single line break is only wrapping.
_SENTENCE = re.compile(r"(?:[^.\n]|\.(?=\S)|\n(?=[a-z])){1,600}\.?\s?")
_TAIL = 4000


def cut_footers(text: str, folded: str) -> str:
    # With a line break in front, every footer follows a mark, which is much quicker to scan for.
    text, folded = "\n" + text, "\n" + folded
    kept, start, at = [], 0, max(0, len(text) - _TAIL)
    while footer := _FOOTER.search(folded, at):
        if footer["short"]:
            end = footer.end() if _ends_there(text, folded, footer.end()) else None
        else:  # A disclaimer is always appended, so it cannot open the message.
            end = _end_of_disclaimer(folded, footer.end(), footer.start()) if footer.start() else None
        # After a colon, the writer is showing the footer because it is the subject.
        if end and not folded[max(0, footer.start() - 3) : footer.start() + 1].rstrip().endswith(":"):
            kept.append(text[start : footer.start() + 1].rstrip("\n"))
            start = end
        at = (end or footer.end()) - 1
    return "".join([*kept, text[start:]]).strip()


def _ends_there(text: str, folded: str, at: int) -> bool:
    """Whether a footer's phrase ends at `at`, and the writer's own sentence does not go on after it."""
    if text.startswith(" ", at):
        return bool(_FOOTER.match(folded, at - 1))
    return not text[at + 1 : at + 2].islower()


def _end_of_disclaimer(folded: str, at: int, start: int) -> int | None:
    """Find a disclaimer's end. It lasts while each sentence has a legal term, and needs two different terms."""
    terms: set[str] = set()
    end = start
    while sentence := _SENTENCE.match(folded, at):
        found = _LEGAL_TERM.findall(folded, end, sentence.end())
        if not found:
            break
        terms.update(found)
        at = sentence.end()
        end = sentence.start() + len(sentence[0].rstrip())
    return end if len(terms) >= 2 else None
