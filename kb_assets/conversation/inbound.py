"""A turn as it arrives, and what may be kept of it."""

import hashlib
import hmac
import json
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.extraction import extract, extract_thread
from kb_assets.errors import KbError
from kb_assets.search.question_cleaner import QuestionCleaner

MOST_CHARACTERS = 10_000
CONVERSATION_ID = r"^[A-Za-z0-9][A-Za-z0-9_.:@+=-]{0,127}$"

_Optional = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Inbound(BaseModel):
    """Needs `text` or `choice_id`. Beside a `choice_id`, the text is neither read nor stored."""

    # A tenant in the body would be ignored, which its sender should learn.
    model_config = ConfigDict(extra="forbid", frozen=True)

    idempotency_key: str = Field(min_length=1, max_length=256)
    text: _Optional = Field(default="", max_length=MOST_CHARACTERS)
    choice_id: _Optional = Field(default="", max_length=256)
    message_ref: _Optional = Field(default="", max_length=256)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text.strip() or self.choice_id):
            raise PydanticCustomError("missing", "give text or choice_id")
        return self

    @property
    def key(self) -> bytes:
        """A channel's keys often hold a phone number, so only a hash is stored."""
        return hashlib.sha256(self.idempotency_key.encode()).digest()


class Kept(NamedTuple):
    alone: str  # This is routed, since an earlier message or the erasure list could mask a keyword.
    text: str
    reference: str
    digest: bytes


def kept_of(inbound: Inbound, cleaner: QuestionCleaner, earlier: str) -> Kept:
    """Remove a turn's secrets and anyone on the erasure list. `earlier` is the free text before it, if any."""
    text, reference = extract(inbound.text, cleaner.rules), extract(inbound.message_ref, cleaner.rules)
    if Action.HELD in (text.action, reference.action):
        raise KbError("question_held", "The message could not be cleaned. Shorten or reword it.")
    if not (text.text or inbound.choice_id):
        raise KbError("empty_question", "The message is empty. Write something.")
    alone = text.text
    if earlier:
        # In a chat, "a senha é" and the password are often two messages.
        text = extract_thread([inbound.text], cleaner.rules, earlier=earlier)[0]
    # The digest leaves the secrets out, because a hash of a short password can be guessed.
    content = json.dumps([text.text, inbound.choice_id, inbound.message_ref])
    digest = hmac.digest(inbound.idempotency_key.encode(), content.encode(), "sha256")
    text, reference = cleaner.without_erased([text, reference])
    return Kept(alone, text.text, reference.text, digest)
