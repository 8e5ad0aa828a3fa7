"""What the gate is told about a text: which ticket it comes from, and why it leaves."""

from enum import StrEnum
from typing import NamedTuple


class Passage(NamedTuple):
    """A cleaned text, markers and all, and the ticket that it comes from."""

    text: str
    ticket: int | None = None


class Purpose(StrEnum):
    INDEX = "index"
    QUESTION = "question"
    EVALUATION = "evaluation"
    CHECK = "check"
    WEBHOOK = "webhook"
    NOTE = "note"
    ASSISTANT = "assistant"
    CONVERSATION = "conversation"
    NEW_CASE = "new_case"
    WHATSAPP = "whatsapp"
    INVESTIGATION = "investigation"
    CARD = "card"
    DRAFT = "draft"
    JUDGE = "judge"
    AUDIT = "audit"
