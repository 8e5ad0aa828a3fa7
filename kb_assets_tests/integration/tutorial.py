"""The commands of docs/tutorial.md, and what the page says that they print."""

import re

from kb_assets_tests.examples import blocks

(INSTALL,) = blocks("tutorial.md", "sh")
_PORT = "8000"


def session(port):
    """Give each command that follows the install, with the output that is shown under it."""
    text = "".join(blocks("tutorial.md", "console")).replace(_PORT, str(port))
    return [each.split("\n", 1) for each in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def shows(shown, printed):
    """Whether this is the output shown. `...` stands for any lines, or for the rest of one; spacing is free."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else re.escape(line).replace(re.escape("..."), ".*") + r"\n"
        for line in _lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in _lines(printed))))


def _lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
