"""Pythons before 3.11.5 match a possessive repeat of a group wrongly (CPython's gh-106052), and Debian 12 has one."""

import re
from pathlib import Path

import pytest

import kb_assets

REPEAT = r"(?:[*+?]|\{+[\d,]+\}+)\+"
CLASS = re.compile(r'^(\w+) = r?"\[[^]]+\]"$', re.MULTILINE)


def possessive_groups(source):
    """A name in an f-string counts as a group, unless the same file shows that it is a class of characters."""
    repeated = re.findall(rf"(?<!\\)(\)){REPEAT}|\{{([A-Za-z_]\w*)\}}{REPEAT}", source)
    return [bracket or name for bracket, name in repeated if name not in CLASS.findall(source)]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r'r"(?:ab)*+ (a|b){2,}+ (?:a)?+"', [")"] * 3),
        (r'rf"(?:ab){{0,9}}+ {_WORD}++"', [")", "_WORD"]),
        ('_HEX = "[0-9a-f]"\n' + r'rf"{_HEX}{{8,}}+ \)*+ [ab]++ (?>(?:ab)*)"', []),
    ],
)
def test_a_possessive_group_is_told_from_a_possessive_character(source, found):
    assert possessive_groups(source) == found


def test_no_pattern_repeats_a_group_possessively():
    files = [file for kind in ("py", "ini") for file in Path(kb_assets.__file__).parent.rglob(f"*.{kind}")]
    assert len(files) > 100
    assert not [file.name for file in files if possessive_groups(file.read_text(encoding="utf-8"))]
