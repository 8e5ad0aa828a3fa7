"""What the tests of database sources share."""

import re
from zoneinfo import ZoneInfo

from kb_assets.sources.database.source import DatabaseSource
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import SourceOptions
from kb_assets_tests.examples import example

ZONE = ZoneInfo("America/Sao_Paulo")


def documented(*kinds):
    """These blocks of the manual's file of queries."""
    blocks = re.split(r"^(?=-- name: )", example("queries.sql"), flags=re.MULTILINE)[1:]
    return "".join(each for each in blocks if each.split()[2] in kinds)


def source(url, **options):
    return DatabaseSource(url, SourceOptions(**options), ZONE)


def read(database, since=None):
    """Each ticket or refusal by its id, as the intake would see it."""
    lines = list(database.lines(since))
    assert len(dict(lines)) == len(lines)
    return {number: line if isinstance(line, Refusal) else parse_ticket(line, ZONE) for number, line in lines}
