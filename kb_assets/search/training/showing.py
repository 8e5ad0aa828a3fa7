"""Measures what an agent is shown, which a good ranking alone does not settle: search also folds and refuses."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple, get_args

from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.search.decision import BandName
from kb_assets.search.query import Query
from kb_assets.search.ranker import SHOWN
from kb_assets.search.rankings import DEFAULT_RANKING
from kb_assets.search.shown.suggestions import answer
from kb_assets.search.training import no_answer
from kb_assets.search.training.answer_key import Pair, ask_all
from kb_assets.search.training.metrics import share_of
from kb_assets.search.training.remembering import remembering
from kb_assets.settings import Settings

COLUMNS = ("", "share", "questions", "95% interval")
SHARES = {
    "right_shown": "With an answer: a right ticket is shown",
    "right_first": "  it is in the first suggestion",
    "nothing_shown": "  nothing is shown",
    "refused_own": "No answer, your own: refused",
    "refused_off_topic": "No answer, off topic: refused*",
    "refused_without_neighbours": "No answer, alike tickets hidden: refused*",
    "complaints_with_a_suggestion": "Past complaints that get a suggestion",
}


class Outcome(NamedTuple):
    has_answer: bool
    cases: list[bool]  # For each suggestion, whether it or one of its duplicates is a right ticket.
    confidence: str

    @property
    def is_right(self) -> bool:
        return any(self.cases) if self.has_answer else not self.cases


def outcome(pair: Pair, query: Query, settings: Settings) -> Outcome:
    given = answer(query, SHOWN, DEFAULT_RANKING, settings)
    cases = [not pair.answers.isdisjoint([each.ticket, *each.duplicates]) for each in given.suggestions]
    return Outcome(bool(pair.answers), cases, given.confidence)


def with_a_key(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    answered = [each.cases for each in outcomes if each.has_answer]
    marks = {
        "right_shown": [any(cases) for cases in answered],
        "right_first": [any(cases[:1]) for cases in answered],
        "nothing_shown": [not cases for cases in answered],
        "refused_own": [each.is_right for each in outcomes if not each.has_answer],
    }
    bands = {
        band: [each.is_right for each in outcomes if each.cases and each.confidence == band]
        for band in reversed(get_args(BandName))
    }
    return {
        **{name: share_of(each, "questions") for name, each in marks.items()},
        "mean_cases": round(fmean(map(len, answered)), 2) if answered else None,
        "right_by_confidence": {band: share_of(each, "questions") for band, each in bands.items()},
    }


def without_a_key(database: Database, complaints: Sequence[Pair]) -> dict[str, Any]:
    def is_refused(pair: Pair, query: Query) -> bool:
        return not outcome(pair, query, database.settings).cases

    def both_ways(pair: Pair, query: Query) -> tuple[bool, bool]:
        assert pair.ticket is not None
        query = remembering(query)
        among_others = replace(query, hidden=frozenset({pair.ticket}))
        return is_refused(pair, among_others), is_refused(pair, no_answer.without_neighbourhood(pair, query))

    with database.connect(Role.INSPECTOR) as inspector:
        off_topic = no_answer.off_topic(loaded_base(database, inspector).idioma)
    refused = ask_all(database, complaints, both_ways)
    marks = {
        "refused_off_topic": ask_all(database, off_topic, is_refused),
        "refused_without_neighbours": [alone for _, alone in refused],
        "complaints_with_a_suggestion": [not among_others for among_others, _ in refused],
    }
    return {name: share_of(each, "questions") for name, each in marks.items()}


def rows(figures: dict[str, Any]) -> list[tuple[str, ...]]:
    """Lay a report's measured figures out under `COLUMNS`."""
    bands = {f"Right, at {band} confidence": each for band, each in figures["right_by_confidence"].items()}
    table: list[tuple[str, ...]] = []
    for label, each in ({label: figures[name] for name, label in SHARES.items()} | bands).items():
        if isinstance(each, dict):
            interval = "{:.0%} to {:.0%}".format(*each["interval"])
            table.append((label, f"{each['share']:.0%}", f"{each['questions']} of {each['of']}", interval))
            if label == SHARES["nothing_shown"]:
                table.append(("  cases shown, on average", f"{figures['mean_cases']:.1f}", "", ""))
    return table
