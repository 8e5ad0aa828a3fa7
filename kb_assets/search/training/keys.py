"""Which answer key measures a history: its citations or, with too few, its repeated solutions."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from kb_assets.db.database import Database
from kb_assets.search.training.answer_key import Pair, read_pairs, unserved
from kb_assets.search.training.same_solution import same_solution_pairs

ENOUGH_QUESTIONS = 20


@dataclass(frozen=True)
class Key:
    name: Literal["file", "citations", "same_solution", "none"]
    pairs: list[Pair]
    lines: list[int] = field(default_factory=list)  # Of each pair, in a file.
    skipped_lines: list[int] = field(default_factory=list)  # Search may return none of their tickets.


def key_of_history(database: Database, latest: int, after: datetime | None) -> Key:
    """Give the `latest` questions that were asked `after` the ranker's training."""
    cited = read_pairs(database, latest, after)
    if len(cited) < min(latest, ENOUGH_QUESTIONS):
        repeated = same_solution_pairs(database, latest, after, unserved(database))
        if len(repeated) > len(cited):
            return Key("same_solution", repeated)
    return Key("citations" if cited else "none", cited)
