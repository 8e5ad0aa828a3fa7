"""A server cleans for months, and must not gather the passwords that it has removed."""

import functools
import gc

import pytest

from kb_assets.cleaning.extraction import extract_turn
from kb_assets.cleaning.ocr import extract_misread
from kb_assets_tests.cleaning.digests import CLEANER, RULES

WAYS = {
    "message": lambda raw: CLEANER.clean([raw])[0],
    "chat": lambda raw: extract_turn(raw, RULES, ["Qual é a senha?"])[0],
    "picture": lambda raw: extract_misread(raw, RULES),
}


def cached_strings() -> set[str]:
    """Give the strings that any `lru_cache` holds, in its keys or in its results."""
    cache_type = type(functools.cache(int))
    found, held = set(), [each for each in gc.get_objects() if type(each) is cache_type]
    while held:
        found.update(each for each in held if type(each) is str)
        inner = gc.get_referents(*(each for each in held if type(each) in (cache_type, tuple)))
        held = [*inner, *(key for each in inner if type(each) is dict for key in each)]
        held = [each for each in held if type(each) in (str, tuple)]
    return found


@pytest.mark.parametrize("way", WAYS)
def test_no_cache_keeps_a_password(way):
    for raw in (
        "Minha senha é Zumbelo@731 e não entra.",
        "A senha é zumbelofra",
        "Server=base;Password=Zumbelo731;",
        "usuario | senha\nana | Zumbelo731\nbia | Zumbelo732",
        "O token é zumbelo8Kq2Lx9Pw4Rt7Yv1",
    ):
        assert "zumbelo" not in WAYS[way](raw).text.lower()
    kept = cached_strings()
    assert "passwords" in kept, "The judges are cached by name, so the search must see this one."
    assert not [each for each in kept if "zumbelo" in each.lower()]
