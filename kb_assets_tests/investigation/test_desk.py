"""When the investigator takes a suggestion for the answer."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.tickets.reports import Match, Report
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.support import OFF_TOPIC

SAME = "A remessa CNAB volta com carteira inválida e o boleto fica pendente"
OTHER = "O gerente da agência recusou a remessa de ontem por causa da carteira"


def similar(searcher, text):
    return BaseDesk(searcher).similar(Report(900, datetime.now(UTC), text=text))


@pytest.mark.parametrize(
    ("text", "confidence", "hit_rate", "is_confident"),
    [
        (OTHER, "high", 0.9, True),
        (SAME, "medium", 0.6, False),
        (OTHER, "high", None, False),
        (SAME, "high", None, True),
    ],
)
def test_only_a_measured_band_or_the_same_words_will_do(
    loaded, monkeypatch, text, confidence, hit_rate, is_confident
):
    answer = replace(loaded.suggest(SAME), confidence=confidence, hit_rate=hit_rate)
    with open_searcher(loaded.database) as searcher:
        monkeypatch.setattr(searcher, "answer", lambda *_, **__: answer)
        assert similar(searcher, text).is_confident == is_confident


def test_a_weaker_case_is_no_match(loaded):
    assert loaded.suggest(OFF_TOPIC).weaker
    with open_searcher(loaded.database) as searcher:
        assert similar(searcher, OFF_TOPIC) == Match([], False)
