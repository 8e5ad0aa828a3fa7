"""A short walk. The one of 10,000 turns is among the integration tests."""

from kb_assets_tests.conversation.machine import walk


def test_no_model_call_on_a_click_no_case_unconfirmed_or_twice_and_nothing_across_tenants(own):
    assert walk(own, turns=300, seed=1)["turns"] == 300
