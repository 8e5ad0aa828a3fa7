"""What the loop needs: a scope of skills to look with, and a planner to choose among them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from kb_assets.investigation.core.trail import Criterion, Hypothesis, Investigation, Observation, Probe


class Skill(NamedTuple):
    """One way to look. It either explores, drawing hypotheses, or tests the one that it is given."""

    run: Callable[..., Observation]
    about: str
    tests: Criterion | None = None
    odds: float = 1.0  # A rough chance that the test settles its criterion.


class Scope(Protocol):
    """Every action that an investigation can take. None of them writes."""

    @property
    def skills(self) -> Mapping[str, Skill]: ...

    @property
    def triage(self) -> Mapping[str, Callable[[], Observation]]:
        """Run in order before the loop, until one of them answers the question."""
        ...


class Precedent(NamedTuple):
    """A cause that a person approved, on an earlier occasion."""

    investigation: int
    cause: Hypothesis


class Choice(NamedTuple):
    probe: Probe
    tokens: int = 0
    dollars: float = 0
    failure: str | None = None


class Planner(Protocol):
    name: str

    def choose(
        self, investigation: Investigation, skills: Mapping[str, Skill], probes: Sequence[Probe], tokens: int
    ) -> Choice:
        """Choose one of `probes`, spending no more than `tokens`."""
        ...


class OutOfTokens(Exception):
    """A planner cannot choose within what is left."""


class OutOfTime(Exception):
    """A read was cut short by the time budget."""
