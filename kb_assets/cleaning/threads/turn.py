"""A message, or an attached file's text, as routines 4 to 7 get it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Turn:
    """One masked message. `marked_solution` is False for an answer that the source records as refused."""

    order: int
    role: str | None
    internal: bool
    marked_solution: bool | None
    masked: str
    by_requester: bool = False
    held: bool = False
    timestamp: float | None = None
