"""JSON Lines as people save them."""

import io
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from kb_assets.sources.jsonl import numbered_lines, parse_ticket
from kb_assets.sources.location import locate
from kb_assets.ticket import Refusal
from kb_assets_tests.support import CLIENT, ticket

ZONE = ZoneInfo("America/Sao_Paulo")


def parse(fields):
    return parse_ticket(fields if isinstance(fields, bytes) else json.dumps(fields).encode(), ZONE)


@pytest.mark.parametrize(
    "spelling",
    [
        {"id": "7"},
        {"status": " Closed "},
        {"client": " acme "},
        {"opened_at": "2024-03-01 09:00"},
        {"opened_at": "2024-03-01T12:00:00Z"},
        {"confidential": "Não"},
        {"module": float("nan"), "updated_at": float("nan")},
        {"author": {**CLIENT, "name": CLIENT["name"].replace(" ", "\xa0 ")}},
        {"messages": None, "links": None, "module": "", "updated_at": ""},
        {"unknown field": {"any": "thing"}},
    ],
)
def test_another_spelling_is_the_same_ticket(spelling):
    assert parse({**ticket(7), **spelling}).digest("") == parse(ticket(7)).digest("")


def test_a_bom_and_a_windows_line_end_change_nothing():
    assert parse(b"\xef\xbb\xbf" + json.dumps(ticket(7)).encode() + b"\r\n") == parse(ticket(7))


@pytest.mark.parametrize("flag", [{"Confidential": True}, {"confidential": "SIM"}, {"confidential": 1}])
def test_confidential_is_understood_however_it_is_written(flag):
    assert parse({**ticket(7), **flag}).confidential


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        (b"[1, 2]", Refusal("not_an_object")),
        (b"[" * 100_000, Refusal("invalid_json")),
        ('{"title": "ação"}'.encode("latin-1"), Refusal("not_utf8")),
        ({**ticket(7), "id": None}, Refusal("missing_field", "id")),
        ({**ticket(7), "id": True}, Refusal("invalid_field", "id")),
        ({**ticket(7), "id": 2**63}, Refusal("invalid_field", "id")),
        (ticket(7, opened_at="03/04/2024"), Refusal("invalid_date", "opened_at", 7)),
        (ticket(7, closed_at="20240304"), Refusal("invalid_date", "closed_at", 7)),
        (ticket(7, confidential="talvez"), Refusal("invalid_field", "confidential", 7)),
        (ticket(7, messages=[{"text": ["a"]}]), Refusal("invalid_field", "messages.0.text", 7)),
        (ticket(7, "", " "), Refusal("no_text", None, 7)),
    ],
)
def test_a_refusal_names_the_reason_and_the_field(line, refusal):
    assert parse(line) == refusal
    assert "{" not in str(refusal)


def test_the_size_limit_is_on_the_ticket_not_on_its_escapes():
    assert parse(ticket(7, description="ç" * 3_000_000)).id == 7


def test_a_missing_closing_time_is_the_last_messages_else_the_opening():
    messages = [{"text": "a", "created_at": "2024-03-05T10:00:00Z"}, {"text": "b"}]
    assert parse(ticket(7, closed_at=None, messages=messages)).closing_time == datetime(
        2024, 3, 5, 10, tzinfo=UTC
    )
    assert parse(ticket(7, closed_at=None)).closing_time == datetime(2024, 3, 1, 12, tzinfo=UTC)


def test_lines_keep_their_numbers_past_blank_and_oversized_ones():
    file = io.BytesIO(b"one\n \r\n" + b"x" * 5_000_000 + b"\nfour")
    assert list(numbered_lines(file, limit=10)) == [(1, b"one\n"), (3, None), (4, b"four")]


def test_a_urls_location_has_no_login():
    assert locate("mysql://ana:inventada@desk.example/glpi") == "mysql://desk.example/glpi"
