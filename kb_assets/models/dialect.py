"""Which fields a chat server and model take. It is guessed from the host, then mended by what they reject.

An address does not tell which server or model is behind it.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

from kb_assets.outbound.providers import provider_of
from kb_assets.outbound.rejections import About
from kb_assets.outbound.routes import Route

_OLD_CAP, _NEW_CAP = "max_tokens", "max_completion_tokens"
_ANSWER_DIRECTLY = ("gpt-3", "gpt-4")


@dataclass(frozen=True)
class Dialect:
    cap_name: str
    takes_temperature: bool
    reasons: bool
    takes_store: bool = True

    @classmethod
    def guess(cls, route: Route) -> Self:
        """OpenAI's reasoning models refuse the old cap and a temperature. Ollama ignores the new cap."""
        if provider_of(route.url):
            return cls(_NEW_CAP, False, reasons=not route.model.startswith(_ANSWER_DIRECTLY))
        return cls(_OLD_CAP, True, reasons=False)

    def fields(self, cap: int) -> dict[str, Any]:
        fields: dict[str, Any] = {self.cap_name: cap}
        if self.takes_store:
            fields["store"] = False
        if self.takes_temperature and not self.reasons:  # At zero, a model that reasons tends to loop.
            fields["temperature"] = 0
        return fields

    def alternatives(self, about: set[About]) -> list[Self]:
        """Give one change for each field objected to. The cap is only renamed, and `store` is the last to go."""
        other_name = _OLD_CAP if self.cap_name == _NEW_CAP else _NEW_CAP
        changes = {
            About.TEMPERATURE: replace(self, takes_temperature=False),
            About.CAP_NAME: replace(self, cap_name=other_name),
            About.STORE: replace(self, takes_store=False),
        }
        return [dialect for field, dialect in changes.items() if field in about]
