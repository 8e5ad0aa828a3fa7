"""Takes a stale fix out of search, alone or with its twins, and puts it back."""

from dataclasses import dataclass

from kb_assets.cleaning.threads.citations import without_citations
from kb_assets.db import activity, revocations
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.suggestions import folded_with
from kb_assets.serving.keys import Caller

_SQL = queries("cases")
_ASKED_CHARACTERS = 2000


@dataclass(frozen=True)
class Twin:
    ticket: int
    key: str | None
    title: str
    client: str | None
    solution: str | None


def twins_of(staff: Searcher, ticket: int, seen: list[int]) -> list[Twin]:
    """Give the cases that would take this one's place or, if it is retired, those that were retired with it.

    Folding depends on the question, so a caller adds the twins that it has `seen` in an answer.
    """
    asked = {"id": ticket, "characters": _ASKED_CHARACTERS}
    if not (problem := staff.reader.first(tuple[str, str], _SQL["problem"], asked)):
        raise _no_such_case()
    retired = set(staff.service.all(int, _SQL["all_retired"]))
    if ticket in retired:
        ids = staff.service.all(int, _SQL["retired_together"], {"id": ticket})
    else:
        # A case that a question names is never folded.
        title, text = map(without_citations, problem)
        with staff.query(Question(title=title, text=text), ticket=ticket) as query:
            ids = list({*seen, *folded_with(query, ticket)} - retired - {ticket})
    return staff.reader.all(Twin, _SQL["twins"], {"ids": ids})


def retire(staff: Searcher, caller: Caller, tickets: list[int]) -> None:
    """Retire all of them, or none."""
    if len(staff.reader.all(int, _SQL["titles"], {"ids": tickets})) < len(set(tickets)):
        raise _no_such_case()
    _change(staff, caller, "retire", tickets)
    revocations.note_from_the_server(staff.settings, retired=tickets)


def reinstate(staff: Searcher, caller: Caller, tickets: list[int]) -> None:
    _change(staff, caller, "reinstate", tickets)


def _change(staff: Searcher, caller: Caller, verb: str, tickets: list[int]) -> None:
    with staff.service.transaction():
        if changed := staff.service.all(int, _SQL[verb], {"ids": tickets, "by": caller.name}):
            activity.record(staff.service, caller, f"case.{verb}", changed)


def _no_such_case() -> KbError:
    return KbError("not_found", "There is no such ticket in the base.")
