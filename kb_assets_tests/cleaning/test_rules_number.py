"""A base is cleaned again only when a number rises, so no output may change while its number stands still."""

import json
from dataclasses import replace

import pytest

from kb_assets_tests.cleaning import digests
from kb_assets_tests.cleaning.digests import NORMALISATION_RECORD, RULES_RECORD, Record
from kb_assets_tests.cleaning.recognisers import Switches


@pytest.mark.parametrize("record", [RULES_RECORD, NORMALISATION_RECORD], ids=lambda record: record.name)
def test_no_output_changes_while_its_number_stands_still(record):
    assert not (advice := record.check()), advice


@pytest.mark.integration
def test_disabling_any_one_recogniser_changes_a_recorded_digest(monkeypatch):
    _, recorded = RULES_RECORD.read()
    switches = Switches(monkeypatch)

    def trips(key):
        return digests.digest(digests.output_of(digests.cases()[key])) != recorded[key]

    try:
        # One pass with nothing disabled shows which few cases are worth trying for each recogniser.
        for switches.case in sorted(digests.cases().keys() & recorded.keys()):
            switches.disable("")  # This empties the caches, which would hide what a case needs.
            assert not trips(switches.case), "An output has changed already; see the test of the number."
        unnoticed = []
        for name in switches.names:
            switches.disable(name)
            if not any(map(trips, switches.cases_of[name])):
                unnoticed.append(name)
    finally:
        switches.disable("")
    assert len(set(switches.names)) == len(switches.names) > 400
    assert not unnoticed, f"Add a case that needs each of these, then run `{digests.COMMAND}`:\n" + "\n".join(
        unnoticed
    )


@pytest.fixture
def record(tmp_path):
    """A record of one case, made under the number 2."""
    (tmp_path / "number.json").write_text(json.dumps({"number": 2, "digests": {"known": "a"}}))
    return Record("NUMBER", 2, lambda: {"known": "a"}, tmp_path)


def test_a_new_case_passes_and_can_be_recorded(record):
    grown = replace(record, compute=lambda: {"known": "a", "new": "b"})
    assert grown.check() is None
    grown.update()
    assert record.read() == (2, {"known": "a", "new": "b"})


def test_a_changed_output_fails_and_is_recorded_only_under_a_higher_number(record):
    changed = replace(record, compute=lambda: {"known": "b"})
    assert "Raise NUMBER" in changed.check()
    for number, advice in ((2, "Raise NUMBER"), (1, "may only rise")):
        with pytest.raises(SystemExit, match=advice):
            replace(changed, number=number).update()
    assert record.read() == (2, {"known": "a"})
    raised = replace(changed, number=3)
    assert digests.COMMAND in raised.check()
    raised.update()
    assert raised.check() is None
