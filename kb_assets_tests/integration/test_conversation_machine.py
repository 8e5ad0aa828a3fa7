"""The seeded state-machine test at full length."""

import pytest

from kb_assets_tests.conversation.machine import walk
from kb_assets_tests.support import HISTORY

pytestmark = pytest.mark.integration


def test_ten_thousand_turns_of_duplicates_reordering_stale_clicks_crashes_and_outages(base):
    base.load(HISTORY)
    tally = walk(base, turns=10_000, seed=2)
    print(dict(sorted(tally.items())))
    assert tally["turns"] == 10_000
    assert min(tally[name] for name in ("cases", "crashes", "stale clicks", "resumed")) > 100
