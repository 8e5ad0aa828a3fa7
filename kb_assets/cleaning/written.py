"""Text that a lead writes, such as a corrected solution or an article. It is masked, but nothing is trimmed."""

from collections.abc import Sequence

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.extraction import extract_thread
from kb_assets.cleaning.fields import mask_fields
from kb_assets.cleaning.suppression import Suppression


def clean_written(
    texts: Sequence[str], cleaner: Cleaner, rules: OperatorRules, erased: Suppression
) -> list[Cleaned]:
    """Clean the parts of one piece together. Audit the result before anyone is shown it."""
    extracted = erased.apply(extract_thread(texts, rules))
    return mask_fields(cleaner, [("descricao", each) for each in extracted])
