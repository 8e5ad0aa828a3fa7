"""The names of the steps, and of the stages that a ticket passes."""

from enum import StrEnum
from typing import Any, NamedTuple

Counts = dict[str, Any]  # Numbers, or tables of numbers; never text.


class Step(StrEnum):
    """Each is named as its asset."""

    INTAKE = "bruto/entrada"
    PEOPLE = "bruto/pessoa"
    EXTRACT = "bruto/chamado"
    MASK = "limpo/texto"
    TEMPLATES = "limpo/padrao"
    CLEAN = "limpo/chamado"
    AUDIT = "limpo/auditoria"
    PUBLISH = "pronto/fio"
    MODEL = "vetor/modelo"
    EMBED = "vetor/trecho"
    INDEX = "vetor/indice"
    EVALUATE = "vetor/avaliacao"
    OPEN = "pronto/aberto"
    SUGGEST = "pronto/sugestao"
    CARDS = "pronto/cartao"

    @property
    def by_range(self) -> bool:
        return self in (Step.EXTRACT, Step.MASK, Step.CLEAN, Step.AUDIT, Step.PUBLISH, Step.EMBED)

    @property
    def by_rules(self) -> bool:
        return self not in (Step.INTAKE, Step.PEOPLE, Step.EXTRACT)


class Stage(StrEnum):
    """In order, as in the type `controle.etapa`."""

    READ = "lido"
    EXTRACTED = "extraido"
    MASKED = "mascarado"
    CLEANED = "limpo"
    AUDITED = "auditado"
    PUBLISHED = "publicado"
    EMBEDDED = "vetorizado"


class Task(NamedTuple):
    step: Step
    id_range: str | None = None
    rules: int | None = None
