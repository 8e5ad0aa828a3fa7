"""A text on its way through the routines, which is held if one of them cannot clean it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

from kb_assets.cleaning.engine.spans import Page, Span, replace
from kb_assets.cleaning.engine.verdict import FAILED, Action, Cleaned
from kb_assets.cleaning.engine.views import find_in, views

MAX_CHARACTERS = 12_000_000
# A marker changes what its neighbours look like, so a text is read again until nothing more is found.
MOST_PASSES = 8
_TOO_LONG = Cleaned("", Action.HELD, ("too_long",))
UNSETTLED = Cleaned("", Action.HELD, ("unsettled",))

_REASONS = {
    "SEGREDO": "secret",
    "CIFRADO": "encrypted_block",
    "CLIENTE": "client_name",
    "ATENDENTE": "agent_name",
    "PESSOA": "person_name",
    "PROCESSO": "lawsuit_number",
    "DOCUMENTO": "document",
    "CARTAO": "card",
    "CONTA": "bank_account",
    "PLACA": "plate",
    "TELEFONE": "phone",
    "ENDERECO": "address",
    "NASCIMENTO": "birth_date",
    "REMOVIDO": "operator_rule",
}


@dataclass(eq=False)
class Draft:
    text: str
    reasons: list[str] = field(default_factory=list)
    recognisers: list[str] = field(default_factory=list)
    held: Cleaned | None = None
    changed: bool = True
    secrets: set[str] = field(default_factory=set)

    def attempt(self, step: Callable[[Self], None]) -> None:
        if len(self.text) > MAX_CHARACTERS:
            self.held = _TOO_LONG
        if self.held:
            return
        try:
            step(self)
        except Exception:
            self.held = FAILED

    def cut(self, spans: Iterable[Span]) -> None:
        if not (spans := list(spans)):
            return
        before = self.text
        self.text, cut = replace(before, spans)
        self.secrets.update(before[span.start : span.end] for span in cut if span.marker == "SEGREDO")
        self.reasons += dict.fromkeys(_REASONS.get(span.marker, span.marker.lower()) for span in cut)
        self.recognisers += dict.fromkeys(span.by for span in cut)
        self.changed |= bool(cut)

    def cut_all(self, find: Callable[[Page], Iterable[Span]]) -> None:
        read: set[str] = set()
        for _ in range(MOST_PASSES):
            self.changed = False
            self.cut(
                find_in((part for view in views(self.text, split=False) for part in view.unread(read)), find)
            )
            if not self.changed:
                return
        self.held = UNSETTLED

    def verdict(self) -> Cleaned:
        reasons, recognisers = tuple(dict.fromkeys(self.reasons)), tuple(dict.fromkeys(self.recognisers))
        return self.held or Cleaned(self.text, Action.KEPT, reasons, recognisers)
