"""A question, its filters and its limits."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, field_validator
from pydantic_core import PydanticCustomError

from kb_assets.errors import KbError
from kb_assets.ticket import Label, OptionalMoment, Record, keyword, tidy

MAX_QUESTION_CHARACTERS = 50_000
MAX_RESULTS = 200

# Each filter's key in `pronto.condicao`.
_FILTERS = {
    "client": "cliente",
    "before": "antes",
    "since": "desde",
    "tier": "nivel",
    "nature": "natureza",
    "subject": "assunto",
    "module": "modulo",
    "version": "versao",
}


class Question(Record):
    text: str = ""
    title: str = ""
    client: Label = None
    before: OptionalMoment = None
    since: OptionalMoment = None
    tier: Annotated[Literal["high", "medium", "low"] | None, BeforeValidator(keyword)] = None
    nature: Label = None
    subject: Label = None
    module: Label = None
    version: Label = None

    @field_validator("client", mode="before")
    @classmethod
    def _not_blank(cls, client: object) -> object:
        # An unset variable must not turn one customer's search into everyone's.
        if isinstance(client, str) and not tidy(client):
            raise PydanticCustomError("string_too_short", "the customer is blank")
        return client

    def within(self, outer: "Question") -> "Question":
        """Put this question under `outer`'s filters too. It can add filters, but not replace one."""
        own = self.model_dump(exclude_none=True)
        for name in _FILTERS.keys() & own.keys():
            if getattr(outer, name) not in (None, own[name]):
                raise KbError("conflicting_filter", f"The line's {name} differs from --{name}. Give it once.")
        return outer.model_copy(update=own)

    @property
    def filters(self) -> dict[str, str]:
        return {
            key: str(value) for name, key in _FILTERS.items() if (value := getattr(self, name)) is not None
        }

    def check(self) -> None:
        if len(self.title) + len(self.text) > MAX_QUESTION_CHARACTERS:
            raise KbError(
                "question_too_long",
                f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.",
            )
        if not (self.title + self.text).strip():
            raise KbError("empty_question", "The question is empty. Describe the problem.")


class CustomerQuestion(Question):
    """A question that was cleaned with only the names that its customer may know of."""

    # Its title and text as staff's would be cleaned. Only these may be stored or sent.
    guarded: tuple[str, str]
