"""A question, its filters and its limits."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from kb_assets.errors import KbError
from kb_assets.ticket import Label, OptionalMoment, Record, keyword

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
