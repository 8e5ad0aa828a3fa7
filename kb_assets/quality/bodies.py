"""The function behind each step. It stands here because the checks are above the layers."""

from collections.abc import Callable

from kb_assets.layers import bruto, catalogue, index, intake, limpo, masking, pronto, vectors
from kb_assets.layers.steps import Counts, Step
from kb_assets.quality import evaluation, leak_check

# Each takes a `Work`, and some take the options of their asset.
BODIES: dict[Step, Callable[..., Counts]] = {
    Step.INTAKE: intake.read_source,
    Step.PEOPLE: bruto.write_people,
    Step.EXTRACT: bruto.write_tickets,
    Step.MASK: masking.mask_range,
    Step.TEMPLATES: catalogue.count_templates,
    Step.JUDGE: limpo.judge_range,
    Step.AUDIT: leak_check.audit_range,
    Step.PUBLISH: pronto.publish_range,
    Step.MODEL: vectors.fit_model,
    Step.EMBED: vectors.embed_range,
    Step.INDEX: index.build_index,
    Step.EVALUATE: evaluation.check_retrieval,
}
