"""Text that a lead writes, such as a corrected solution or an article. It is masked, but nothing is trimmed."""

from collections.abc import Sequence

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.extraction import extract_again, extract_thread
from kb_assets.cleaning.fields import mask_fields
from kb_assets.cleaning.suppression import Suppression


def clean_written(
    texts: Sequence[str], cleaner: Cleaner, rules: OperatorRules, erased: Suppression
) -> list[Cleaned]:
    """Clean the parts of one piece together. Audit the result before anyone is shown it."""
    return _masked(extract_thread(texts, rules), cleaner, erased)


def clean_written_again(
    texts: Sequence[str], cleaner: Cleaner, rules: OperatorRules, erased: Suppression
) -> list[Cleaned]:
    """Clean a stored piece under today's rules. It is normalised already, and decoding it twice would change it."""
    return _masked([extract_again(each, rules) for each in texts], cleaner, erased)


def _masked(extracted: list[Cleaned], cleaner: Cleaner, erased: Suppression) -> list[Cleaned]:
    return mask_fields(cleaner, [("descricao", each) for each in erased.apply(extracted)])
