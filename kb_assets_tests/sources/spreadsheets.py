"""Writes small exports, and reads them back as tickets."""

import io
from datetime import UTC

import openpyxl
import pytest

from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import SourceOptions
from kb_assets.sources.tables.source import TableSource

HEADER = "id,status,opened_at,title,confidential\n"
GOOD = "2,closed,2024-03-01,Boa,no\n"
TWO = HEADER + "1,closed,2024-03-01,Uma,no\n" + GOOD


@pytest.fixture(name="source")
def source_fixture(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    def make(
        content, name="tickets.csv", messages=None, messages_name="messages.csv", columns=None, **options
    ):
        options = SourceOptions(
            messages=messages and write(messages_name, messages),
            columns=columns and write("map.toml", columns),
            **options,
        )
        return TableSource(write(name, content), options, UTC)

    return make


def by_row(source):
    return {
        row: line if isinstance(line, Refusal) else parse_ticket(line, UTC) for row, line in source.lines()
    }


def read(source):
    return list(by_row(source).values())


def book(**sheets):
    made, saved = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(saved)
    return saved.getvalue()
