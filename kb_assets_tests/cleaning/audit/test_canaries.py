"""The canaries die in the real cleaner, and the audit would see one that lived."""

import pytest

from kb_assets.cleaning.audit.canaries import CANARIES, Canary
from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.extraction import extract
from kb_assets.settings import Language

pytestmark = pytest.mark.parametrize("canary", CANARIES, ids=lambda canary: canary.kind)
both_languages = pytest.mark.parametrize("language", ["portuguese", "english"])


@both_languages
def test_a_canary_is_masked_without_a_directory_or_a_model(canary: Canary, language: Language) -> None:
    [cleaned] = Cleaner(language, [], OperatorRules(), None).clean([canary.text])
    assert cleaned.text, "a discarded canary proves nothing"
    assert canary.planted not in cleaned.text
    assert Auditor(language, []).scan(cleaned.text) == []


def test_only_a_secret_is_gone_after_extraction(canary: Canary) -> None:
    survives = canary.planted in extract(canary.text, OperatorRules()).text
    assert survives == (canary.routine == "personal_data")


@both_languages
def test_the_audit_sees_an_uncleaned_canary(canary: Canary, language: Language) -> None:
    [finding] = Auditor(language, []).scan(canary.text)
    assert (finding.routine, canary.text[finding.start : finding.end]) == (canary.routine, canary.planted)
