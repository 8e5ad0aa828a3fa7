"""The real command, with its own embedded server and workers, from a file to suggestions."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from kb_assets.db.server import EmbeddedServer, programs
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, run_kb, write_history

pytestmark = pytest.mark.integration


class Home:
    def __init__(self, folder):
        self.path = folder / "home"
        self.environment = {"KB_HOME": str(self.path), "KB_RANGE_SIZE": "2", "KB_WORKERS": "2"}
        self.server = EmbeddedServer(self.path)

    def kb(self, *arguments, feed=None):
        return run_kb(*arguments, environment=self.environment, feed=feed)

    def dump(self, *options):
        login = {
            "PGHOST": str(self.server.socket_folder),
            "PGUSER": "kb_job",
            "PGPASSWORD": self.server.job_password,
        }
        command = [programs() / "pg_dump", *options, "kb"]
        return subprocess.run(command, env=login, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def empty(tmp_path):
    home = Home(tmp_path)
    yield home
    home.server.stop()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("main")
    home = Home(folder)
    bad_line = f'{{"id": 9, "title": "senha: {PASSWORD} CPF {CPF}'.encode()
    home.source = write_history(folder / "history.jsonl", [*HISTORY, bad_line])
    home.first_load = home.kb("load", home.source)
    yield home
    home.server.stop()


def test_the_summary_says_what_was_loaded_and_what_was_quarantined(home):
    assert home.first_load.returncode == 0, home.first_load.stderr
    assert (
        "6 tickets in scope, 2 out of scope (1 confidential, 1 not_closed), 1 quarantined"
        in home.first_load.stdout
    )
    assert re.search(r"line 9: .* \[invalid_json\]", home.first_load.stdout)
    assert "limpo/texto" in home.first_load.stderr


def test_a_password_is_in_no_table_file_or_log_and_a_cpf_is_in_bruto_only(home):
    searched = home.kb("search", f"nota rejeitada, CPF {CPF}, senha: {PASSWORD}", "--json")
    said = "".join(
        run.stdout + run.stderr for run in (home.first_load, searched, home.kb("status"), home.kb("audit"))
    )
    assert PASSWORD not in said + home.dump()
    assert CPF not in said + home.dump("--exclude-schema=bruto")
    assert CPF in home.dump("--schema=bruto")

    assert home.kb("db", "stop").stdout == "The database is stopped.\n"
    files = [file for file in home.path.rglob("*") if file.is_file()]
    assert [file for file in files if PASSWORD.encode() in file.read_bytes()] == []
    holders = {file.relative_to(home.path).parts[:2] for file in files if CPF.encode() in file.read_bytes()}
    assert holders == {("postgres", "base"), ("postgres", "pg_wal")}


def test_a_second_load_cleans_and_embeds_nothing(home):
    summary = json.loads(home.kb("load", home.source, "--json").stdout)
    assert (summary["cleaned"], summary["chunks_embedded"], summary["searchable"]) == (0, 0, 6)


def test_search_gives_the_ticket_its_excerpt_and_its_solution(home):
    answer = json.loads(home.kb("search", "carteira inválida no boleto", "-k", 1, "--json").stdout)
    (case,) = answer["suggestions"]
    assert case["ticket"] == 103
    assert "carteira inválida" in case["excerpt"]
    assert (
        f"Solução: {case['solution']}" in home.kb("search", "carteira inválida", "--client", "bravo").stdout
    )


def test_batch_search_writes_a_line_for_every_input(home):
    lines = [
        json.dumps({"id": "a", "title": "duplicidade", "text": "nota", "before": "2024-02-01"}),
        "not json",
        json.dumps({"id": 3, "text": "nota", "before": "ontem"}),
        json.dumps({"id": 4, "text": "x" * 50_001}),
        json.dumps({"id": 5, "text": "nota", "client": "nobody"}),
        json.dumps({"id": 6, "text": "nota", "client": " "}),
        json.dumps({"id": 7, "text": "nota", "module": "folha"}),
    ]
    run = home.kb("search", "--batch", "--module", "fiscal", feed="\n".join(lines))
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(each["id"], each["tickets"], each.get("error")) for each in answers] == [
        ("a", [101], None),
        (None, [], "invalid_json"),
        (3, [], "invalid_date"),
        (4, [], "question_too_long"),
        (5, [], None),
        (6, [], "invalid_field"),
        (7, [], "conflicting_filter"),
    ]
    assert answers[0]["ms"] > 0


def test_status_and_eval_speak_to_people_and_to_programs(home):
    state = json.loads(home.kb("status", "--json").stdout)
    assert (state["tickets"]["searchable"], len(state["ranges"]), state["next_step"]) == (6, 3, None)
    assert "invalid_json" in home.kb("status").stdout
    report = json.loads(home.kb("eval", "--json").stdout)
    assert (report["questions"], report["rankings"]["rrf"]["hit@1"]) == (2, 1.0)
    assert "ts_rank" in home.kb("eval").stdout


@pytest.mark.parametrize(
    ("arguments", "environment", "code"),
    [
        (["load", "absent.jsonl"], {}, "missing_source"),
        (["search", "boleto"], {}, "no_base"),
        (
            ["status"],
            {"KB_DATABASE_URL": "postgresql://ana:inventada@/kb?host={folder}"},
            "database_unreachable",
        ),
        (["status"], {"KB_DATABASE_URL": "ana:inventada"}, "bad_setting"),
        (["status"], {"KB_LANGUAGE": "inventada"}, "bad_setting"),
        (["search", "boleto", "--before", "31/12/2024"], {}, "bad_usage"),
        (["search", "boleto", "--client", ""], {}, "bad_usage"),
        (["search", "boleto", "-k", "0"], {}, "bad_k"),
        (["search", "boleto", "-k", "many"], {}, "bad_usage"),
        (["search", "boleto", "--ranking", "best"], {}, "unknown_ranking"),
    ],
)
def test_a_failure_is_one_line_and_a_non_zero_exit(empty, tmp_path, arguments, environment, code):
    empty.environment |= {name: value.format(folder=tmp_path) for name, value in environment.items()}
    run = empty.kb(*arguments)
    assert (bool(run.returncode), run.stdout) == (True, "")
    assert re.fullmatch(rf"kb: [^\n]+ \[{code}\]\n", run.stderr)
    assert "inventada" not in run.stderr
    assert not empty.path.exists()


@pytest.mark.integration
def test_a_killed_load_is_finished_by_the_next(empty, tmp_path):
    empty.environment |= {"KB_WORKERS": "1", "KB_EMBEDDER": "history"}
    source = write_history(tmp_path / "history.jsonl", HISTORY)
    command = [sys.executable, "-m", "kb_assets", "load", source]
    with subprocess.Popen(command, env={**os.environ, **empty.environment}, stderr=subprocess.PIPE) as load:
        assert any(b"limpo/chamado" in line for line in load.stderr)
        load.send_signal(signal.SIGKILL)
    again = empty.kb("load", source, "--json")
    assert "limpo/texto" not in again.stderr
    assert json.loads(again.stdout)["searchable"] == 6
