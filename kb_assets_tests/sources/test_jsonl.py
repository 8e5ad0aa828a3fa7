"""JSON Lines as people save them."""

import io
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.sources.jsonl import JsonLinesSource, numbered_lines, parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.registry import locate
from kb_assets.ticket import id_of
from kb_assets_tests.support import CLIENT, ticket

ZONE = ZoneInfo("America/Sao_Paulo")


def parse(fields):
    return parse_ticket(fields if isinstance(fields, bytes) else json.dumps(fields).encode(), ZONE)


@pytest.mark.parametrize(
    "spelling",
    [
        {"id": "7"},
        {"status": " Closed "},
        {"status": "Fechado"},
        {"status": "CONCLUÍDA"},
        {"status": "done"},
        {"status": "6 - Fechado automaticamente"},
        {"author": {**CLIENT, "role": "Cliente"}},
        {"author": {**CLIENT, "role": "end-user"}},
        {"links": [{"to": 5, "kind": "blocks"}]},
        {"id": "#7"},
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


@pytest.mark.parametrize(
    ("status", "reason", "is_open"),
    [("Resolvido", None, False), ("resolved", None, False), ("Cancelado", "not_closed", False),
     ("Aguardando fornecedor", "not_closed", True), ("Entregue", "unknown_status", True)],
)  # fmt: skip
def test_what_a_status_means(status, reason, is_open):
    found = parse(ticket(7, status=status))
    assert (Scope(UTC).excludes(found), Scope(UTC).is_open(found)) == (reason, is_open)


@pytest.mark.parametrize("key", ["INC0012345", "2024/00123", "SUP-12", "9" * 25, "ABCDEF"])
def test_a_text_id_is_the_key_and_gives_an_id_that_javascript_can_hold(key):
    found = parse(ticket(key, messages=[{"id": "msg_8f3a", "text": "Feito"}], links=[{"to": "FIN-3"}]))
    assert (found.key, found.links[0].to) == (key, "FIN-3")
    assert 2**52 <= found.id == parse(ticket(f" {key.lower()} ")).id < 2**53


def test_ids_that_differ_only_in_mixed_case_are_two_tickets():
    assert parse(ticket("5003000000D8cuI")).id != parse(ticket("5003000000D8CUi")).id


def test_the_id_of_a_key_never_changes():
    """Erasure lists hold it."""
    assert id_of("SUP-12") == 8713848528536089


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


TWO = [ticket(7), ticket(8)]


@pytest.mark.parametrize(
    "content",
    [
        "\r".join(map(json.dumps, TWO)),
        "\n".join(["```json", "// exportado ontem", *map(json.dumps, TWO), "```"]),
        json.dumps(TWO),
        "\ufeff" + json.dumps(TWO, indent=2),
    ],
    ids=["carriage returns", "remarks", "an array", "an indented array"],
)
def test_another_way_of_saving_gives_the_same_tickets(tmp_path, content):
    (file := tmp_path / "t.json").write_bytes(content.encode())
    assert [parse(line) for _, line in JsonLinesSource(file).lines()] == list(map(parse, TWO))


def test_a_urls_location_has_no_login():
    assert locate("mysql://ana:inventada@desk.example/glpi") == "mysql://desk.example/glpi"
