"""A solved case as an agent reads it, and the values to filter by."""

from dataclasses import dataclass, fields
from datetime import datetime

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.cards import Card, cards_of
from kb_assets.search.shown.citations import Citation, Linked, citations_in, links_of
from kb_assets.search.shown.links import link_to
from kb_assets.ticket import id_for, tidy

_SQL = queries("cases")
_CORRECTIONS = queries("corrections")
_FILTERS = ("client", "nature", "subject", "module", "version")
_MOST_LINKS = 100


@dataclass(frozen=True)
class Message:
    role: str
    created_at: datetime | None
    text: str
    is_solution: bool
    superseded: bool  # It was the solution, until a lead corrected that.


@dataclass(frozen=True)
class _Facts:
    ticket: int
    key: str | None
    title: str
    client: str | None
    opened_at: datetime
    closed_at: datetime
    tier: str
    nature: str | None
    subject: str | None
    module: str | None
    version: str | None
    solution: str | None
    revision: str | None  # A lead's solution is `written` or `chosen`; while `held`, there is none.
    revised_at: datetime | None
    thread_version: str


@dataclass(frozen=True)
class _CaseRow(_Facts):
    thread: str
    # Each message's length, role and time, and whether it is the solution.
    outline: list[tuple[int, str, str | None, *tuple[bool, ...]]]
    source_message: int | None  # The place of the source's solution, in a corrected case.


@dataclass(frozen=True)
class Case(_Facts):
    description: str
    messages: list[Message]
    retired: bool
    url: str | None
    card: Card | None
    solution_version: int
    citations: list[Citation]  # Those in its texts.
    cites: list[Linked]
    cited_by: list[Linked]


def id_named(searcher: Searcher, name: str) -> int:
    """Give the id of the ticket that a person typed, as `101`, `#101` or `sup-12`. It may be no ticket's."""
    key = tidy(name).removeprefix("#").strip()
    number = id_for(key)
    found = searcher.reader.all(int, _SQL["named"], {"id": number, "key": key})
    return found[0] if len(found) == 1 else number


def read_case(searcher: Searcher, ticket: int) -> Case:
    """Another customer's ticket and one that does not exist get the same refusal."""
    asked = {"id": ticket}
    # The version is read first, so that it is never newer than the solution beside it.
    version = searcher.service.one(int, _CORRECTIONS["latest_version"], asked)
    if not (row := searcher.reader.first(_CaseRow, _SQL["case"], asked)):
        raise KbError("not_found", "There is no such ticket in the base.")
    # The thread is the description and then each message, one to a line, so it is cut from its end.
    messages, end = list[Message](), len(row.thread)
    for place, (length, role, moment, *solves) in reversed(list(enumerate(row.outline))):
        text, created_at = row.thread[end - length : end], datetime.fromisoformat(moment) if moment else None
        # A case published under older rules has no such mark, and its solution is a whole message.
        is_solution = solves[0] if solves else text == row.solution
        superseded = place == row.source_message and not is_solution
        messages.append(Message(role, created_at, text, is_solution, superseded))
        end = max(0, end - length - 1)
    citations = citations_in(searcher.reader, {Linked(ticket, row.key): (row.thread, row.solution)})
    links = links_of(searcher.reader, [ticket], _MOST_LINKS)[ticket]
    return Case(
        **{each.name: getattr(row, each.name) for each in fields(_Facts)},
        description=row.thread[:end],
        messages=messages[::-1],
        retired=searcher.service.one(bool, _SQL["is_retired"], asked),
        url=link_to(searcher.settings, ticket, row.key),
        card=cards_of(searcher.reader, [ticket]).get(ticket),
        solution_version=version,
        citations=citations[ticket],
        cites=links.cites,
        cited_by=links.cited_by,
    )


def filter_values(searcher: Searcher) -> dict[str, list[str]]:
    found = dict(searcher.reader.all(tuple[str, list[str]], _SQL["filter_values"]))
    return {name: found.get(name, []) for name in _FILTERS}
