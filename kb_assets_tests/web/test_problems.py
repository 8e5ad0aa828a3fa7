"""The problems that recur and the gaps, as a lead gets them."""

from contextlib import contextmanager

import psycopg
import pytest

from kb_assets.privacy import retention
from kb_assets_tests.privacy.people import HER, forget
from kb_assets_tests.recurring import SCALE_FIX, TICKETS, scale, told
from kb_assets_tests.support import said, ticket
from kb_assets_tests.web.serving import app_of, bearer

DRONE = ["o drone perde telemetria voando", "drone perdendo a telemetria"]
BANK = ["remessa CNAB do boleto volta com carteira inválida", "boleto com carteira inválida na remessa CNAB"]
OPEN = ticket(501, "Drone sem telemetria", "O drone perde a telemetria.", status="open", key="SUP-501")
NUMBERS = "SELECT chamado, problema FROM pronto.problema"


@contextmanager
def as_lead(base, name):
    with app_of(base) as app:
        app.headers.update(bearer(base, name, is_lead=True))
        yield app


@pytest.fixture(scope="module")
def shared(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")
    with server.base(folder) as base:
        base.load([*TICKETS, OPEN])
        yield base


@pytest.fixture(scope="module")
def serving(server, shared, tmp_path_factory):
    with server.copy_of(shared, tmp_path_factory.mktemp("served")) as base, as_lead(base, "lead") as app:
        app.base = base
        yield app


@pytest.fixture
def app(serving):
    serving.base.rows("TRUNCATE servico.pergunta, servico.aposentado, servico.artigo CASCADE")
    return serving


def problems(app, **options):
    return app.get("/v1/problems", params=options).json()["problems"]


def ask(app, *texts, headers=None, **filters):
    return [app.post("/v1/suggestions", json={"text": t, **filters}, headers=headers).json() for t in texts]


def gaps(app):
    return [(gap["questions"], gap["askers"]) for gap in app.get("/v1/gaps").json()]


def test_problems_come_by_size_or_by_trend_up_to_the_newest_ticket(app):
    found = app.get("/v1/problems").json()
    assert (found["total"], found["until"], found["waiting"]) == (3, "2024-12-20", 0)
    assert [(each["size"], each["recent"], each["earlier"]) for each in found["problems"]] == [
        (20, 5, 15),
        (15, 0, 15),
        (8, 8, 0),
    ]
    assert [(each["size"], each["trend"]) for each in problems(app, sort="trend")] == [
        (8, "rising"),
        (20, "steady"),
        (15, "falling"),
    ]
    assert [each["size"] for each in problems(app, limit=1, offset=1)] == [15]
    assert problems(app, offset=2**62) == []


def test_a_problem_has_a_real_title_its_tickets_and_its_most_trusted_solution(app):
    unsolved, _, scales = problems(app)
    assert (scales["name"], scales["customers"], scales["months"]) == (
        "Balança não envia o peso",
        2,
        {"2024-12": 8},
    )
    assert [each["key"] for each in scales["tickets"]] == [f"SUP-{number}" for number in range(200, 208)]
    assert (scales["best_case"]["key"], scales["best_case"]["solution"]) == ("SUP-201", SCALE_FIX)
    assert (scales["article"], unsolved["best_case"]) == (None, None)


def test_a_retired_case_is_neither_counted_nor_the_best(app):
    app.put("/v1/tickets/201/retirement")
    scales = problems(app)[2]
    assert (scales["size"], scales["best_case"]["key"]) == (7, "SUP-202")


@pytest.mark.parametrize("address", ["problems?sort=name", "problems?limit=101", "gaps?days=0"])
def test_a_bad_option_is_refused(app, address):
    assert app.get(f"/v1/{address}").status_code == 422


def test_a_customers_login_cannot_read_the_groups(app):
    bearer(app.base, "portal", "acme")
    with (
        app.base.database.connect_as_customer("acme") as reader,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        reader.execute(NUMBERS)


def test_a_load_places_new_cases_without_regrouping_and_closes_the_gap_that_it_answers(
    server, shared, tmp_path
):
    fix = said("Atualize o firmware: a telemetria retorna quando o drone religa.", solution=True)
    answer = told(601, "Drone perde a telemetria", "O drone vai perdendo a telemetria voando.", 3, fix)
    marked = told(602, "Hortifrúti parado", "Nada pesa.", 3, links=[{"to": 203, "kind": "duplicate"}])
    with server.copy_of(shared, tmp_path) as base, as_lead(base, "lead") as app:
        ask(app, *DRONE)
        before = dict(base.rows(NUMBERS))
        assert gaps(app) == [(2, 1)]
        counts = base.load([*(each for each in TICKETS if each["id"] != 207), scale(600, 1), answer, marked])
        after = dict(base.rows(NUMBERS))
        assert (counts["placed"], "regrouped" in counts) == (3, False)
        assert before.items() - after.items() == {(207, before[207])}
        assert after[600] == after[602] == after[200] != after[601]
        assert (problems(app)[2]["size"], gaps(app)) == (9, [])


def test_a_repeated_search_counts_once_for_each_key_and_an_open_ticket_once_for_all(app):
    other = bearer(app.base, "other")
    ask(app, DRONE[0], DRONE[0], f"  {DRONE[0].capitalize()}?")
    assert gaps(app) == []
    ask(app, DRONE[0], headers=other)
    assert gaps(app) == [(2, 2)]
    for headers in (None, None, other):
        app.get("/v1/tickets/501/suggestions", headers=headers)
    (gap,) = app.get("/v1/gaps").json()
    assert (gap["questions"], gap["open_tickets"]) == (3, [{"ticket": 501, "key": "SUP-501"}])
    assert app.get("/v1/insights").json()["unanswered"] == [gap]


def test_an_article_closes_its_gap_and_marks_its_problem(app):
    ask(app, *DRONE)
    assert gaps(app) == [(2, 1)]
    drone = {
        "title": "O drone perde a telemetria voando",
        "text": "Troque a antena do drone que perde telemetria.",
    }
    scales = {"title": "Balança sem peso", "text": SCALE_FIX, "ticket": 203}
    articles = [app.post("/v1/articles", json=each).json()["id"] for each in (drone, scales)]
    assert gaps(app) == []
    assert [each["article"] for each in problems(app)] == [None, None, articles[1]]


def test_a_search_emptied_by_a_filter_is_no_gap(app):
    assert all(each["nothing_similar"] for each in ask(app, *BANK, *DRONE, module="nenhum"))
    assert gaps(app) == []


def test_a_customers_question_is_a_gap_only_if_the_whole_base_has_no_answer(app):
    assert all(
        each["nothing_similar"] for each in ask(app, *BANK, *DRONE, headers=bearer(app.base, "site", "acme"))
    )
    assert [sorted(gap["examples"]) for gap in app.get("/v1/gaps").json()] == [sorted(DRONE)]


def test_a_case_that_did_not_help_closes_no_gap(app):
    for answer in ask(app, *BANK):
        app.post("/v1/feedback", json={"question_id": answer["question_id"], "ticket": 103, "helped": False})
    assert gaps(app) == [(2, 1)]


def test_who_asked_is_reached_by_erasure_and_by_retention(history):
    with as_lead(history, HER.names[0]) as app:
        ask(app, DRONE[0])
    forget(history, HER)
    assert history.column("SELECT left(por, 8) FROM servico.pergunta") == ["apagada-"]
    history.configure(log_days=0)
    retention.expire(history.database)
    assert history.column("SELECT por FROM servico.pergunta") == [None]
