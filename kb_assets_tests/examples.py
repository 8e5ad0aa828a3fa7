"""The manual's examples, which tests run as they are written."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def example(name):
    return (DOCS / "examples" / name).read_text(encoding="utf-8")


def blocks(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.S | re.M)


def block(page, holding):
    """The page's one block of code that holds this text."""
    (found,) = (each for each in blocks(page) if holding in each)
    return found
