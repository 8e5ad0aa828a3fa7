"""The function behind each step. It stands here because the checks are above the layers."""

from collections.abc import Callable
from functools import partial

from kb_assets.layers import (
    bruto,
    cards,
    embedders,
    index,
    intake,
    limpo,
    masking,
    open_tickets,
    people,
    pronto,
    suggestions,
    templates,
    vectors,
)
from kb_assets.layers.steps import Counts, Step
from kb_assets.quality import canaries, leak_check, ranker_fit, retrieval_check

# Each takes a `Work`, and some take the options of their asset.
BODIES: dict[Step, Callable[..., Counts]] = {
    Step.INTAKE: intake.read_source,
    Step.PEOPLE: people.write_people,
    Step.EXTRACT: bruto.write_tickets,
    Step.MASK: masking.mask_range,
    Step.TEMPLATES: templates.count_templates,
    Step.CLEAN: limpo.clean_range,
    Step.AUDIT: leak_check.audit_range,
    Step.PUBLISH: pronto.publish_range,
    Step.MODEL: embedders.make_models,
    Step.EMBED: vectors.embed_range,
    Step.INDEX: partial(index.build_index, fit_ranker=ranker_fit.fit_ranker),
    Step.EVALUATE: retrieval_check.check_retrieval,
    Step.OPEN: partial(open_tickets.publish_open, pass_canaries=canaries.pass_canaries),
    Step.SUGGEST: suggestions.suggest_for_open,
    Step.CARDS: cards.write_cards,
}
