import pytest

from kb_assets.serving.lead.trend import Volume, trend_of


@pytest.mark.parametrize(
    ("problem", "desk", "direction"),
    [
        ((12, 8), (200, 800), "rising"),
        ((4, 0), (200, 800), "rising"),
        ((3, 0), (200, 800), None),
        ((4, 6), (200, 800), None),
        ((10, 40), (200, 800), "steady"),
        ((1, 4), (200, 800), None),
        ((40, 40), (800, 800), "steady"),  # It grew as the desk did.
        ((2200, 8000), (20_000, 80_000), "steady"),  # Sure, but slight.
        ((1, 40), (200, 800), "falling"),
        ((0, 8), (200, 800), None),
        ((0, 0), (200, 800), None),
        ((30, 0), (200, 0), None),  # A young history has nothing to compare with.
    ],
)
def test_a_trend_is_told_against_the_desks_volume_and_only_when_the_counts_support_it(
    problem, desk, direction
):
    assert trend_of(Volume(*problem), Volume(*desk)).direction == direction
