"""Questions that have no answer in a history, made without labels: off-topic ones, and its own complaints
asked without the tickets that are like them."""

import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.search.query import Query
from kb_assets.search.question import Question
from kb_assets.search.ranker import NEIGHBOURHOOD
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.training.answer_key import Pair, unserved
from kb_assets.settings import Language

_SQL = queries("evaluation")
_OFF_TOPIC = tomllib.loads(Path(__file__).with_name("off_topic.toml").read_text(encoding="utf-8"))
_COMPLAINT_CHARACTERS = 2000
_MOST_HIDDEN = 0.1  # Of a small history.


def off_topic(language: Language) -> list[Pair]:
    return [
        Pair(None, datetime.now(UTC), Question(text=text), None, frozenset()) for text in _OFF_TOPIC[language]
    ]


def complaints(database: Database, count: int) -> list[Pair]:
    """Give some served tickets' complaints, always the same ones of the same history."""
    limits = {"count": count, "characters": _COMPLAINT_CHARACTERS}
    with database.connect(Role.READER) as reader:
        rows = reader.all(tuple[int, datetime, str, str], _SQL["complaints"], limits)
    left_out = unserved(database)
    return [
        Pair(ticket, opened_at, Question(title=title, text=text), None, frozenset())
        for ticket, opened_at, title, text in rows
        if ticket not in left_out
    ]


def without_neighbourhood(pair: Pair, query: Query) -> Query:
    """Hide the complaint's own ticket and those most like it, among which its answers would be."""
    assert pair.ticket is not None
    hidden = min(NEIGHBOURHOOD, int(_MOST_HIDDEN * query.reader.one(int, _SQL["served"])))
    nearest = RANKINGS[DEFAULT_RANKING](replace(query, hidden=frozenset({pair.ticket})), hidden)
    return replace(query, hidden=frozenset({pair.ticket, *(ticket for ticket, _ in nearest)}))
