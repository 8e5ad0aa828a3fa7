"""A solved case as an agent reads it, the values to filter by, and the retirement of a stale fix."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from kb_assets.db import revocations
from kb_assets.db.queries import one, queries
from kb_assets.errors import KbError
from kb_assets.search.cards import Card, cards_of
from kb_assets.search.links import link_to
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import Caller

_SQL = queries("cases")
_FILTERS = ("client", "nature", "subject", "module", "version")


@dataclass(frozen=True)
class Message:
    role: str
    created_at: datetime | None
    text: str
    is_solution: bool


@dataclass(frozen=True)
class Case:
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
    description: str
    messages: list[Message]
    retired: bool
    url: str | None
    card: Card | None


def read_case(searcher: Searcher, ticket: int) -> Case:
    """Another customer's ticket and one that does not exist get the same refusal."""
    if not (row := one(searcher.reader, _SQL["case"], {"id": ticket})):
        raise KbError("not_found", "There is no such ticket in the base.")
    facts = row._asdict()
    thread, messages = facts.pop("conversa"), list[Message]()
    end = len(thread)
    for length, role, moment in reversed(facts.pop("falas")):
        text = thread[end - length : end]
        messages.append(Message(role, moment and datetime.fromisoformat(moment), text, text == row.solution))
        end = max(0, end - length - 1)
    return Case(
        **facts,
        description=thread[:end],
        messages=messages[::-1],
        retired=bool(one(searcher.kit.service, _SQL["is_retired"], {"id": ticket})),
        url=link_to(searcher.kit.settings, ticket, row.key),
        card=cards_of(searcher.reader, [ticket]).get(ticket),
    )


def filter_values(searcher: Searcher) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {name: [] for name in _FILTERS}
    for row in searcher.reader.execute(_SQL["filter_values"]):
        values[row.name].append(row.value)
    return values


def retire(searcher: Searcher, caller: Caller, ticket: int) -> None:
    read_case(searcher, ticket)
    searcher.kit.service.execute(_SQL["retire"], {"id": ticket, "by": caller.name})
    with suppress(OSError):  # The server's account may have no right to write in the home.
        revocations.note(searcher.kit.settings, retired=[ticket])


def reinstate(searcher: Searcher, ticket: int) -> None:
    searcher.kit.service.execute(_SQL["reinstate"], {"id": ticket})
