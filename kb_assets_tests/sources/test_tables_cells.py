"""Ids and dates as spreadsheets spell them, and the near misses that must not be guessed."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from kb_assets.sources.tables.cells import read_id
from kb_assets.sources.tables.dates import read_date

ZONE = ZoneInfo("America/Sao_Paulo")


@pytest.mark.parametrize(
    "cell",
    [
        "12300",
        " #12300 ",
        "12 300",
        "12\u202f300",
        "12.300",
        "12,300.00",
        "12300.0",
        '="12300"',
        "1.2300E+04",
    ],
)
def test_an_id(cell):
    assert read_id(cell) == 12300


@pytest.mark.parametrize("cell", ["", "12.5", "Total", "#DIV/0!", "1.23E+11", "1.2345E+02", "9" * 5000])
def test_not_an_id(cell):
    assert read_id(cell) is None


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-01 15:00:00",
        "2024-03-01T18:00:00Z",
        "2024-03-01 18:00:00 UTC",
        "2024/3/1 14:00 -0400",
        "01-03-2024 15:00",
        "1.3.24 15h00",
        "01/03/2024 às 15:00 h",
        "01/Mar/24 3:00 PM",
        "sexta-feira, 1 de março de 2024, 15:00",
        "March 1, 2024 3:00 p.m.",
        "45352,625",
        "1709316000",
    ],
)
def test_a_date(cell):
    assert read_date(cell, "day-first", ZONE) == datetime(2024, 3, 1, 15, tzinfo=ZONE)


@pytest.mark.parametrize(
    "cell", ["01-03-24", "03/13/2024", "1 foo 2024", "2024", "15:00", "ontem", "9999-12-31 23:59"]
)
def test_not_a_date(cell):
    with pytest.raises(ValueError):
        read_date(cell, "day-first", ZONE)
