"""Shows a person what cleaning did to one text."""

import re
from difflib import SequenceMatcher

from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cli.output import plain, say, show_indented

_COMPARED_WORDS = 2000  # Comparing takes quadratic time.


def show_change(raw: str, cleaned: Cleaned) -> None:
    """Show both texts, with what went in red and what replaced it in green; then the changes and their reasons."""
    before, after = plain(raw), plain(cleaned.text)
    old, new = (list(re.finditer(r"\S+", text.plain)) for text in (before, after))
    changes = []
    if len(old) <= _COMPARED_WORDS:
        matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
        for kind, i, j, k, m in matcher.get_opcodes():
            if kind == "equal":
                continue
            gone, put = _extent(old[i:j]), _extent(new[k:m])
            before.stylize("red", *gone)
            after.stylize("bold green", *put)
            # A marker replaces words of one line; the lines after it were trimmed.
            first, _, rest = before.plain[slice(*gone)].partition("\n")
            changes += [(first, after.plain[slice(*put)]), (rest, "")] if m > k else [(f"{first} {rest}", "")]
    for heading, text in (("Before", before), ("After", after)):
        say(heading, "bold")
        show_indented(text or plain(f"({cleaned.action})"))
    if changes:
        say("Changes", "bold")
    for went, came in (change for change in changes if any(change)):
        say(f"  {' '.join(went.split())} -> {' '.join(came.split()) or '(removed)'}")
    if cleaned.recognisers:
        say(f"Found by: {', '.join(cleaned.recognisers)}.")
    say(f"Action: {cleaned.action}. Reasons: {', '.join(cleaned.reasons) or 'none'}.", "bold")


def _extent(words: list[re.Match[str]]) -> tuple[int, int]:
    return (words[0].start(), words[-1].end()) if words else (0, 0)
