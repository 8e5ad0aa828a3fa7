"""What an agent does every day, through the API: verdicts, twins, citations, keys and filters."""

import pytest

from kb_assets.investigation import incidents
from kb_assets.privacy import retention
from kb_assets.web.suggestions_report import render
from kb_assets_tests.privacy.people import HER, forget
from kb_assets_tests.web.desk_day import NOTE, SCALE, TICKETS, TWINS
from kb_assets_tests.web.serving import app_of, bearer

OPEN = "/v1/tickets/SUP-500/suggestions"
READER = {"text": "o leitor de cartões fica sem sinal"}


@pytest.fixture(scope="module")
def day(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("day")) as base:
        base.configure(ticket_url="https://desk.example/{key}")
        base.load(TICKETS)
        base.ana, base.bia, base.acme = bearer(base, "ana"), bearer(base, "bia"), bearer(base, "acme", "acme")
        with app_of(base) as base.http:
            base.http.headers.update(bearer(base, "lia", is_lead=True))
            yield base


@pytest.fixture
def http(day):
    day.rows("DELETE FROM servico.pergunta; DELETE FROM servico.aposentado")
    return day.http


def vote(http, answer, ticket, helped, who=None):
    verdict = {"question_id": answer["question_id"], "ticket": ticket, "helped": helped}
    http.post("/v1/feedback", json=verdict, headers=who).raise_for_status()


def counted(http):
    """The questions, and the verdicts for each case."""
    seen = http.get("/v1/insights").json()
    cases = seen["most_reused"] + seen["least_helpful"]
    votes = {each["ticket"]: (each["helped"], each["did_not_help"]) for each in cases}
    return sum(week["questions"] for week in seen["weeks"]), votes


def found(http, text, **filters):
    answer = http.post("/v1/suggestions", json={"text": text, **filters}).json()
    return {number for each in answer["suggestions"] for number in (each["ticket"], *each["duplicates"])}


def retired(http):
    return {each["ticket"] for each in http.get("/v1/insights").json()["retired"]}


def test_a_keys_verdict_on_an_open_ticket_shows_and_counts_once(day, http):
    first, second = (http.get(OPEN, headers=day.ana).json() for _ in "12")
    for answer in (first, second):
        vote(http, answer, 104, True, day.ana)
    assert counted(http) == (1, {104: (1, 0)})
    assert http.get(OPEN, headers=day.ana).json()["verdicts"] == {"104": True}

    others = http.get(OPEN, headers=day.bia).json()
    assert others["verdicts"] == {}
    vote(http, others, 104, False, day.bia)
    assert counted(http) == (2, {104: (1, 1)})


def test_a_verdict_outlasts_a_change_of_the_answer(http):
    before = http.get(OPEN).json()
    http.put("/v1/tickets/104/retirement")
    during = http.get(OPEN).json()
    assert 104 not in [each["ticket"] for each in during["suggestions"]]
    vote(http, before, 104, False)
    assert http.get(OPEN).json()["verdicts"] == {}
    http.delete("/v1/tickets/104/retirement")
    assert http.get(OPEN).json()["verdicts"] == {"104": False}
    assert counted(http) == (1, {104: (0, 1)})


def test_a_notes_question_is_nobodys_own(day, http):
    insert = "INSERT INTO servico.pergunta (aberto, titulo, texto, sugeridos, confianca)"
    (notes,) = day.column(f"{insert} VALUES (7500, '', '', '{{104}}', 'low') RETURNING id::text")
    assert http.get(OPEN).json()["question_id"] != notes


def test_asking_again_gives_the_base_as_it_is_now_and_is_no_new_question(day, http):
    first = http.post("/v1/suggestions", json={"text": NOTE}).json()
    again = {"url": f"/v1/suggestions/{first['question_id']}", "json": {"text": first["question"]}}
    vote(http, first, 101, True)
    http.put("/v1/tickets/104/retirement")
    answer = http.post(**again).json()
    assert ([each["ticket"] for each in answer["suggestions"]], answer["verdicts"]) == ([101], {"101": True})
    assert counted(http) == (1, {101: (1, 0)})
    assert [http.post(**again, headers=who).status_code for who in (day.ana, day.acme)] == [404, 404]


def test_who_asked_is_reached_by_erasure_and_retention(history):
    with app_of(history) as http:
        http.get("/v1/tickets/107/suggestions", headers=bearer(history, HER.names[0])).raise_for_status()
    forget(history, HER)
    assert history.column("SELECT por FROM servico.pergunta")[0].startswith("apagada-")
    history.configure(log_days=0)
    retention.expire(history.database)
    assert history.column("SELECT por FROM servico.pergunta") == [None]


