"""`kb suggest`, and the files that the pages are made of."""

import json
import re

import pytest
from typer.testing import CliRunner

from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.cli.main import app
from kb_assets.errors import KbError
from kb_assets.serving.wording import WORDS
from kb_assets.web.pages import PAGES
from kb_assets_tests.web.markup import MARKED_CLIENT, MARKUP, TICKETS
from kb_assets_tests.web.serving import app_of


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("suggest")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture
def suggest(desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        environment = desk.settings.environment()
        return (
            CliRunner().invoke(app, ["suggest", *arguments], env=environment, catch_exceptions=False).stdout
        )

    return run


def cases_of(output):
    return {
        each["ticket"]["ticket"]: {
            n for case in each["suggestions"] for n in (case["ticket"], *case["duplicates"])
        }
        for each in json.loads(output)["tickets"]
    }


def test_the_newest_open_tickets_come_first_and_no_question_is_recorded(desk, suggest, tmp_path):
    assert list(cases_of(suggest("--json"))) == [202, 201, 107]
    assert list(cases_of(suggest("--json", "--limit", "1"))) == [202]
    assert desk.column("SELECT count(*) FROM servico.pergunta") == [0]
    assert not list(tmp_path.iterdir())


def test_the_report_is_one_file_in_which_text_stays_text(suggest, tmp_path):
    suggest()
    page = (tmp_path / "kb-suggestions.html").read_text(encoding="utf-8")
    assert "baixe o XML autorizado" in page and "<mark>duplicidade</mark>" in page
    assert '<span class="chip">CPF</span>' in page and WORDS["nothing_similar"] in page
    assert MARKUP.replace("<", "&lt;").replace(">", "&gt;") in page
    assert not re.search(r"<script|<img|<link|url\(|@import", page)


def test_a_customers_report_has_only_its_own_cases(suggest, tmp_path):
    assert cases_of(suggest("--json"))[202] >= {101, 104}
    cases = cases_of(suggest("bravo.html", "--json", "--client", "bravo"))
    assert list(cases) == [202] and 104 in cases[202] and cases[202] <= {103, 104}
    page = (tmp_path / "bravo.html").read_text(encoding="utf-8")
    assert "Chamado 104" in page and "SUP-101" not in page and "acme" not in page
    assert list(cases_of(suggest("--json", "--client", MARKED_CLIENT))) == [201]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["history.jsonl"], "bad_usage"),
        (["--client", " "], "bad_usage"),
        (["--client", "x"], "unknown_client"),
    ],
)
def test_bad_arguments_write_nothing(suggest, tmp_path, arguments, code):
    with pytest.raises(KbError) as refusal:
        suggest(*arguments)
    assert refusal.value.code == code and not list(tmp_path.iterdir())


def test_every_marker_has_a_plain_name():
    assert list(WORDS["markers"]) == MARKER_NAMES.split()


def test_a_page_and_all_that_it_imports_need_no_key_and_never_parse_text_as_markup(desk):
    with app_of(desk) as client:
        waiting, seen = [page.path for page in PAGES], set()
        while waiting:
            seen.add(path := waiting.pop())
            text = client.get(path).raise_for_status().text
            assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", text), path
            waiting += {f"/static/{name}" for name in re.findall(r'"(?:/static|\.)/([\w.-]+)"', text)} - seen
    assert {"/static/style.css", "/static/words.js", "/static/thread.js"} <= seen
