"""One cleaned question against one snapshot of `pronto`. Each list of candidates is fetched once."""

from dataclasses import dataclass, field
from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.db.queries import Connection, queries

Scored = list[tuple[int, float]]

_SQL = queries("search")


@dataclass
class Query:
    reader: Connection
    words: str
    filters: dict[str, str]
    model: str | None
    vector: str | None  # In pgvector's text form; None when the model knows no word of the question.
    _fetched: dict[tuple[str, int], Scored] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "words": self.words,
            "filters": Jsonb(self.filters),
            "model": self.model,
            "vector": self.vector,
        }

    def by_ts_rank(self, depth: int) -> Scored:
        return self._candidates("by_ts_rank", depth)

    def by_vectors(self, depth: int, exact: bool = False) -> Scored:
        return self._candidates("by_exact_vectors" if exact else "by_vectors", depth) if self.vector else []

    def _candidates(self, statement: str, depth: int) -> Scored:
        if (statement, depth) not in self._fetched:
            rows = self.reader.execute(_SQL[statement], {**self.parameters, "depth": depth})
            self._fetched[statement, depth] = [(row.chamado, row.nota) for row in rows]
        return self._fetched[statement, depth]
