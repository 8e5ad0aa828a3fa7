"""Weaker cases, which only staff get, and messages with no problem in them."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from kb_assets.cli.main import app as kb
from kb_assets.cli.search.suggestions import show_answer
from kb_assets.db.roles import Role
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.training.examples import from_verdicts
from kb_assets.search.training.judge import judge
from kb_assets.serving.wording import WORDS, outcome_of
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import CARD, NOTE
from kb_assets_tests.outbound.fake_webhook import receiving
from kb_assets_tests.pipeline.test_open_tickets import SOLVED
from kb_assets_tests.support import OFF_TOPIC, ticket
from kb_assets_tests.web.serving import app_of, bearer

TWIN = {**SOLVED[2], "id": 113}
STRAY = ticket(301, "Drone sem telemetria", OFF_TOPIC, status="open", client="bravo")
THANKS = ticket(302, "obrigado", "", status="open", client="bravo")
TICKETS = [*SOLVED, TWIN, STRAY, THANKS]
STORED = "SELECT casos FROM pronto.sugestao WHERE chamado = 301 AND da_equipe"
BOLETO = "convênio"  # Only the solution of 103 and of its twin has it.


@pytest.fixture(scope="module")
def shared(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("weaker")) as base:
        base.database.create()
        base.bravo = bearer(base, "bravo", "bravo")
        base.load(TICKETS)
        yield base


@pytest.fixture
def base(server, shared, tmp_path):
    with server.copy_of(shared, tmp_path) as copy:
        yield copy


@pytest.fixture
def app(base):
    base.rows("DELETE FROM servico.pergunta")
    with app_of(base) as app:
        app.headers.update(bearer(base, "lead", is_lead=True))
        yield app


def ask(app, text, **fields):
    return app.post("/v1/suggestions", json={"text": text, **fields}).json()


def for_open(app, number=301):
    return app.get(f"/v1/tickets/{number}/suggestions").json()


def named(cases):
    return {number for each in cases for number in (each["ticket"], *each["duplicates"])}


def rate(app, answer, number, helped):
    verdict = {"question_id": answer["question_id"], "ticket": number, "helped": helped}
    return app.post("/v1/feedback", json=verdict).status_code


def totals(app):
    weeks = app.get("/v1/insights").json()["weeks"]
    names = ("questions", "nothing_similar", "judged", "helped", "weaker_helped")
    return [sum(week[name] for week in weeks) for name in names]


def run(base, *arguments):
    environment = base.settings.environment()
    return CliRunner().invoke(kb, list(map(str, arguments)), env=environment, catch_exceptions=False).stdout


def test_staff_get_weaker_cases_within_their_filters(app):
    for answer in (ask(app, OFF_TOPIC), for_open(app), ask(app, OFF_TOPIC, client="bravo")):
        assert (answer["suggestions"], answer["nothing_similar"], answer["needs_detail"]) == ([], True, False)
        assert {103, 113} <= named(answer["weaker"])
    assert named(ask(app, OFF_TOPIC, client="acme")["weaker"]) <= {101, 102, 106}
    schemas = app.get("/openapi.json").json()["components"]["schemas"]
    for name in ("Answered", "AnsweredTicket"):
        assert {"weaker", "needs_detail"} <= schemas[name]["properties"].keys()


def test_a_customer_gets_none_by_any_route(shared, tmp_path):
    with app_of(shared) as app:
        app.headers.update(shared.bravo)
        answers = [ask(app, OFF_TOPIC), for_open(app)]
        assert [rate(app, each, 103, True) for each in answers] == [404, 404]
    report = tmp_path / "bravo.html"
    answers += json.loads(run(shared, "suggest", report, "--json", "--client", "bravo"))["tickets"]
    with shared.database.connect_as_customer("bravo") as bravo:
        stored = [row[0] for row in bravo.execute("SELECT resposta FROM pronto.sugestao")]
    assert [each["weaker"] for each in answers + stored] == [[]] * 6
    assert BOLETO not in report.read_text(encoding="utf-8")


def test_the_webhook_gets_none_and_hears_nothing_when_they_change(base):
    with receiving(base) as receiver:
        base.catch_up()
        base.load([each for each in TICKETS if each["id"] not in (103, 113)])
    events = sorted((event["data"] for event in receiver.received), key=lambda data: data["ticket"])
    assert [(each["ticket"], each["needs_detail"]) for each in events] == [(301, False), (302, True)]
    assert "weaker" not in str(events) and BOLETO not in str(events)
    assert not base.rows("SELECT FROM servico.transferencia WHERE chamado IN (103, 113)")


def test_no_draft_rests_on_one_and_the_judge_reads_none(base):
    with fake_chat.serving(base, "draft") as chat, app_of(base) as app:
        app.headers.update(bearer(base, "agent"))
        for answer in (ask(app, OFF_TOPIC), for_open(app)):
            assert rate(app, answer, answer["weaker"][0]["ticket"], True) == 200
            draft = app.post("/v1/drafts", json={"question_id": answer["question_id"]}).json()
            assert draft["refusal"] == "no_cases"
    assert not chat.requests
    with fake_chat.serving(base, "judge") as chat:
        judge(base.database, 20, 200)
    assert not chat.requests


@pytest.mark.parametrize("number", [103, 113])
@pytest.mark.parametrize("way", ["retired", "withdrawn", "erased"])
def test_a_stored_answer_goes_with_a_weaker_case_or_its_duplicate(base, app, way, number):
    assert set(base.column(STORED)[0]) == named(for_open(app)["weaker"]) >= {103, 113}
    if way == "retired":
        app.put(f"/v1/tickets/{number}/retirement").raise_for_status()
    elif way == "withdrawn":
        base.read([{**each, "confidential": each["id"] == number} for each in TICKETS])
    else:
        requests.forget(base.database, Subject(), tickets=[str(number)], act=True)
    assert not base.rows("SELECT FROM pronto.sugestao WHERE %s = ANY (casos)", [number])
    assert number not in named(for_open(app)["weaker"])


def test_a_weaker_cases_card_is_read_with_the_answer_and_never_stored(base, app):
    with fake_chat.serving(base, "card") as chat:
        chat.otherwise = CARD
        base.catch_up()
        base.rows("UPDATE controle.aberto SET sugerido_em = NULL")
        base.catch_up()
    assert CARD["fix"] in str(for_open(app)["weaker"])
    assert base.column(STORED) and CARD["fix"] not in str(base.column("SELECT resposta FROM pronto.sugestao"))


def test_an_answer_stored_without_the_fields_still_opens(base, app):
    base.rows("UPDATE pronto.sugestao SET resposta = resposta - 'weaker' - 'needs_detail'")
    answer = for_open(app)
    assert (answer["weaker"], answer["needs_detail"], answer["nothing_similar"]) == ([], False, True)


def test_one_that_helped_is_counted_apart_and_the_question_still_found_nothing(app):
    for text in (OFF_TOPIC, f"{OFF_TOPIC} hoje"):
        answer = ask(app, text)
        best = answer["weaker"][0]["ticket"]
        assert [rate(app, answer, best, False), rate(app, answer, 999, True)] == [200, 404]
    seen = app.get("/v1/insights").json()
    assert (totals(app), seen["least_helpful"], len(seen["unanswered"])) == ([2, 2, 0, 0, 0], [], 1)
    rate(app, answer, best, True)
    seen = app.get("/v1/insights").json()
    assert (totals(app), seen["unanswered"]) == ([2, 2, 0, 0, 1], [])
    assert [(each["ticket"], each["helped"]) for each in seen["most_reused"]] == [(best, 1)]


def test_they_join_the_training_only_when_one_helped(base, app):
    def examples():
        with base.database.connect(Role.JOB) as job:
            return [each.right.tolist() for each in from_verdicts(base.database, job, None, ())[0]]

    answer = ask(app, f"{OFF_TOPIC}, perto do sensor")
    last = answer["weaker"][-1]["ticket"]
    rate(app, answer, last, False)
    assert examples() == []
    rate(app, answer, last, True)
    (right,) = examples()
    assert (len(right), sum(right)) == (len(answer["weaker"]), 1)


def test_a_message_with_no_problem_asks_for_detail_and_is_no_gap_in_the_base(app):
    for answer in (ask(app, "obrigado"), ask(app, "preciso de ajuda"), for_open(app, 302)):
        assert (answer["needs_detail"], answer["suggestions"], answer["weaker"]) == (True, [], [])
    assert (totals(app), app.get("/v1/insights").json()["unanswered"]) == ([0] * 5, [])


def test_the_terminal_shows_them_only_when_asked(shared):
    first, second = run(shared, "search", OFF_TOPIC).splitlines()
    assert first == WORDS["nothing_similar"] and "--weaker" in second
    assert BOLETO in run(shared, "search", OFF_TOPIC, "--weaker")
    assert 103 in named(json.loads(run(shared, "search", OFF_TOPIC, "--json"))["weaker"])
    assert run(shared, "search", "obrigado") == f"{WORDS['needs_detail']} {WORDS['detail_wanted']}\n"


def test_the_terminal_counts_duplicates_and_names_a_few(shared, capsys):
    answer = shared.suggest(NOTE)
    case = replace(answer.suggestions[0], duplicates=list(range(1, 14)), duplicate_keys={"1": "SUP-1"})
    show_answer(replace(answer, suggestions=[case, replace(case, solution=None)]), shared.settings.timezone)
    shown = capsys.readouterr().out
    assert "Mesmo problema e mesma solução em 14 chamados: este, SUP-1, 2, 3, 4, 5 e mais 8\n" in shown
    assert "Mesmo problema em 14 chamados" in shown


def test_the_report_keeps_them_closed(shared, tmp_path):
    run(shared, "suggest", tmp_path / "report.html")
    before, closed = (
        (tmp_path / "report.html").read_text(encoding="utf-8").split('<details class="weaker">')[:2]
    )
    assert BOLETO not in before and BOLETO in closed and "mesma solução em 2 chamados" in closed
    assert WORDS["needs_detail"] in before + closed


@pytest.mark.parametrize(
    ("confidence", "hit_rate", "words"),
    [
        ("high", None, "Confiança alta: estimada pelo histórico"),
        ("low", 0.0, "em 0% de 48 perguntas"),
        ("uncalibrated", None, "não calibrada"),
    ],
)
def test_a_band_is_told_with_or_without_a_measure(shared, confidence, hit_rate, words):
    answer = replace(shared.suggest(NOTE), confidence=confidence, hit_rate=hit_rate, measured_on=48)
    assert words in outcome_of(answer)
