"""The API on a base of two customers."""

import json
import re
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from kb_assets.serving import keys
from kb_assets.web.access import MAX_BODY_BYTES
from kb_assets_tests.reference.routes import all_routes, roles_of
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, ticket
from kb_assets_tests.web.serving import app_of, bearer

ASKED = {"text": "a SEFAZ acusa duplicidade ao transmitir a nota fiscal"}
TWIN = {**HISTORY[0], "id": 111, "key": "SUP-111", "client": "bravo"}
OPEN = [
    ticket(number, "Nota com duplicidade", f"{ASKED['text']}, {word}", client=client, status="open")
    for number, client, word in ((301, "acme", "urgente"), (302, "bravo", "jabuticaba"))
]
ACMES = {101, 102, 106, 107, 301}


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("desk")) as base:
        base.configure(ticket_url="https://desk.example/{key}?id={id}")
        base.database.create()
        who = {"acme": bearer(base, "acme", "acme"), "bravo": bearer(base, "bravo", "bravo")}
        who |= {"agent": bearer(base, "agent"), "lead": bearer(base, "lead", is_lead=True)}
        base.load([*HISTORY, TWIN, *OPEN])
        with app_of(base) as app:
            yield SimpleNamespace(base=base, app=app, **who)


def ask(desk, who, **fields):
    return desk.app.post("/v1/suggestions", json={**ASKED, **fields}, headers=who)


def named(answer):
    return {number for each in answer["suggestions"] for number in (each["ticket"], *each["duplicates"])}


def test_it_answers_as_the_command_line_does(desk):
    answer = ask(desk, desk.agent, text=f"{ASKED['text']}, CPF {CPF}", k=2).json()
    expected = asdict(desk.base.suggest(f"{ASKED['text']}, CPF {CPF}", k=2))
    assert answer.keys() - expected.keys() == {"question_id", "incidents"}
    assert answer["question"].endswith("CPF [CPF]")
    for got, wanted in zip(answer["suggestions"], expected["suggestions"], strict=True):
        assert {**got, "closed_at": None, "score": None} == {**wanted, "closed_at": None, "score": None}
        assert "duplicidade" in got["matched"]
    assert named(ask(desk, desk.agent, client="bravo", before="2024-02-01").json()) == {111}


def test_every_data_route_needs_a_key_in_force(desk):
    revoked = bearer(desk.base, "gone")
    assert desk.app.get("/v1/me", headers=revoked).status_code == 200
    keys.revoke(desk.base.database, "GONE")
    paths = desk.app.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths.keys() - {"/health", "/metrics"} for method in paths[path]]
    assert len(routes) >= 10
    for method, path in routes:
        for headers in (
            {},
            revoked,
            {"Authorization": "Bearer kb_inventada"},
            {"Authorization": "Basic eA=="},
        ):
            reply = desk.app.request(method, path.replace("{ticket}", "101"), headers=headers, content="{")
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), path


def test_the_reference_names_the_roles_that_each_route_admits(desk):
    officer = bearer(desk.base, "officer", is_officer=True)
    callers = {"customer": desk.acme, "agent": desk.agent, "lead": desk.lead, "officer": officer}
    for route in filter(roles_of, all_routes()):
        # With no such ticket and no body, an admitted request changes nothing that other tests read.
        [method], path = route.methods, re.sub(r"\{\w+\}", "99999999", route.path_format)
        body = {"idempotency_key": "1", "text": "continuar"} if path.endswith("/turns") else None
        admitted = tuple(
            role
            for role, key in callers.items()
            if desk.app.request(method, path, json=body, headers=key).status_code != 403
        )
        assert admitted == roles_of(route), f"{method} {path}"


def test_a_key_is_stored_only_as_a_hash(desk):
    assert desk.agent["Authorization"].split()[1][3:] not in desk.base.dump()


def test_a_customer_gets_nothing_of_another_by_any_route(desk):
    staff = ask(desk, desk.agent).json()
    folded = ask(desk, desk.agent, text="nota rejeitada, rejeição 539", ranking="bm25").json()["suggestions"][
        0
    ]
    assert {folded["ticket"], *folded["duplicates"]} == {101, 111}
    assert named(ask(desk, desk.acme, text="nota rejeitada, rejeição 539").json()) == {101}
    assert ask(desk, desk.acme, ranking="vectors").status_code == 403
    assert (
        ask(desk, desk.acme, text="Falei com Olegario Bittencourt").json()["question"] == "Falei com [PESSOA]"
    )
    stored = desk.app.get("/v1/tickets/301/suggestions", headers=desk.agent).json()
    assert named(stored) - ACMES

    for answer in (ask(desk, desk.acme), desk.app.get("/v1/tickets/301/suggestions", headers=desk.acme)):
        assert {101} <= named(answer.json()) <= ACMES
        assert "bravo" not in answer.text
        assert "citado" not in answer.text  # Only a ticket of bravo cites 101.
    assert named(ask(desk, desk.acme, client="bravo").json()) == set()
    for path in ("open-tickets", "open-tickets?client=bravo", "filters"):
        assert "bravo" not in desk.app.get(f"/v1/{path}", headers=desk.acme).text
    missing = desk.app.get("/v1/tickets/999", headers=desk.acme)
    for other in (104, 105):
        assert desk.app.get(f"/v1/tickets/{other}", headers=desk.acme).content == missing.content
    assert desk.app.get("/v1/tickets/302/suggestions", headers=desk.acme).status_code == 404
    verdict = {"question_id": staff["question_id"], "ticket": min(named(staff)), "helped": True}
    assert desk.app.post("/v1/feedback", json=verdict, headers=desk.acme).status_code == 404


