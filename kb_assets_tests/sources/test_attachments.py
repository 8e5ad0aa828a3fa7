"""Which files are opened, and the reason for each one that gives no text."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC

import pytest
from PIL import Image

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.attachments import Attachments
from kb_assets.sources.attachments import parsing
from kb_assets.sources.attachments.outcomes import MOST_BYTES, MOST_CHARACTERS, Outcome, describe
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.ticket import Attachment
from kb_assets_tests.attached import pdf, screenshot
from kb_assets_tests.sources.databases import documented, read, source
from kb_assets_tests.support import PASSWORD, said, ticket


def attach(folder, *paths, languages=None):
    return Attachments(folder, languages).read([Attachment(path=path) for path in paths], OperatorRules())


def outcomes(folder, *paths, **options):
    return [each.outcome for each in attach(folder, *paths, **options)]


def test_nothing_outside_the_folder_is_read(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (outside := tmp_path / "outside.txt").write_text("fora")
    (folder / ".env").write_text("fora")
    (folder / "dir").mkdir()
    (folder / "dir/a.txt").write_text("dentro")
    (folder / "link.txt").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "fifo")
    bad = (str(outside), "../outside.txt", "dir/../../outside.txt", ".env", "", None, "a\0b", "a" * 5000)
    assert set(outcomes(folder, *bad)) == {"bad_path"}
    assert set(outcomes(folder, "link.txt", "up/outside.txt", "fifo", "fifo/a", "dir")) == {"not_a_file"}
    assert outcomes(folder, "./dir/a.txt", "dir/b.txt") == ["read", "missing_file"]
    assert outcomes(tmp_path / "unmounted", "a.txt") == ["missing_file"]
    assert outcomes(None, str(outside)) == ["no_folder"]


@pytest.mark.parametrize(
    ("name", "content", "outcome"),
    [
        ("a.zip", b"PK\3\4\0\0", "unsupported_type"),
        ("a.rtf", rb"{\rtf1 Jos\'e9}", "unsupported_type"),
        ("a.eml", "Subject: =?utf-8?Q?Jos=C3=A9?=".encode("utf-16"), "unsupported_type"),
        ("a.bin", b"\xff\xfe" + bytes(range(256)), "unsupported_type"),
        ("a.run", b"echo instala\n" * 400 + bytes(range(256)), "unsupported_type"),
        ("a.log", "João\n".encode() + "Inês".encode("cp1252"), "not_utf8"),
        ("a.log", "ÁLVARO é".encode()[:-1], "not_utf8"),
        ("a.log", b"", "no_text"),
        ("a.log", b" \n", "no_text"),
        ("a.log", b"a" * (MOST_BYTES + 1), "file_too_large"),
        ("a.txt", screenshot("Erro"), "no_ocr"),
        ("a.pdf", screenshot("Erro", "PDF"), "no_ocr"),
        ("a.pdf", b"%PDF-1.4 cortado", "broken_file"),
        ("a.pdf", pdf(""), "no_text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_usable_text_has_a_reason(tmp_path, name, content, outcome):
    (tmp_path / name).write_bytes(content)
    assert outcomes(tmp_path, name) == [outcome]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_short_portuguese_logs_are_read_as_they_were_written(tmp_path, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    for text in (
        *("ação", "é", "Inês", "NÃO É", "Erro de conexão", "1º e 2ª a 25°C", "erro ~{ab~} +AGE-"),
        *("AMANHÃ às 10h – “MAÇÃ”", '<?xml version="1.0" encoding="iso-8859-2"?><xNome>Conceição'),
        "linha comum\n" * 500 + "Impressão",
    ):
        (tmp_path / "a.log").write_bytes((mark + text).encode(encoding))
        assert [(each.outcome, each.text.text) for each in attach(tmp_path, "a.log")] == [("read", text)]


def test_the_limits_on_count_pages_pixels_and_characters(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(*(f"Folha {n} senha: {PASSWORD}" for n in range(1, 12))))
    (tmp_path / "a.log").write_text("início\n" + "linha comum\n" * 5000 + "erro no fim")
    Image.new("1", (6000, 6000)).save(tmp_path / "a.png")
    pages, log, image, *rest = attach(tmp_path, "a.pdf", "a.log", "a.png", *["a.log"] * 18, languages="por")
    assert (pages.outcome, log.outcome, image.outcome) == ("shortened", "shortened", "too_many_pixels")
    assert pages.text.text.endswith("Folha 10 senha: [SEGREDO]")
    assert set(log.text.text.split("\n")) == {"início", "linha comum", "erro no fim"}
    assert len(log.text.text) <= MOST_CHARACTERS
    assert [each.outcome for each in rest] == ["repeated"] * 17 + ["too_many_files"]


def test_a_slow_parser_costs_its_file_and_one_that_cannot_start_stops_the_load(tmp_path, monkeypatch):
    (tmp_path / "a.pdf").write_bytes(pdf("Erro"))
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "MOST_SECONDS", 0.001)
        assert outcomes(tmp_path, "a.pdf") == ["too_slow"]
    monkeypatch.setattr(parsing, "_CHILD", "not_installed")
    with pytest.raises(KbError, match="no_attachment_reader"):
        attach(tmp_path, "a.pdf")


@pytest.mark.parametrize(
    ("listed", "paths"),
    [
        (["a.png", None], ["a.png"]),
        ({"Path": "a.png"}, ["a.png"]),
        ([{"url": "x", "created_at": "ontem"}, {"path": ["a"]}], [None, None]),
        (3, []),
    ],
)
def test_a_list_in_another_shape_never_costs_the_ticket(listed, paths):
    line = json.dumps(ticket(1, messages=[said("Segue.", attachments=listed)])).encode()
    assert [file.path for file in parse_ticket(line, UTC).files] == paths


def test_every_reason_code_is_explained():
    assert all(describe(outcome)["cause"] for outcome in Outcome)


def test_the_manuals_query_lists_files_and_must_say_which_are_internal(tmp_path):
    with closing(sqlite3.connect(tmp_path / "desk.db")) as desk:
        desk.executescript(
            """CREATE TABLE tramites (id, chamado, interno); INSERT INTO tramites VALUES (1, 7, 0), (2, 7, 1);
            CREATE TABLE anexos (tramite, caminho, criado_em);
            INSERT INTO anexos VALUES (1, 'b.png', '2024-03-01 09:00'), (2, x'61ff', '2024-03-01 10:00')"""
        )
    tickets = (
        "-- name: tickets\nSELECT 7 AS id, 'closed' AS status, '2024-03-01' AS opened_at, 'Erro' AS title\n"
    )
    (queries := tmp_path / "queries.sql").write_text(tickets + documented("attachments"))
    helpdesk = source(f"sqlite:///{tmp_path}/desk.db", queries=queries)
    assert [(file.path, file.internal) for file in read(helpdesk)[7].files] == [
        ("b.png", False),
        ("a?", True),
    ]
    queries.write_text(queries.read_text().replace("t.interno AS internal,", ""))
    with pytest.raises(KbError, match="lacks the column internal"):
        read(helpdesk)
