"""How an operator names an embedder: `pretrained`, `history`, `local:NAME` or `api:NAME`, then any options."""

from dataclasses import dataclass
from typing import Self

from kb_assets.errors import KbError

PRETRAINED, HISTORY, LOCAL, API = "pretrained", "history", "local", "api"
WHOLE, SUMMARY = "inteiro", "sumario"
DEFAULT_FORM = "trecho1000"
# The characters of a solved ticket's summary, and its complaint's share. Longer ones cost more and rank no better.
SUMMARY_SOLVED, SUMMARY_COMPLAINT = 450, 300
MAX_DIMENSIONS = 4000  # The most that pgvector indexes.
_CHUNK_SIZES = range(300, 8001)


def chunk_characters(form: str) -> int:
    return {WHOLE: _CHUNK_SIZES[-1], SUMMARY: 1000}.get(form) or int(form.removeprefix("trecho"))


@dataclass(frozen=True)
class Spec:
    kind: str
    model: str = ""
    dimensions: int | None = None
    form: str = DEFAULT_FORM

    @classmethod
    def parse(cls, text: str) -> Self:
        if text.strip() == PRETRAINED:
            return cls(PRETRAINED, form=SUMMARY)
        head, *rest = (part.strip() for part in text.split(","))
        kind, _, model = head.partition(":")
        options = {
            name.strip(): value.strip() for name, _, value in (option.partition("=") for option in rest)
        }
        dimensions, chunk = options.pop("dimensions", None), options.pop("chunk", "1000")
        if kind not in (HISTORY, LOCAL, API) or bool(model) == (kind == HISTORY) or options:
            raise _refused(
                "write pretrained, or else history, local:NAME or api:NAME with any of ,dimensions=N and ,chunk=N"
            )
        if dimensions is not None and (kind != API or not _within(dimensions, range(1, MAX_DIMENSIONS + 1))):
            raise _refused(f"only an API model takes dimensions, from 1 to {MAX_DIMENSIONS}")
        if chunk != "whole" and not _within(chunk, _CHUNK_SIZES):
            raise _refused(f"chunk is whole, or from {_CHUNK_SIZES[0]} to {_CHUNK_SIZES[-1]} characters")
        form = WHOLE if chunk == "whole" else f"trecho{int(chunk)}"
        return cls(kind, model, int(dimensions) if dimensions else None, form)

    def __str__(self) -> str:
        parts = [f"{self.kind}:{self.model}" if self.model else self.kind]
        if self.dimensions:
            parts.append(f"dimensions={self.dimensions}")
        if self.form not in (DEFAULT_FORM, SUMMARY):
            parts.append(f"chunk={'whole' if self.form == WHOLE else chunk_characters(self.form)}")
        return ",".join(parts)


def _within(number: str, allowed: range) -> bool:
    return number.isdecimal() and len(number) < 10 and int(number) in allowed


def _refused(remedy: str) -> KbError:
    return KbError("bad_embedder", f"That names no embedder: {remedy}.")
