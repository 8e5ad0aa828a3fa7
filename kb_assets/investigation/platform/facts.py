"""What the platform's skills may know. None of it is ticket text."""

from datetime import datetime
from typing import Any, NamedTuple, Protocol

# The names under which these steps and checks record their runs. A test holds them to `pipeline.steps`.
INTAKE_STEP, PEOPLE_STEP = "bruto/entrada", "bruto/pessoa"
AUDIT_STEP, RETRIEVAL_STEP = "limpo/auditoria", "vetor/avaliacao"


class Run(NamedTuple):
    id: int
    step: str
    id_range: str | None
    rules: int | None
    at: datetime
    ended: bool
    failure: str | None
    counts: dict[str, Any]


class Held(NamedTuple):
    ticket: int
    detector: str
    earlier: bool | None


class Table(NamedTuple):
    name: str
    live: int
    dead: int
    never_analysed: bool
    changed: int


class Indexes(NamedTuple):
    has_hnsw: bool
    index_bytes: int
    buffer_bytes: int
    work_bytes: int
    index_scans: bool


class Plan(NamedTuple):
    vectors: int
    uses_index: bool
    ms: float
    cached: int
    read: int


class Records(Protocol):
    @property
    def runs(self) -> list[Run]:
        """Oldest first."""
        ...

    def barred_ranges(self) -> list[str]: ...
    def held(self, id_range: str | None, since: datetime | None) -> list[Held]: ...
    def quarantine(self) -> dict[str, int]: ...
    def hours_overdue(self) -> dict[str, float]: ...
    def is_loading(self) -> bool: ...
    def tables(self) -> list[Table]: ...
    def indexes(self) -> Indexes: ...
    def plan(self) -> Plan | None: ...
