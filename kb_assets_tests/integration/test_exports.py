"""An export through the real command: what a person is shown, and what a script is told."""

import json

import pytest

pytestmark = pytest.mark.integration

EXPORT = (
    "Resumo,Chave da item,Status,Nome do projeto,Responsável,Criado,Nível de Segurança,Resolução,Comentar,Comentar\n"
    "Boleto não registra,SUP-1,Concluído,Acme,Caio Brandão,13/mar/24 9:00 AM,,Não será feito,"
    "13/mar/24 2:00 PM;Caio Brandão;Corrija o código da carteira no convênio.,\n"
    "Boleto da diretoria,SUP-2,Concluído,Acme,Caio Brandão,14/mar/24 9:00 AM,Diretoria,,,\n"
    "Boleto de férias,RH-1,Concluído,RH,Caio Brandão,15/mar/24 9:00 AM,,,,\n"
    "Boleto em branco,SUP-3,Concluído,Acme,Caio Brandão,16/mar/24 9:00 AM,,,,\n"
    "Boleto duplicado,SUP-4,Concluído,Acme,Caio Brandão,17/mar/24 9:00 AM,,,,\n"
)


def shown(base):
    answer = json.loads(base.kb("search", "boleto", "--ranking", "bm25", "--json").stdout)
    return {case["key"]: case["solution"] for case in answer["suggestions"]}


def test_a_jira_export_is_declared_loaded_and_then_cut_short(base, tmp_path):
    (file := tmp_path / "jira.csv").write_text(EXPORT, encoding="cp1252")
    refused = base.kb("load", file, "--encoding", "cp1252")
    assert refused.returncode == 1 and "[undeclared_comments]" in refused.stderr

    base.configure(exclude="rh")
    assert base.kb("load", file, "--encoding", "cp1252", "--comments", "public").returncode == 0
    cases = {"SUP-1": "Corrija o código da carteira no convênio.", "SUP-3": None, "SUP-4": None}
    assert shown(base) == cases

    base.configure(exclude=None)
    file.write_text(EXPORT[: EXPORT.index("16/mar")], encoding="utf-8")
    cut = base.kb("load")
    assert cut.returncode == 1 and "the 2 tickets that it lacks were kept" in cut.stderr
    assert shown(base) == cases
