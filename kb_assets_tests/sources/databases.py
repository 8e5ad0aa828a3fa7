"""What the tests of database sources share."""

import re
from pathlib import Path
from zoneinfo import ZoneInfo

from kb_assets.sources.database.source import DatabaseSource
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import SourceOptions

ZONE = ZoneInfo("America/Sao_Paulo")
MANUAL = Path(__file__).parents[2] / "docs" / "databases.md"


def documented(first_line, page=MANUAL):
    """The manual's block of SQL that starts with this line."""
    return re.search(rf"```sql\n({re.escape(first_line)}\n.*?)```", page.read_text(), re.DOTALL)[1]


def source(url, **options):
    return DatabaseSource(url, SourceOptions(**options), ZONE)


def read(database, since=None):
    """Each ticket or refusal by its id, as the intake would see it."""
    lines = list(database.lines(since))
    assert len(dict(lines)) == len(lines)
    return {number: line if isinstance(line, Refusal) else parse_ticket(line, ZONE) for number, line in lines}
