"""What the characters of a value say: whether it stands in for a secret, or is a key or encoded."""

import re

from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.identifiers.context import is_not_technical

_PLACEHOLDER = re.compile(
    r"""[*xX•●.#_?\s-]*+ | <.*> | \[\D*\] | \{.* | [$#%]\{.* | \$[A-Z_]++ | \$(?:env:|[.(]).* | %\w++%? | [:@][a-z_]++
      | (?:MY|YOUR|SEU|SUA)_[A-Z_]++ | (?i: (?:your|sua)[_ -]?(?:password|senha|token).* )""",
    re.VERBOSE,
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value) or MARKER.match(value))


def is_key(page: Page, start: int, end: int) -> bool:
    """Whether letters and digits take turns in a value, as they do not in a name, a version or a path."""
    value = page.text[start:end]
    if len(value) < 8 or re.search(r"://|^/|[a-z]{3}/[a-zA-Z]{4}[a-z]*/|\.[a-z]{2,4}(?:/|$)", value):
        return False
    turns = len(re.findall(r"\d[a-zA-Z]|[a-zA-Z]\d", value))
    return (turns >= 2 or bool(re.search(r"[a-z][_-]?\d{4}", value))) and is_not_technical(page, start, end)


def is_random(page: Page, start: int, end: int) -> bool:
    """Whether a token is a random key. A hash or a UUID has one case only, and a class name has syllables."""
    token = page.text[start:end]
    if len(re.findall(r"\d+", token)) < 2 or re.search(r"[a-z]{7}|[A-Fa-f\d]{12}|^(?:--|_*Z\d)", token):
        return False
    syllables = len("".join(re.findall(r"[A-Z]?[a-z]*[aeiou][a-z]{2,}", token)))
    if syllables > len(token) * 0.45 or "://" in page.before(start, 200).rpartition(" ")[2]:
        return False
    changes = len(re.findall(r"\d+|[a-z]+|[A-Z]+", token))
    return len(re.findall("[a-z][A-Z]|[A-Z][a-z]", token)) > 1 and changes >= len(token) * 0.5


def is_encoded(run: str) -> bool:
    """Whether a run is base64. A long path or a row of digits has the same characters, but less mixed."""
    changes = len(re.findall(r"[A-Z]\d|\d[a-z]|[a-z][A-Z]|[a-f]\d", run))
    return changes > len(run) // 7 and run.count("/") < len(run) // 14
