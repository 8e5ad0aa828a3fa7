"""Where a masked value was seen, and the entry of the rules file that would keep it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Holder(NamedTuple):
    """A ticket in which a value was masked."""

    ticket: int
    customer: str | None
    agents: frozenset[int]  # `bruto` knows who wrote in a ticket, but not who wrote each message.


@dataclass(frozen=True)
class Proposal:
    kind: str
    words: list[str]
    tickets: int
    customers: int
    agents: int

    @property
    def toml(self) -> str:
        counts = f"{self.tickets:,} tickets, {self.customers:,} customers, {self.agents:,} agents"
        # JSON escapes a printable text as TOML does. As words, no value can act as a pattern.
        return f"[[keep]]  # {self.kind}: {counts}\nwords = {json.dumps(self.words, ensure_ascii=False)}\n"


@dataclass
class Value:
    """One value, with the tickets that hold each of its spellings."""

    kind: str
    spellings: defaultdict[str, set[Holder]] = field(default_factory=lambda: defaultdict(set))

    def add(self, spelling: str, holders: Iterable[Holder]) -> None:
        self.spellings[" ".join(spelling.split())].update(holders)

    @property
    def holders(self) -> set[Holder]:
        return set().union(*self.spellings.values())

    @property
    def customers(self) -> int:
        return len({each.customer for each in self.holders if each.customer})

    def proposal(self) -> Proposal:
        words = sorted(self.spellings, key=lambda spelling: (-len(self.spellings[spelling]), spelling))
        agents = {agent for each in self.holders for agent in each.agents}
        return Proposal(self.kind, words, len(self.holders), self.customers, len(agents))