def test_a_customers_own_sql_reads_only_its_open_tickets_and_answers(desk):
    with desk.base.database.connect_as_customer("acme") as acme:
        assert set(acme.all(int, "SELECT chamado FROM pronto.aberto")) == {107, 301}
        rows = acme.all(tuple, "SELECT chamado, da_equipe FROM pronto.sugestao")
        assert sorted(map(tuple, rows)) == [(107, False), (301, False)]


def test_only_a_lead_retires_and_sees_the_statistics(desk):
    for who in (desk.agent, desk.acme):
        assert desk.app.put("/v1/tickets/101/retirement", headers=who).status_code == 403
        assert desk.app.delete("/v1/tickets/101/retirement", headers=who).status_code == 403
        assert desk.app.get("/v1/insights", headers=who).status_code == 403


def test_a_thread_comes_message_by_message_without_internal_notes(desk):
    case = desk.app.get("/v1/tickets/101", headers=desk.acme).json()
    assert case["description"].startswith("A SEFAZ devolve")
    assert case["description"].endswith("[SEGREDO]")
    first = case["messages"][0]
    assert (first["role"], first["is_solution"], first["text"]) == (
        "agent",
        True,
        f"[CLIENTE], {case['solution']}",
    )
    assert case["url"] == "https://desk.example/SUP-101?id=101"
    assert not [word for word in ("quasar", CPF, PASSWORD) if word in json.dumps(case)]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (json.dumps({"text": "palavra " * 7000}), 413, "question_too_long"),
        (" " * (MAX_BODY_BYTES + 1), 413, "too_large"),
        ('{"text": " "}', 422, "empty_question"),
        ('{"text": "nota", "k": 0}', 422, "invalid_request"),
        ('{"text": "nota", "client": ""}', 422, "invalid_request"),
        ('{"text": "nota", "before": "quasar"}', 422, "invalid_request"),
        ('{"text": "nota", "ranking": "quasar"}', 422, "unknown_ranking"),
        ('{"text": ["quasar"]}', 422, "invalid_request"),
        ('{"text": "quasar', 422, "invalid_request"),
        ("[" * 100_000, 400, "http_400"),
    ],
    ids=range(10),
)
def test_bad_input_is_refused_without_being_repeated(desk, body, status, code):
    headers = {**desk.agent, "Content-Type": "application/json"}
    reply = desk.app.post("/v1/suggestions", content=body, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, code)
    assert "quasar" not in reply.text


@pytest.mark.parametrize(
    "text", ["' & | :* \\ nota", "nota \x00 fiscal", "nota \ud800 fiscal", "😀" * 50_000], ids=range(4)
)
def test_odd_text_gets_an_answer_or_a_refusal(desk, text):
    headers = {**desk.agent, "Content-Type": "application/json"}
    reply = desk.app.post("/v1/suggestions", content=json.dumps({"text": text}), headers=headers)
    assert reply.status_code in (200, 422)


def test_the_rate_limit_is_for_each_key(desk, monkeypatch):
    monkeypatch.setattr(desk.base, "settings", desk.base.settings.model_copy(update={"rate_limit": 2}))
    with app_of(desk.base) as app:
        replies = [app.get("/v1/me", headers=who) for who in (desk.agent, desk.agent, desk.agent, desk.acme)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    assert replies[2].headers["Retry-After"] == "60"


def test_metrics_name_routes_and_nothing_that_a_caller_typed(desk):
    desk.app.get("/v1/tickets/101", headers=desk.acme)
    desk.app.get("/quasar")
    metrics = desk.app.get("/metrics").text
    assert 'route="/v1/tickets/{ticket}",status="200"' in metrics
    assert not [word for word in ("quasar", "acme") if word in metrics]


def test_it_goes_on_after_the_database_drops_its_connections(desk):
    assert ask(desk, desk.acme).status_code == 200
    desk.base.rows(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert ask(desk, desk.acme).status_code == 200
    assert desk.app.get("/health").json() == {"status": "ok"}
