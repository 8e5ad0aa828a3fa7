"""What a conversation remembers between turns, and what goes into and comes out of one."""

import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict

from kb_assets.conversation.core.graph import EdgeAction

# A number stands for a solved case, and {"article": ID} for an article. Their text is read when the reply is
# shown, and never copied.
Paragraphs = list[str | int | dict[str, str]]
# The values of `module` and `nature` in the customer's own cases, commonest first.
Known = dict[str, list[str]]
Outcome = Literal["case", "helped", "not_helped", "opt_out", "emergency", "person"]


class Route(StrEnum):
    DETERMINISTIC = "deterministic"
    MODEL = "model"
    REJECTED = "rejected"


class Status(StrEnum):
    DONE = "done"
    PENDING = "model_pending"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Offer(BaseModel):
    """A way out of the present prompt."""

    model_config = ConfigDict(frozen=True)

    id: str = ""
    label: str | None = None  # Without one it is not shown, and only its tokens reach it.
    tokens: tuple[str, ...] = ()
    action: EdgeAction | Literal["set", "edit", "append", "back", "undo", "opt_out", "person", "hand_over"]
    to: str | None = None
    say: str | None = None
    field: str | None = None
    value: str | None = None
    case: int | None = None


class State(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: str  # Random, so that no id of one conversation is an id of another.
    graph: str
    step: str
    prompts: int = 0
    offers: tuple[Offer, ...] = ()
    unseen: bool = False  # The prompt was made while the customer was away.
    stopped: bool = False
    draft: dict[str, str] = {}
    proposed: tuple[str, ...] = ()  # The fields that a route filled, and the customer has not chosen.
    menu: bool = False
    beneath: tuple[Offer, ...] = ()  # The step's own options, which a menu hides and a text may still mean.
    editing: str | None = None
    aside: str = ""  # Free text that no route placed in a field.
    cases: tuple[int, ...] = ()
    articles: tuple[str, ...] = ()
    confidence: str = ""
    asked_for_detail: bool = False
    is_insisting: bool = False  # Asked for the problem twice, and now offered other ways on.
    detour: Literal["leave", "person"] | None = None  # A question that stands in place of the step's.
    heard: str = ""  # What a guess or a detour took, which goes to the form if the customer turns back.
    early: str = ""  # Detail that came before the description, which will start with it.
    before: "State | None" = None  # What the last guess changed, for as long as it can be undone.

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def bound(self, purpose: str) -> bytes:
        """Derive bytes that belong to this prompt of this conversation alone."""
        return hashlib.sha256(f"{self.seed} {self.prompts} {purpose}".encode()).digest()

    def id_of(self, purpose: str) -> UUID:
        """The id comes from the prompt, so one confirmation cannot make two cases."""
        return UUID(bytes=self.bound(purpose)[:16], version=4)


class NewCase(NamedTuple):
    id: UUID
    fields: dict[str, str]
    proposed: tuple[str, ...]
    as_ticket: bool  # It is opened in the helpdesk, in place of going to the webhook.
    wants_person: bool = False


class Verdict(NamedTuple):
    id: UUID
    shown: tuple[int, ...]
    helped: dict[int, bool]
    confidence: str


@dataclass(frozen=True)
class Move:
    """What a turn says, the state that it leaves, and its effects, to be stored together."""

    state: State
    reply: Paragraphs
    options: list[dict[str, str]] = field(default_factory=list)
    outcome: Outcome | None = None
    case: NewCase | None = None
    verdict: Verdict | None = None
    withdrawn: UUID | None = None  # The verdict of a guess that was undone.

    def after(self, news: list[str]) -> Self:
        return replace(self, reply=[*news, *self.reply])

    def unseen(self) -> Self:
        return replace(self, state=self.state.but(unseen=True))


def protocol_of(case: UUID) -> str:
    return f"{case.hex[:4]}-{case.hex[4:8]}-{case.hex[8:12]}".upper()
