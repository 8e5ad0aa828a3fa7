"""The seeded state-machine test: no model call on a click, no case unconfirmed or twice, nothing across customers."""

import os

import pytest

from kb_assets_tests.conversation.machine import walk
from kb_assets_tests.conversation.whatsapp.walk import walk as walk_on_whatsapp
from kb_assets_tests.support import HISTORY

pytestmark = pytest.mark.integration
TURNS = int(os.environ.get("WALK_TURNS", "750"))  # For each channel. 10,000 take 5 to 8 minutes.


def test_a_walk_of_duplicates_reordering_stale_clicks_crashes_and_outages(base):
    base.load(HISTORY)
    tally = walk(base, turns=TURNS, seed=2)
    print(dict(sorted(tally.items())))
    assert tally["turns"] == TURNS
    assert min(tally[name] for name in ("cases", "crashes", "stale clicks", "resumed")) > TURNS / 150


def test_the_same_walk_through_whatsapp(base):
    base.load(HISTORY)
    tally = walk_on_whatsapp(base, turns=TURNS, seed=2)
    print(dict(sorted(tally.items())))
    assert tally["turns"] >= TURNS  # The last batch may go past it.
    assert min(tally[name] for name in ("cases", "crashes", "stale clicks", "resumed")) > TURNS / 150
