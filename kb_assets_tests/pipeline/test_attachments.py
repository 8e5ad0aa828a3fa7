"""An attached file's text on its way through the layers."""

import json
import os
from datetime import UTC

import pytest

from kb_assets.cleaning.cleaner import NORMALISATION_NUMBER
from kb_assets.cleaning.threads.shown import FILE_CHARACTERS
from kb_assets.pipeline.bruto import attachments
from kb_assets.pipeline.status import read_status
from kb_assets.privacy.lineage import trace
from kb_assets.search.searcher import open_searcher
from kb_assets.serving.cases import read_case
from kb_assets.sources.attachments.outcomes import Outcome, Skipped
from kb_assets.sources.jsonl import parse_ticket
from kb_assets_tests.attached import pdf, with_files
from kb_assets_tests.privacy.people import HER, forget, traces
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, said, ticket


@pytest.fixture
def folder(base, tmp_path):
    (folder := tmp_path / "files").mkdir()
    base.configure(attachments_dir=folder)
    return folder


def test_a_files_text_is_cleaned_and_found_but_is_no_message(base, folder):
    log = "Bom dia\n> Erro FIS-4471\nReinstale o driver, ver chamado 101.\n"
    log += f"senha: {PASSWORD}\nCPF {CPF}\n--\nZuleide Tavora"
    (folder / "holerite-valdomiro.txt").write_text(log)
    (folder / "nota.txt").write_text("Fila pulsar parada")
    (folder / "a.pdf").write_bytes(pdf("Falha ORA-12541 no listener"))
    own = ticket(3, attachments=[{"path": "a.pdf"}, {"path": "ausente.png"}])
    base.load(
        [*HISTORY, with_files(1, "holerite-valdomiro.txt"), with_files(2, "nota.txt", internal=True), own]
    )

    assert (base.search("FIS-4471")[0], base.search("ORA-12541")[0]) == (1, 3)
    with open_searcher(base.database) as searcher:
        case = read_case(searcher, 1)
    assert case.messages[-1].role == "attachment"
    assert case.messages[-1].text == (
        log.replace(PASSWORD, "[SEGREDO]").replace(CPF, "[CPF]").replace("Zuleide Tavora", "[CLIENTE]")
    )
    assert not base.rows("SELECT FROM limpo.citacao WHERE chamado = 1")
    assert set(base.column("SELECT impressao FROM limpo.texto WHERE papel = 'attachment'")) == {None}
    assert not any(text in base.dump() for text in (PASSWORD, "valdomiro", "ausente.png"))
    assert "pulsar" in base.dump("--schema=limpo")
    assert "pulsar" not in base.dump("--schema=pronto")
    assert [(a["reason"], a["order"]) for a in trace(base.database, "3")["attachments"]] == [
        ("read", 1),
        ("missing_file", None),
    ]
    assert [(a["reason"], a["files"]) for a in read_status(base.database)["attachments"]] == [
        ("read", 3),
        ("missing_file", 1),
    ]


def test_the_solution_is_the_text_of_the_served_file_that_its_message_points_to(base, folder):
    fix = "Recrie o índice da tabela de vendas."
    (folder / "passos.txt").write_text(f"Prezado cliente,\n{fix}")
    (folder / "longo.txt").write_text(f"{fix} CPF {CPF}. " * 200)

    def answered(number, text, **file):
        return ticket(number, messages=[said(text, solution=True, attachments=[file])])

    base.load(
        [
            answered(1, "Segue em anexo.", path="passos.txt"),
            answered(2, "Segue em anexo.", path="passos.txt", internal=True),
            answered(3, "Segue em anexo.", path="longo.txt"),
            answered(4, f"Em atenção ao seu pedido, informamos que basta isto: {fix}", path="passos.txt"),
        ]
    )
    with open_searcher(base.database) as searcher:
        served, internal, long, own = (read_case(searcher, number) for number in (1, 2, 3, 4))
    assert (served.solution, [m.is_solution for m in served.messages]) == (fix, [False, True])
    assert internal.solution == "Segue em anexo."
    assert long.solution.startswith(f"{fix} CPF [CPF].")
    assert len(long.solution) <= FILE_CHARACTERS
    assert (own.solution, [m.is_solution for m in own.messages]) == (f"basta isto: {fix}", [True, False])


def test_files_saved_by_windows_are_masked_and_reach_a_base_that_skipped_them(base, folder, monkeypatch):
    log = f"Conexão recusada a Sebastião Araújo\r\nsenha: {PASSWORD}\r\nCPF {CPF}"
    (folder / "ansi.log").write_bytes(log.encode("cp1252"))
    (folder / "unicode.log").write_bytes(log.encode("utf-16"))
    author = {"name": "Sebastião Araújo", "role": "client"}
    history = [with_files(1, "ansi.log", author=author), with_files(2, "unicode.log")]

    def skip(*_):
        raise Skipped(Outcome.NOT_UTF8)

    with monkeypatch.context() as released:
        released.setattr(attachments, "READING_NUMBER", 1)
        released.setattr(attachments, "text_of", skip)
        base.read(history)
    base.load(history)
    with open_searcher(base.database) as searcher:
        texts = [read_case(searcher, number).messages[-1].text for number in (1, 2)]
    assert texts == ["Conexão recusada a [CLIENTE]\nsenha: [SEGREDO]\nCPF [CPF]"] * 2
    assert PASSWORD not in base.dump()


def test_each_change_of_a_file_is_noticed_and_nothing_else_is_parsed(base, folder, monkeypatch):
    history, file = [with_files(1, "a.txt"), ticket(2)], folder / "a.txt"
    base.configure(attachments_dir=None)
    base.read(history)
    plain = parse_ticket(json.dumps(ticket(2)).encode(), UTC).digest(str(NORMALISATION_NUMBER))
    assert base.column("SELECT resumo FROM controle.chamado WHERE id = 2") == [plain]
    base.configure(attachments_dir=folder)
    assert base.read(history)["changed"] == 1
    file.write_text("Erro alfa")
    assert base.load(history)["changed"] == 1

    os.utime(file, (0, 0))
    with monkeypatch.context() as patch:
        patch.delattr(attachments, "text_of")
        assert base.read([*history, {**with_files(3, "a.txt"), "status": "open"}])["changed"] == 0
    file.write_text("Erro beta")
    os.utime(file, (0, 0))
    assert base.read(history)["changed"] == 1
    assert base.column("SELECT chamado FROM pronto.caso") == [2]
    file.unlink()
    base.load(history)
    assert base.column("SELECT count(*) FROM limpo.texto WHERE papel = 'attachment'") == [0]
    base.read([{**history[0], "confidential": True}, history[1]])
    assert read_status(base.database)["attachments"] == []


def test_an_erased_person_leaves_a_files_text_and_does_not_return(base, folder):
    history = [with_files(1, "a.txt"), ticket(2)]
    (folder / "a.txt").write_text(f"a catraca barra xandoquina quagliotei, {CPF}")
    base.load(history)
    assert {"xandoquin", "cpf"} <= traces(base)
    forget(base, HER)
    assert traces(base) == set()
    (folder / "a.txt").write_text(f"o portal recusa xandoquina quagliotei, {CPF}")
    assert base.read(history)["changed"] == 1
    assert traces(base) == set()
