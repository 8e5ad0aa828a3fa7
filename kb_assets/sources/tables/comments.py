"""The comments that Jira, Movidesk and OTRS write in a ticket's own row. Only an older OTRS marks the private ones."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.sources.marks import says_private
from kb_assets.vocabulary import ROLES, key

# Jira has one to a cell, and the others a heading above each.
_JIRA = re.compile(r"(?P<date>\d[^;\n]{4,30}\d:\d\d[^;\n]{0,12});(?P<author>[^;\n]{0,200});")
_MOVIDESK = re.compile(
    r"(?:\A|^-{20,}\n+)\d+ - [^\n]{0,40}?por (?P<author>[^\n]{1,200}) em (?P<date>\d[\d/: ]{7,20})$",
    re.MULTILINE,
)
_OTRS = re.compile(
    r"^-->\|\|(?P<kind>[\w-]{1,40})\|\|(?P<author>[^\n]{0,300}?)\|\|(?P<date>[^|\n]{0,40})\|\|<-+$",
    re.MULTILINE,
)
# The flag of Jira Service Management's own import, in which true means internal.
_JIRA_FLAG = re.compile(r";(true|false)\Z")


class Comment(NamedTuple):
    text: str
    date: str = ""
    author: str = ""
    role: str | None = None
    is_private: bool = False


def read_comments(cell: str) -> Iterator[Comment]:
    if found := _JIRA.match(cell):
        text, flag, *_ = *_JIRA_FLAG.split(cell[found.end() :]), ""
        yield Comment(text.strip(), found["date"], found["author"], is_private=flag == "true")
        return
    headings = list(_MOVIDESK.finditer(cell)) or list(_OTRS.finditer(cell))
    ends = [*(heading.start() for heading in headings), len(cell)]
    if text := cell[: ends[0]].strip():
        yield Comment(text)
    seen = set()
    for heading, end in zip(headings, ends[1:], strict=True):
        kind, text = heading.groupdict().get("kind", ""), cell[heading.end() : end].strip("-\n ")
        # OTRS 6 repeats the customer's last words under every heading, the agent's too.
        if text not in seen:
            private = bool(says_private(kind)) or kind.endswith(("-report", "-int"))
            yield Comment(text, heading["date"], heading["author"], ROLES.get(key(kind)), private)
        seen.add(text)
