"""A turn as it arrives, and what may be kept of it."""

import hashlib
import hmac
import json
from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from kb_assets.cleaning.engine.verdict import MARKER, Action
from kb_assets.cleaning.extraction import extract, extract_turn
from kb_assets.cleaning.secrets.dialogue import without_lone_words
from kb_assets.errors import KbError
from kb_assets.search.question_cleaner import QuestionCleaner

MOST_CHARACTERS = 10_000
CONVERSATION_ID = r"^[A-Za-z0-9][A-Za-z0-9_.:@+=-]{0,127}$"
SCRUBBED = b""  # It stands for the digest of a turn whose text was, or may be, a secret.

_Optional = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Inbound(BaseModel):
    """Needs `text` or `choice_id`. Beside a `choice_id`, the text is neither read nor stored."""

    # A tenant in the body would be ignored, which its sender should learn.
    model_config = ConfigDict(extra="forbid", frozen=True)

    idempotency_key: str = Field(min_length=1, max_length=256)
    text: _Optional = Field(default="", max_length=MOST_CHARACTERS)
    choice_id: _Optional = Field(default="", max_length=256)
    message_ref: _Optional = Field(
        default="",
        max_length=256,
        description="Your own reference. The confirming turn's goes out with the new case.",
    )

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
    secrets: frozenset[str]  # Earlier turns may hold these. They are never stored.


def kept_of(inbound: Inbound, cleaner: QuestionCleaner, earlier: Sequence[str]) -> Kept:
    """Remove a turn's secrets and anyone on the erasure list. `earlier` are the texts before it, oldest first."""
    alone, reference = extract(inbound.text, cleaner.rules), extract(inbound.message_ref, cleaner.rules)
    text, secrets = extract_turn(inbound.text, cleaner.rules, earlier)
    if Action.HELD in (alone.action, text.action, reference.action):
        raise KbError("question_held", "The message could not be cleaned. Shorten or reword it.")
    if not (alone.text or inbound.choice_id):
        raise KbError("empty_question", "The message is empty. Write something.")
    # The digest leaves the secrets out, because a hash of a short password can be guessed.
    digest = _digest(inbound, text.text)
    text, reference = cleaner.without_erased([text, reference])
    return Kept(alone.text, text.text, reference.text, digest, frozenset() if inbound.choice_id else secrets)


def is_replay(inbound: Inbound, kept: Kept, digest: bytes | None, stored: str) -> bool:
    """Whether a turn has the content of the one that was stored with this digest and text, but for its secrets.

    What counts as a secret depends on the turns around it, which may have been scrubbed or have expired since.
    """
    if digest in (kept.digest, _digest(inbound, kept.alone)):
        return True
    is_masked = digest == SCRUBBED or ("[SEGREDO]" in stored and digest == _digest(inbound, stored))
    return is_masked and _fits(kept.alone, stored)


def digest_if_refused(kept: Kept) -> bytes:
    """A refused text is not stored, so no later message could show that its digest is a password's."""
    return kept.digest if without_lone_words(kept.text) == kept.text else SCRUBBED


def _digest(inbound: Inbound, text: str) -> bytes:
    content = json.dumps([text, inbound.choice_id, inbound.message_ref])
    return hmac.digest(inbound.idempotency_key.encode(), content.encode(), "sha256")


def _fits(text: str, masked: str) -> bool:
    """Whether a text has, in order, all that stands between the markers of a masked one."""
    offset = 0
    for piece in MARKER.split(masked):
        if (offset := text.find(piece, offset)) < 0:
            return False
        offset += len(piece)
    return True
