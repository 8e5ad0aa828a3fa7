"""One cell's text as an id, a text, people or links."""

import re

from kb_assets.ticket import HIGHEST_ID, LOWEST_ID, id_of, number_or_key, tidy
from kb_assets.vocabulary import key, keys, link_kind

# An id has no fraction, so 12.345 can only be twelve thousand. ="1" and '1 keep Excel from reformatting it.
_ID = re.compile(r"""(?:'|=")?#?\s?([+-]?(?:\d{1,3}(?:[\s.,']\d{3}){1,6}|\d{1,19}))(?:[.,]00?)?"?""")
_EXPONENT = re.compile(r"(\d)[.,](\d{1,18})[eE]\+?(\d\d?)")
_GROUPING = re.compile(r"[\s.,']")
_BETWEEN_PEOPLE = re.compile(r"\n|<br ?/?>|;")
_ADDRESSED = re.compile(r"([^<>]*)<([^<>]+@[^<>]+)>")
_GLPI_USER_ID = re.compile(r" \(\d+\)$")
_ACCOUNT_ID = re.compile(r"(?=.*\d)[\w:-]{20,}")  # Jira Cloud names a comment's author by it.
_NOBODY = frozenset(
    keys("unassigned, no agent, none, não atribuído, sem responsável, sem agente, nenhum agente")
)
_BETWEEN_LINKS = re.compile(r"[,;\n]")
_LINK = re.compile(r"(\D*)(\d.*)")


def read_id(cell: str) -> int | None:
    written = read_number_or_key(cell)
    return id_of(written) if isinstance(written, str) else written


def read_number_or_key(cell: str) -> int | str | None:
    if (number := _read_number(cell)) is not None:
        return number
    text = number_or_key(cell.strip().removeprefix("'"))
    return text if isinstance(text, str) else None


def _read_number(cell: str) -> int | None:
    exponent = _EXPONENT.fullmatch(cell.strip())
    if found := _ID.fullmatch(cell.strip()):
        number = int(_GROUPING.sub("", found[1]))
    elif exponent and len(exponent[2].rstrip("0")) <= int(exponent[3]) <= len(exponent[2]):
        # It counts only when every digit is written: Excel's 1.23E+11 has lost some.
        number = int(exponent[1] + exponent[2][: int(exponent[3])])
    else:
        return None
    return number if LOWEST_ID <= number <= HIGHEST_ID else None


def read_text(cell: str) -> str:
    lines = cell.replace("\r\n", "\n").replace("\r", "\n")
    # GLPI's marks between the values of one cell.
    return lines.replace("#LBBR#", "\n").replace("#LBHR#", "\n").strip()


def read_people(cell: str) -> list[dict[str, str]]:
    people = []
    for part in filter(None, map(tidy, _BETWEEN_PEOPLE.split(read_text(cell)))):
        if found := _ADDRESSED.fullmatch(part[:1000]):
            people.append({"name": found[1].strip(' "'), "email": found[2]})
        elif "@" in part and " " not in part:
            people.append({"email": part})
        elif _ACCOUNT_ID.fullmatch(part[:1000]):
            people.append({"login": part})
        elif any(map(str.isalpha, part)) and key(part[:100]) not in _NOBODY:
            people.append({"name": _GLPI_USER_ID.sub("", part)})
    return people


def read_links(cell: str, kind: str) -> list[dict[str, object]]:
    """Read bare ids or keys, or Redmine's `Related to #7, Duplicates #9`."""
    links: list[dict[str, object]] = []
    for part in map(str.strip, _BETWEEN_LINKS.split(read_text(cell))):
        if not (found := _LINK.match(part)):
            continue
        has_label = found[1].strip("#").endswith(" ") or "#" in found[1][1:]
        target = read_number_or_key(found[2] if has_label else part)
        if target is not None and (named := link_kind(found[1]) if has_label else kind):
            links.append({"to": target, "kind": "duplicate" if kind == "duplicate" else named})
    return links
