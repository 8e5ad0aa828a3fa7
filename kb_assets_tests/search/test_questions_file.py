"""The file of a desk's own questions, as a program writes it and as a support lead saves it."""

from datetime import UTC

import pytest
from openpyxl import Workbook

from kb_assets.pipeline.vetor.questions_file import MAX_BYTES, MAX_QUESTIONS, BadFile, read_questions

EXPECTED = [("Balança", "Não pesa, nem liga", [1, 2, "SUP-3"]), ("", "Há estacionamento?", [])]
SHEET = 'Título;Pergunta;Chamados\r\nBalança;Não pesa, nem liga;"1; 2 e SUP-3"\r\n;Há estacionamento?;\r\n'
JSON = (
    '{"title": "Balança", "text": "Não pesa, nem liga", "relevant": [1, "2", "SUP-3"], "kind": 1}\n'
    '{"text": "Há estacionamento?"}'
)


def read(path):
    return [(each.question.title, each.question.text, each.tickets) for each in read_questions(path, UTC)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON.encode()),
        ("a.csv", SHEET.encode("utf-8-sig")),
        ("a.csv", f"{SHEET}---;---;---".encode("cp1252")),
        ("a.txt", SHEET.encode("utf-16")),
        (
            "a.csv",
            'text,title,relevant\n"Não pesa, nem liga",Balança,#1 2 SUP-3\nHá estacionamento?,,-'.encode(),
        ),
    ],
)
def test_every_form_gives_the_same_questions(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == EXPECTED


def test_a_workbook_has_the_row_numbers_that_its_author_sees(tmp_path):
    book = Workbook()
    for row in (["Perguntas de teste"], [], ["Pergunta", "Chamados"], ["Não pesa", 12], ["Não liga", "3,4"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    found = read_questions(tmp_path / "a.xlsx", UTC)
    assert [(each.line, each.tickets) for each in found] == [(4, [12]), (5, [3, 4])]


@pytest.mark.parametrize(
    ("name", "content", "code", "line"),
    [
        ("a.jsonl", '{"text": "ok"}\n\n{"text": "sigilo', "bad_json", 3),
        ("a.jsonl", '{"text": "ok", "before": "sigilo"}', "bad_field", 1),
        ("a.jsonl", '{"pergunta": "sigilo"}', "empty_question", 1),
        ("a.jsonl", '{"text": "ok", "relevant": [{"sigilo": 1}]}', "bad_ticket", 1),
        ("a.csv", "pergunta;chamados\nsigilo;1.234", "bad_ticket", 2),
        ("a.csv", "pergunta,chamados\nsigilo,1,2", "bad_row", 2),
        ("a.csv", "pergunta;gabarito\nsigilo;1", "no_header", 0),
        ("a.csv", "pergunta;chamados\n", "no_questions", 0),
        ("a.xlsx", "sigilo", "broken_source", 0),
        ("a.docx", "sigilo", "unsupported_source", 0),
        pytest.param("a.jsonl", '{"text": "ok"}\n' * (MAX_QUESTIONS + 1), "source_too_large", 0, id="many"),
        pytest.param("a.csv", " " * (MAX_BYTES + 1), "source_too_large", 0, id="large"),
    ],
)
def test_a_fault_names_its_line_and_quotes_nothing(tmp_path, name, content, code, line):
    (tmp_path / name).write_text(content)
    with pytest.raises(BadFile) as raised:
        read(tmp_path / name)
    assert (raised.value.code, raised.value.line) == (code, line)
    assert "sigilo" not in str(raised.value).replace(str(tmp_path), "")
