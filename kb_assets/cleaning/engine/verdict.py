"""What the routines say about one text."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

# These are all the markers that a routine may write. They are taken out of the search text.
MARKER_NAMES = (
    "SEGREDO CIFRADO CLIENTE ATENDENTE PESSOA CPF CNPJ PROCESSO PIS CNS RG CNH DOCUMENTO CARTAO CONTA PIX "
    "PLACA EMAIL TELEFONE IP LOGIN ENDERECO CEP NASCIMENTO REMOVIDO"
)
MARKER = re.compile(rf"\[(?:{MARKER_NAMES.replace(' ', '|')})\]")
_GAPS = re.compile(r"[ \t]{2,}")


def without_markers(text: str) -> str:
    """Remove the markers. Most tickets have some, so in a search they would only bring unrelated ones together."""
    return _GAPS.sub(" ", MARKER.sub(" ", text)).strip()


class Action(StrEnum):
    KEPT = "kept"
    DISCARDED = "discarded"  # It is noise, which says nothing about the problem.
    HELD = "held"  # It could not be cleaned, so none of it passes.


@dataclass(frozen=True, slots=True)
class Cleaned:
    """A text after some routines. `text` is empty unless it is kept; `reasons` are codes, in order."""

    text: str
    action: Action = Action.KEPT
    reasons: tuple[str, ...] = ()
    recognisers: tuple[str, ...] = field(default=(), compare=False)  # These fired; they are not stored.

    def then(self, later: "Cleaned") -> "Cleaned":
        """Join this result with a later routine's. A held or discarded text stays so, with its first reasons."""
        if self.action is not Action.KEPT:
            return self
        reasons = tuple(dict.fromkeys(self.reasons + later.reasons))
        return Cleaned(later.text, later.action, reasons, self.recognisers + later.recognisers)


# An exception's message may quote the text, so only the fact of the failure is kept.
FAILED = Cleaned("", Action.HELD, ("routine_failed",))
