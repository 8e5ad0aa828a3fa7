"""What a case cites and what cites it. They are read at each answer, under the reader's own scope, and never copied."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kb_assets.cleaning.threads.citations import Reference, other_tickets
from kb_assets.db.queries import Connection, queries

_SQL = queries("citations")


@dataclass(frozen=True)
class Linked:
    ticket: int
    key: str | None


@dataclass(frozen=True)
class Citation(Linked):
    text: str  # As it is written, such as "chamado 101".


class Links(NamedTuple):
    cites: list[Linked]
    cited_by: list[Linked]


def citations_in(
    reader: Connection, texts: Mapping[Linked, Iterable[str | None]]
) -> dict[int, list[Citation]]:
    """Find, in each ticket's texts, the references to other cases that the reader sees."""
    written = {origin.ticket: _references(origin, own) for origin, own in texts.items()}
    targets = {target for own in written.values() for target in own.values()}
    ids, keys = ([each for each in targets if isinstance(each, kind)] for kind in (int, str))
    rows = reader.all(tuple[int, str | None], _SQL["cases"], {"ids": ids, "keys": keys}) if targets else []
    cases = {name: (number, key) for number, key in rows for name in (number, key and key.upper())}
    return {
        ticket: [Citation(*cases[target], text) for text, target in own.items() if target in cases]
        for ticket, own in written.items()
    }


def links_of(reader: Connection, tickets: list[int], most: int) -> dict[int, Links]:
    """Give each case's links, newest first and at most `most` in each direction."""
    links = defaultdict[int, Links](lambda: Links([], []))
    asked = {"ids": tickets, "limit": most}
    rows = reader.all(tuple[int, bool, int, str | None], _SQL["linked"], asked) if tickets else []
    for ticket, cites, other, key in rows:
        (links[ticket].cites if cites else links[ticket].cited_by).append(Linked(other, key))
    return links


def _references(origin: Linked, texts: Iterable[str | None]) -> dict[str, int | str]:
    return {
        _as_written(text, reference): target
        for text in filter(None, texts)
        for reference, target in other_tickets(text, origin.ticket, origin.key)
    }


def _as_written(text: str, reference: Reference) -> str:
    """Leave out the joiner that starts a later number of a list, as in "chamados 101 e 102"."""
    written = text[reference.start : reference.end]
    return written if written[0].isalnum() else written.split()[-1]
