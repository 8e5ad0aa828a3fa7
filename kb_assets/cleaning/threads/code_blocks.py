"""Hides a message's pasted code, in which nothing is a mail header or a ticket number."""

import re

# A fence that is never closed runs to the end, so no opening is searched from twice.
_CODE = re.compile(
    r"""
      ```.*?(?:```|\Z)
    | \{(?P<macro>code|noformat)(?::[^}\n]{0,200})?\}.*?(?:\{(?P=macro)\}|\Z)
    | <pre>.*?(?:</pre>|\Z)
    | `[^`\n]{1,200}`
    | \{\{[^{}\n]{1,200}\}\}
    """,
    re.VERBOSE | re.DOTALL,
)


def blank_code(text: str) -> str:
    """Overwrite the code in a text with a filler of the same length, so that offsets carry over."""
    if "`" not in text and "{" not in text and "<pre>" not in text:
        return text
    return _CODE.sub(lambda code: "¤" * len(code[0]), text)
