"""What an investigation records. Only a `Hypothesis` may hold a ticket's word; the rest is ids, counts and codes."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

Facts = dict[str, Any]
# In a topic's facts, the subject as it was typed. It is stored as it is, and erasure reads it.
TYPED = "typed"


class Criterion(StrEnum):
    TEMPORAL = "temporal_correlation"
    INDEPENDENT = "independent_observations"
    PRECEDENT = "precedent"
    UNCONTRADICTED = "nothing_contradicting"


class Stop(StrEnum):
    CONFIDENCE = "confidence_reached"
    PLAYBOOK = "playbook"
    NOTHING_TO_EXPLAIN = "nothing_to_explain"
    NO_HISTORY = "not_enough_history"
    NO_GAIN = "no_gain"
    EXHAUSTED = "no_probe_left"
    ITERATIONS = "iteration_budget"
    TIME = "time_budget"
    TOKENS = "token_budget"
    INTERRUPTED = "interrupted"  # What a stored trail says until it has stopped.

    @property
    def can_resume(self) -> bool:
        return self in (Stop.ITERATIONS, Stop.TIME, Stop.TOKENS, Stop.INTERRUPTED, Stop.NO_GAIN)


class Hypothesis(BaseModel):
    factors: dict[str, str]  # What the cause is, all together: {"module": "folha", "version": "10.2"}.
    terms: list[str] = []  # Unusual words that go with it.
    tickets: list[int] = []
    share: float = 1.0  # How much of the symptom it would explain.
    facts: Facts = {}
    must_survive: list[str] = []  # It is uncontradicted only once these skills have tried to refute it.

    @property
    def is_one_reporters(self) -> bool:
        return bool(self.facts.get("one_reporter"))


class Evidence(BaseModel):
    hypothesis: str
    kind: Literal[
        "correlation", "support", "precedent", "survived", "undecidable", "contradiction", "superseded"
    ]
    sources: list[str] = []  # What a support rests on. Two that share a source are one observation.


class Observation(BaseModel):
    code: str  # The key of its wording in words.toml.
    facts: Facts = {}
    evidence: list[Evidence] = []
    tickets: list[int] = []
    narrows: bool = False  # It ruled out a whole kind of cause for a symptom that is surely there.
    leads: dict[str, float] = {}  # For each exploring skill, the chance that it finds the cause.
    stop: Stop | None = None  # Only triage sets it.


class Probe(NamedTuple):
    skill: str
    hypothesis: str | None = None


class Step(BaseModel):
    probe: Probe
    planner: str  # Who chose it: "triage", or a planner's name.
    observation: Observation
    at: datetime
    seconds: float = 0
    tokens: int = 0
    dollars: float = 0
    planner_failure: str | None = None  # The reason code, when the default planner had to stand in.


class Subject(BaseModel):
    kind: Literal["spike", "ticket", "check", "slow"]
    until: datetime | None = None  # The end of the week examined.
    ticket: int | None = None
    check: str | None = None
    run: int | None = None  # The row of `controle.execucao` at which the symptom began.


class Standard(BaseModel):
    """Kept with the trail, so that a change of settings does not rewrite what was concluded."""

    weights: dict[Criterion, float]
    threshold: float


class Investigation(BaseModel):
    subject: Subject
    standard: Standard
    topic: Hypothesis | None = None  # The "this" of "why did tickets about this jump?".
    hypotheses: dict[str, Hypothesis] = {}
    steps: list[Step] = []
    stop: Stop = Stop.INTERRUPTED

    def draw(self, hypothesis: Hypothesis) -> str:
        """Add a hypothesis and give its name. A cause that another probe finds again keeps the name that it has."""
        for name, known in self.hypotheses.items():
            if known.factors == hypothesis.factors:
                return name
        name = f"H{len(self.hypotheses) + 1}"
        self.hypotheses[name] = hypothesis
        return name
