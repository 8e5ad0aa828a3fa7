"""The one list of steps. Assets, jobs, the planner's order, `kb status` and lineage all derive from it."""

from kb_assets.pipeline.bruto import extracted, intake, people
from kb_assets.pipeline.limpo import cleaned, masking, templates
from kb_assets.pipeline.pronto import (
    articles,
    cards,
    corrections,
    open_tickets,
    problems,
    published,
    suggestions,
)
from kb_assets.pipeline.step import Step
from kb_assets.pipeline.vetor import embedders, index, vectors


def _by_name(*steps: Step) -> dict[str, Step]:
    listed: dict[str, Step] = {}
    for step in steps:
        if step.name in listed or not listed.keys() >= set(step.inputs):
            raise ValueError(f"List {step.name} once, and after its inputs: {', '.join(step.inputs)}.")
        listed[step.name] = step
    return listed


# The planner runs the first step that is due, so the order is also one of urgency.
STEPS = _by_name(
    intake.STEP,
    people.STEP,
    corrections.STEP,
    open_tickets.STEP,
    articles.STEP,
    extracted.STEP,
    masking.STEP,
    templates.STEP,
    cleaned.STEP,
    published.STEP,
    embedders.STEP,
    vectors.STEP,
    index.STEP,
    suggestions.STEP,
    problems.STEP,
    cards.STEP,
)


def step_of(name: str) -> Step:
    """The step of that name, or the one whose check is recorded under it."""
    return {part: step for step in STEPS.values() for part in step.parts}[name]


def waits_for(stage: str) -> str | None:
    """The step or check that takes a ticket on from `stage`."""
    parts = (each for step in STEPS.values() for each in step.parts.items())
    return next((name for name, part in parts if part.stages and part.stages[0] == stage), None)