def test_twins_are_offered_retired_and_put_back_together(http):
    assert {each["key"] for each in http.get("/v1/tickets/SUP-302/twins").json()} == {"SUP-301", "SUP-303"}
    http.put("/v1/tickets/105/retirement")
    assert http.put("/v1/tickets/SUP-302/retirement", json={"twins": True}).status_code == 204
    assert (found(http, SCALE), retired(http)) == (set(), {*TWINS, 105})
    assert {each["ticket"] for each in http.get("/v1/tickets/7301/twins").json()} == {7302, 7303}
    http.request("DELETE", "/v1/tickets/7301/retirement", json={"twins": True})
    assert (found(http, SCALE), retired(http)) == (set(TWINS), {105})


def test_a_retirement_takes_only_what_it_names_and_all_of_that_or_nothing(http):
    assert http.put("/v1/tickets/7301/retirement", json={"twins": [7302, 999]}).status_code == 404
    assert http.put("/v1/tickets/7301/retirement", json={"twins": "sim"}).status_code == 422
    assert retired(http) == set()
    http.put("/v1/tickets/7301/retirement")
    assert found(http, SCALE) == {7302, 7303}
    offered = http.get("/v1/tickets/7302/twins?seen=7301&seen=105&seen=999").json()
    assert {each["ticket"] for each in offered} == {7303, 105}


def test_citations_name_only_the_cases_that_a_key_may_see(day, http):
    def cited(case):
        return {each["text"]: each["key"] or each["ticket"] for each in case["citations"]}

    own = {"SUP-101": "SUP-101", "chamados 301": "SUP-301"}
    for who, expected in ((day.ana, own | {"302": "SUP-302"}), (day.acme, own)):
        case = http.get("/v1/tickets/SUP-400", headers=who).json()
        (suggestion,) = http.post("/v1/suggestions", json=READER, headers=who).json()["suggestions"]
        assert cited(case) == cited(suggestion) == expected
        assert {each["key"] or each["ticket"] for each in case["cites"]} == set(expected.values())
    for who, expected in ((day.ana, [7400, 104]), (day.acme, [7400])):
        assert [
            each["ticket"] for each in http.get("/v1/tickets/101", headers=who).json()["cited_by"]
        ] == expected
    assert cited(http.get("/v1/tickets/7501/suggestions").json()) == {"SUP-400": "SUP-400"}


def test_a_stored_answer_gets_its_links_when_it_is_read(day, http):
    day.catch_up()
    (stored,) = day.column("SELECT resposta::text FROM pronto.sugestao WHERE chamado = 7500")
    assert "why_cases" not in stored and "citations" not in stored
    case = next(each for each in http.get(OPEN).json()["suggestions"] if each["ticket"] == 101)
    assert case["why_cases"]["já citado por 2 chamados"] == [
        {"ticket": 7400, "key": "SUP-400"},
        {"ticket": 104, "key": None},
    ]
    report = render(incidents.on_report(day.database, None, 5), None, day.settings)
    assert (
        'já citado por 2 chamados: <a href="https://desk.example/SUP-400" rel="noreferrer">SUP-400</a>'
        in report
    )
    assert '<a href="https://desk.example/SUP-301" rel="noreferrer">chamados 301</a>' in report


@pytest.mark.parametrize(
    ("name", "status"),
    [("101", 200), ("sup-101", 200), ("%23101", 200), ("SUP-999", 404), ("a%00b", 404), ("x" * 2000, 422)],
    ids=range(6),
)
def test_a_ticket_is_found_by_its_number_or_its_key(http, name, status):
    assert http.get(f"/v1/tickets/{name}").status_code == status


def test_another_customers_key_is_like_one_that_names_nothing(day, http):
    missing = http.get("/v1/tickets/SUP-999/suggestions", headers=day.acme)
    assert http.get(OPEN, headers=day.acme).content == missing.content
    with day.database.connect_as_customer("acme") as acme:
        assert acme.all(int, "SELECT pronto.chamados_de_chave('{SUP-101,SUP-500}')") == [101]


def test_the_open_tickets_customers_are_all_that_have_some_and_no_others(day, http):
    assert http.get("/v1/open-tickets/clients").json() == ["acme", "carmo"]
    assert http.get("/v1/open-tickets/clients", headers=day.acme).json() == ["acme"]


def test_spellings_of_a_label_are_one_entry_that_finds_them_all(http):
    assert http.get("/v1/filters").json()["module"] == ["Automação", "financeiro", "fiscal", "folha"]
    for spelling in ("Automação", " AUTOMACAO "):
        assert found(http, SCALE, module=spelling) == set(TWINS)
    assert found(http, READER["text"], module="fiscal") == {7400}


def test_only_staff_with_a_model_are_told_of_drafts(day, http, monkeypatch):
    assert http.get("/v1/me").json()["drafts"] is False
    with_a_model = day.settings.model_copy(update={"chat_url": "http://127.0.0.1:1/v1", "chat_model": "m"})
    monkeypatch.setattr(http.app.state.searchers.database, "settings", with_a_model)
    assert [http.get("/v1/me", headers=who).json()["drafts"] for who in (day.ana, day.acme)] == [True, False]
