"""Reads the demo's Portuguese content from the TOML files beside this module.

A text may hold `{slots}`, which `facts.py` and `conversation.py` fill.
"""

import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict, Field

from kb_assets.cleaning.engine.folding import fold

_FOLDER = files("kb_assets.sources.demo")


class _Content(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Problem(_Content):
    """One fault with one cause. Any telling must fit the follow-up and every solution."""

    module: str
    subject: str
    nature: str = "erro"
    months: tuple[int, ...] = tuple(range(1, 13))  # When it can happen.
    titles: tuple[str, ...]
    mails: tuple[str, ...]  # The complaint, written with care.
    chats: tuple[str, ...]  # The complaint, written in a hurry.
    pasted: str | None = None  # What the screen or the log shows.
    summary: str  # The complaint as an agent rewrites it.
    wrong: str  # A plausible first answer that does not help.
    ask: str  # The question that finds the cause,
    reply: str  # and the customer's answer.
    note: str  # What agents tell each other.
    solutions: tuple[str, ...]
    worked: str  # The customer's confirmation.


class Member(_Content):
    """An agent or a customer's employee, and the modules that they deal with."""

    name: str
    feminine: bool
    modules: tuple[str, ...]
    job: str = ""

    @property
    def first_name(self) -> str:
        return self.name.split()[0]

    @property
    def login(self) -> str:
        return fold(f"{self.first_name}.{self.name.split()[-1]}")


class Customer(_Content):
    key: str
    name: str
    area_code: int
    products: tuple[str, ...]
    staff: tuple[Member, ...]

    @property
    def domain(self) -> str:
        return f"{self.key.replace('-', '')}.example"


class Showcase(_Content):
    """The one ticket that is written out, so that the demo can show its message before and after."""

    problem: str  # Its first title.
    requester: str
    agent: str
    description: str
    ask: str
    message: str


class Desk(_Content):
    domain: str
    agents: tuple[Member, ...]
    customers: tuple[Customer, ...] = Field(alias="customer")
    questions: tuple[str, ...]
    showcase: Showcase
    parts: dict[str, tuple[str, ...]]
    lines: dict[str, tuple[str, ...]]  # For each occasion, the ways to say it.


@cache
def desk() -> Desk:
    return Desk.model_validate(tomllib.loads((_FOLDER / "desk.toml").read_text(encoding="utf-8")))


@cache
def incident() -> Problem:
    """The fault of the history's last week, which no earlier ticket has."""
    return Problem(**tomllib.loads((_FOLDER / "incident.toml").read_text(encoding="utf-8")))


@cache
def problems() -> tuple[Problem, ...]:
    paths = sorted((_FOLDER / "problems").iterdir(), key=lambda path: path.name)
    modules = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    return tuple(Problem(module=each["module"], **problem) for each in modules for problem in each["problem"])
