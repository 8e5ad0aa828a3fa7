"""The recogniser that docs/extending.md adds."""

from kb_assets.cleaning.engine.spans import Scanner
from kb_assets.cleaning.identifiers import documents, finder
from kb_assets_tests.cleaning.masking import expected, fired, masked, written
from kb_assets_tests.examples import block


def test_the_manuals_recogniser_masks_its_case_and_keeps_a_near_miss(monkeypatch):
    added = eval(block("extending.md", "after("), vars(documents))
    name, case = eval(block("extending.md", "«"))
    # A reader may have added the example itself.
    others = [each for each in finder._SCANNER.recognisers if each.name != name]
    monkeypatch.setattr(finder, "_SCANNER", Scanner(others))
    assert masked(written(case)) == written(case)

    monkeypatch.setattr(finder, "_SCANNER", Scanner([*others, added]))
    assert (masked(written(case)), fired(written(case))) == (expected(case), (name,))
    near_miss = "a inscrição municipal dá erro 500"
    assert masked(near_miss) == near_miss
