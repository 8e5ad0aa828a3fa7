"""What a helpdesk marks as private is private in every file, and what only looks like a mark stops the read."""

import json
from datetime import UTC

import pytest

from kb_assets.errors import KbError
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets_tests.sources.spreadsheets import TWO, read, source_fixture  # noqa: F401
from kb_assets_tests.support import said, ticket

# A name, a value that makes it private, and one that does not.
MARKS = [
    ("public", False, True),
    ("private", True, False),
    ("is_private", 1, 0),
    ("isPublic", "false", "true"),
    ("confidencial", "Sim", "Não"),
    ("SIGILOSO", True, ""),
    ("internal", True, False),
    ("confidential", True, False),
    ("Visível para o cliente", "N", "S"),
    ("visibility", "private", "public"),
    ("Nível de Segurança", "Somente diretoria", ""),
    ("security_level", "HR", "None"),
    ("Custom field (Restrito)", "Sim", "Não"),
    ("Tipo", "Interno", "Público"),
    ("type", "internal", "Erro"),
    ("Nível de acesso", "Restrito", "Público"),
    ("tags", "folha confidencial", "folha, controle de acesso"),
]


def parse(fields, **names):
    return parse_ticket(json.dumps(fields).encode(), UTC, ColumnMap(**names))


@pytest.mark.parametrize(("name", "private", "public"), MARKS)
def test_a_mark_is_honoured_on_tickets_messages_and_files_in_both_formats(source, name, private, public):
    for value, expected in ((private, True), (public, False)):
        mark = {name: value}
        found = parse(ticket(1, messages=[said("Nota", **mark)], attachments=[{"path": "a", **mark}], **mark))
        flags = [found.confidential, found.messages[0].internal, found.attachments[0].internal]
        (row,) = read(source(f'id,status,opened_at,title,{name}\n1,closed,2024-03-01,Uma,"{value}"\n'))
        threaded, _ = read(source(TWO, messages=f'chamado,texto,{name}\n1,Nota,"{value}"\n'))
        assert list(map(bool, [*flags, row.confidential, threaded.messages[0].internal])) == [expected] * 5


@pytest.mark.parametrize(
    ("fields", "internal"),
    [
        ({"visibility": {"type": "role", "value": "Administrators"}}, True),
        ({"jsdPublic": False, "internal": False}, True),
        ({"private_notes": True}, True),
        ({"Internal": True, "internal": False}, True),
        ({"properties": [{"key": "sd.public.comment", "value": {"internal": True}}]}, True),
        ({"properties": [{"key": "sd.public.comment", "value": {"internal": False}}]}, False),
        ({"tipo": "Observação interna"}, True),
        ({"type": "InternalComment"}, True),
        ({"type": "note"}, True),
        ({"type": "note", "internal": False}, False),
        ({"visibility": None, "public_url": "https://desk.example/1", "internal_id": 9}, False),
    ],
)
def test_marks_as_apis_write_them(fields, internal):
    assert parse(ticket(1, messages=[said("Nota", **fields)])).messages[0].internal is internal


def test_what_only_sounds_private_changes_nothing():
    fields = {
        "type": "Erro interno",
        "tags": ["campo oculto"],
        "via": {"type": "web"},
        "security_patch": "KB123",
        "private_comments_count": 2,
        "privacy": None,
    }
    assert parse(ticket(1, **fields)) == parse(ticket(1))


def test_a_mark_that_says_neither_yes_nor_no_holds_the_ticket_back():
    assert parse(ticket(1, messages=[said("Nota", private="talvez")])) == Refusal(
        "invalid_field", "private", 1
    )


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"grau_de_sigilo": True}, "grau_de_sigilo"),
        ({"hiddenFromPortal": True}, "hiddenFromPortal"),
        ({"exibir_cliente": True}, "exibir_cliente"),
        ({"fields": {"security": {"name": "Diretoria"}}}, "fields.security"),
        ({"metadata": {"private": True}}, "metadata.private"),
        ({"custom_fields": [{"name": "Sigiloso", "value": "1"}]}, "custom_fields.Sigiloso"),
    ],
)
def test_a_field_that_looks_like_a_mark_stops_the_read_until_the_map_names_it(fields, name):
    with pytest.raises(KbError, match=f'--columns file, write confidential = "{name}"'):
        parse(ticket(1, **fields))
    assert parse(ticket(1, **fields), tickets={"confidential": name}).confidential
    assert not parse(ticket(1, **fields), ignore=[name]).confidential


def test_a_name_that_may_be_data_is_not_quoted():
    fields = ticket(1, files={"laudo confidencial Zuleide.pdf": 12})
    with pytest.raises(KbError, match=r'"files\.\*"'):
        parse(fields)
    assert parse(fields, ignore=["files.*"]).id == 1


def test_a_map_gives_json_lines_its_statuses():
    assert parse(ticket(1, status="Entregue"), statuses={"entregue": "solved"}).status == "solved"
