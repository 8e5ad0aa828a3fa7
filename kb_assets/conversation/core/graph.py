"""The intake graph as data: fields, steps, options, edges and wording. `validation.py` checks it as a whole."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from kb_assets.cleaning.engine.folding import fold

LOCAL = "local"  # The route that needs no chat model.
PROTOCOL = "{protocol}"
NUMBER = "{number}"
OPTION = "{option}"

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
CommandName = Literal["privacy", "opt_out", "emergency", "continue", "person"]
EdgeAction = Literal["go", "confirm", "helped", "not_helped", "correct"]

# The question mark is not stripped, since "confirmar?" is a question and no confirmation.
_ENDS = " .!/\"'“”"
_SPACES = re.compile(r"\s+")


def token_of(text: str) -> str:
    """Normalise a message's letter case, accents, spacing and surrounding punctuation, to match keywords."""
    return _SPACES.sub(" ", fold(text)).strip(_ENDS)


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Option(Part):
    value: Words
    label: Words
    tokens: tuple[Words, ...] = ()
    wordings: tuple[Words, ...] = ()  # Unlike tokens they need not match exactly, and so are guesses.
    to: Name | None = None  # It takes the place of the step's `next`.


class Field(Part):
    label: Words
    options: tuple[Option, ...] = ()
    from_cases: Literal["module", "nature"] | None = None  # Adds the values of the customer's own cases.
    problem: bool = False  # The text that is searched.
    required: bool = True

    @property
    def is_text(self) -> bool:
        return not (self.options or self.from_cases)


class Edge(Part):
    label: Words | None = None  # Without one it has no button, only tokens.
    tokens: tuple[Words, ...] = ()
    wordings: tuple[Words, ...] = ()
    action: EdgeAction = "go"
    to: Name | None = None
    say: Words | None = None


class Step(Part):
    kind: Literal["ask", "suggest", "confirm", "end"]
    say: Words
    field: Name | None = None
    next: Name | None = None
    edges: tuple[Edge, ...] = ()
    may_set: tuple[Name, ...] = ()  # What free text may change here, besides the step's own field.
    route: Name | None = None


class Command(Part):
    tokens: tuple[Words, ...]
    wordings: tuple[Words, ...] = ()
    say: Words | None = None


class Notices(Part):
    pending: Words
    waiting: Words
    gave_up: Words
    cancelled: Words
    stopped: Words
    not_offered: Words
    look_again: Words
    local: Words
    local_correction: Words
    unread: Words
    declined: Words
    stored: Words
    too_long: Words
    secret: Words
    secret_earlier: Words
    share_spent: Words
    privacy_term: Words
    privacy_model: Words
    cases: Words
    articles: Words
    case_gone: Words
    summary: Words
    proposed: Words
    menu: Words
    unplaced: Words
    append: Words
    back: Words
    ticket_follows: Words
    ticket_opened: Words
    ticket_unknown: Words
    understood: Words
    ask_to_choose: Words
    detail_added: Words
    undo: Words
    undone: Words
    person_guessed: Words
    leave: Words
    leave_yes: Words
    no_problem: Words
    insisting: Words
    follow_up: Words
    go_on: Words
    goodbye: Words
    person: Words
    person_question: Words
    person_summary: Words
    person_confirm: Words
    person_yes: Words
    person_mark: Words
    person_sent: Words
    handed_over: Words
    not_given: Words


class Graph(Part):
    start: Name
    route: Name  # It serves the steps that name none.
    fields: dict[Name, Field]
    steps: dict[Name, Step]
    commands: dict[CommandName, Command]
    notices: Notices

    @cached_property
    def digest(self) -> str:
        """A hash of the fields and steps, without their routes."""
        shape = self.model_dump_json(
            exclude={"route": True, "commands": True, "notices": True, "steps": {"__all__": {"route"}}}
        )
        return hashlib.sha256(shape.encode()).hexdigest()[:12]

    @cached_property
    def problem(self) -> str:
        return next(name for name, field in self.fields.items() if field.problem)

    @cached_property
    def command_tokens(self) -> dict[str, CommandName]:
        """A keyword of `person` gives way to any other meaning that a graph has for it."""
        names = sorted(self.commands, key=lambda name: name != "person")
        return {token_of(token): name for name in names for token in self.commands[name].tokens}

    @property
    def chat_routes(self) -> set[str]:
        return {self.route_of(step) for step in self.steps} - {LOCAL}

    def route_of(self, step: str) -> str:
        """Free text after an end opens the next round, so it belongs to the first step."""
        return self.steps[self.start if self.steps[step].kind == "end" else step].route or self.route

    def step_of(self, field: str) -> Step:
        return next(step for step in self.steps.values() if step.field == field)
