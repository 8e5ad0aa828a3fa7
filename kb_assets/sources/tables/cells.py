"""One cell's text as an id, a flag, a text, people or links."""

import re

from kb_assets.cleaning.folding import fold
from kb_assets.sources.tables.words import IS_PRIVATE, YES_OR_NO
from kb_assets.ticket import HIGHEST_ID, LOWEST_ID, tidy

# An id has no fraction, so 12.345 can only be twelve thousand. ="1" and '1 keep Excel from reformatting it.
_ID = re.compile(r"""(?:'|=")?#?\s?([+-]?(?:\d{1,3}(?:[\s.,']\d{3}){1,6}|\d{1,19}))(?:[.,]00?)?"?""")
_EXPONENT = re.compile(r"(\d)[.,](\d{1,18})[eE]\+?(\d\d?)")
_GROUPING = re.compile(r"[\s.,']")
_BETWEEN_PEOPLE = re.compile(r"\n|<br ?/?>|;")
_ADDRESSED = re.compile(r"([^<>]*)<([^<>]+@[^<>]+)>")
_GLPI_USER_ID = re.compile(r" \(\d+\)$")
_BETWEEN_LINKS = re.compile(r"[,;\n]")
_LINK = re.compile(r"(\D*)(\d.*)")


def read_id(cell: str) -> int | None:
    if found := _ID.fullmatch(cell.strip()):
        number = int(_GROUPING.sub("", found[1]))
    elif (found := _EXPONENT.fullmatch(cell.strip())) and len(found[2].rstrip("0")) <= int(found[3]) <= len(
        found[2]
    ):
        # Only when every digit is written: Excel's 1.23E+11 has lost some.
        number = int(found[1] + found[2][: int(found[3])])
    else:
        return None
    return number if LOWEST_ID <= number <= HIGHEST_ID else None


def read_text(cell: str) -> str:
    lines = cell.replace("\r\n", "\n").replace("\r", "\n")
    # GLPI's marks between the values of one cell.
    return lines.replace("#LBBR#", "\n").replace("#LBHR#", "\n").strip()


def read_flag(cell: str) -> bool | None:
    return YES_OR_NO.get(fold(tidy(cell)))


def read_privacy(cell: str, yes_is_private: bool) -> bool | None:
    """Whether the row is private; None if the cell does not say."""
    word = fold(tidy(cell))
    if not word:
        return not yes_is_private
    return YES_OR_NO[word] == yes_is_private if word in YES_OR_NO else IS_PRIVATE.get(word)


def read_people(cell: str) -> list[dict[str, str]]:
    people = []
    for part in filter(None, map(tidy, _BETWEEN_PEOPLE.split(read_text(cell)))):
        if found := _ADDRESSED.fullmatch(part[:1000]):
            people.append({"name": found[1].strip(' "'), "email": found[2]})
        elif "@" in part and " " not in part:
            people.append({"email": part})
        elif any(map(str.isalpha, part)):
            people.append({"name": _GLPI_USER_ID.sub("", part)})
    return people


def read_links(cell: str, kind: str) -> list[dict[str, object]]:
    """Bare ids, or Redmine's `Related to #7, Duplicates #9`. Other relations, such as blocking, are no links."""
    links: list[dict[str, object]] = []
    for part in _BETWEEN_LINKS.split(fold(read_text(cell))):
        if (found := _LINK.match(part)) and (target := read_id(found[2])) is not None:
            label = found[1].strip(" #")
            if "duplic" in label:
                links.append({"to": target, "kind": "duplicate"})
            elif not label or "rela" in label:
                links.append({"to": target, "kind": kind})
    return links
