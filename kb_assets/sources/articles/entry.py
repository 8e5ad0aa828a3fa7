"""An article as a file gives it, before it is cleaned."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    text: str
    place: str | None = None  # A spreadsheet's row, as `7` or `Sheet!7`.
    fault: str | None = None  # A refusal's reason.
