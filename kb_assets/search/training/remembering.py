"""A query that runs each statement once, for measurements that ask one question in several ways."""

from dataclasses import dataclass, field, fields
from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.db.queries import Row
from kb_assets.search.query import Query


@dataclass
class _Remembering(Query):
    # Copies share it, so a copy may hide other tickets but must keep the question and its embeddings.
    results: dict[str, list[Any]] = field(default_factory=dict)

    def rows(self, row: type[Row], statement: str, **parameters: object) -> list[Row]:
        values = {name: each.obj if isinstance(each, Jsonb) else each for name, each in parameters.items()}
        if (asked := repr((statement, values))) not in self.results:
            self.results[asked] = super().rows(row, statement, **parameters)
        return list(self.results[asked])


def remembering(query: Query) -> Query:
    return _Remembering(**{each.name: getattr(query, each.name) for each in fields(Query)})
