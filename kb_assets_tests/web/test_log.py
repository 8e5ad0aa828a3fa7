"""The officer's log: what is recorded, how it is read, and how long it lasts."""

import ast
import csv
import getpass
import io
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

import kb_assets
from kb_assets.conversation import new_cases, offers
from kb_assets.db import activity
from kb_assets.db.backup import dump
from kb_assets.db.roles import Role
from kb_assets.db.schema import SCHEMAS
from kb_assets.outbound.switches import Writing
from kb_assets.pipeline import sensitive, withdrawal
from kb_assets.privacy import restoring, retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.officer.runner import HANDLERS
from kb_assets.serving import keys
from kb_assets.serving.keys import Caller
from kb_assets.serving.officer import log
from kb_assets.settings import SensitivePolicy, Settings
from kb_assets.ticket import id_of
from kb_assets_tests.conversation.talking import INVOICE, Customer
from kb_assets_tests.privacy.wording import quoted
from kb_assets_tests.support import HISTORY
from kb_assets_tests.web.serving import app_of, bearer

LOG = "/v1/privacy/log"
ROWS = "SELECT por, papel, acao, chamados, assunto FROM servico.registro WHERE id > %s ORDER BY id"
ME = getpass.getuser()


@pytest.fixture(scope="module")
def office(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("log")) as base, app_of(base) as app:
        scopes = {
            "ana": {},
            "lia": {"is_lead": True},
            "dpo": {"is_officer": True},
            "portal": {"client": "acme"},
        }
        yield SimpleNamespace(base=base, app=app, **{n: bearer(base, n, **s) for n, s in scopes.items()})


@pytest.fixture
def logged(office):
    """Gives the rows that were written since it was last called."""
    last = 0

    def since():
        nonlocal last
        rows = list(map(tuple, office.base.rows(ROWS, [last])))
        (last,) = office.base.column("SELECT max(id) FROM servico.registro")
        return rows

    since()
    return since


def read(office, **wanted):
    return office.app.get(LOG, params=wanted, headers=office.dpo).raise_for_status().json()


def plant(base, by, *moments, tickets=()):
    base.rows(
        "INSERT INTO servico.registro (feito_em, por, papel, acao, chamados) "
        "SELECT unnest(%s::timestamptz[]), %s, 'agent', 'case.read', %s::bigint[]",
        [list(moments), by, list(tickets)],
    )


def ids_in(answer):
    return [each["ticket"] for each in (*answer["suggestions"], *answer["weaker"])]


def test_each_request_that_shows_text_is_one_row_with_its_tickets(office, logged):
    app, ana = office.app, office.ana
    app.get("/v1/tickets/101", headers=ana)
    found = app.post("/v1/suggestions", json={"text": INVOICE}, headers=ana).json()
    app.get("/v1/open-tickets", headers=office.portal)
    for_open = app.get("/v1/tickets/107/suggestions", headers=ana).json()
    verdict = {"question_id": found["question_id"], "ticket": ids_in(found)[0], "helped": True}
    app.post("/v1/feedback", json=verdict, headers=ana)
    app.get("/v1/insights", headers=office.lia)
    assert ids_in(found)
    assert logged() == [
        ("ana", "agent", "case.read", [101], None),
        ("ana", "agent", "case.search", ids_in(found), None),
        ("portal", "customer", "open_ticket.list", [107], None),
        ("ana", "agent", "open_ticket.read", [107, *ids_in(for_open)], None),
        ("lia", "lead", "insights.read", ids_in(found)[:1], None),
    ]


def test_what_shows_nothing_or_changes_nothing_is_not_logged(office, logged):
    assert office.app.get("/v1/tickets/103", headers=office.portal).status_code == 404
    office.app.post("/v1/suggestions", json={"text": "Obrigado!"}, headers=office.ana).raise_for_status()
    office.app.delete("/v1/tickets/102/retirement", headers=office.lia).raise_for_status()
    offers.set_suggestions(office.base.database, "bravo", False)
    assert logged() == []


def test_an_investigation_is_logged_with_its_tickets(office, logged):
    shown = office.app.post("/v1/investigations/ticket", json={"ticket": 104}, headers=office.ana).json()
    office.app.get("/v1/investigations", headers=office.lia)
    opened, listed = logged()
    assert (opened[2], opened[4], listed[:3]) == (
        "investigation.read",
        str(shown["id"]),
        ("lia", "lead", "investigation.list"),
    )
    assert {104, *shown["tickets"]} <= set(opened[3]) == set(listed[3])


def test_the_chats_offer_is_logged_under_its_key_once_however_often_the_page_asks(office, logged):
    app, talk = office.app, "/v1/conversations/c1"
    offers.set_suggestions(office.base.database, "acme", True)
    page = {"Authorization": f"Bearer {app.post(f'{talk}/token', headers=office.portal).json()['token']}"}
    app.post(f"{talk}/turns", json={"idempotency_key": "k", "text": INVOICE}, headers=page)
    for _ in range(2):
        assert "XML autorizado" in app.get(talk, headers=page).text
    assert logged() == [
        (ME, "operator", "self_service.on", [], None),
        ("portal", "customer", "chat.offer", [101], None),
    ]
    assert read(office, action="self_service.on")["entries"][0]["detail"] == "Cliente acme"


def test_a_new_case_is_logged_by_its_protocol(office, logged):
    customer = Customer(office.app.app.state.channel)
    customer.reaches_the_summary()
    customer.clicks("Confirmar")
    (case,) = office.app.get("/v1/new-cases", headers=office.ana).json()
    new_cases.mark_taken(office.base.database, case["id"])
    assert logged() == [
        ("ana", "agent", "new_case.read", [], case["protocol"]),
        (ME, "operator", "new_case.take", [], case["protocol"]),
    ]


def test_a_change_is_logged_under_its_key_or_the_system_login(office, logged):
    base = office.base
    for method in ("PUT", "PUT", "DELETE"):
        office.app.request(method, "/v1/tickets/103/retirement", headers=office.lia)
    keys.add(base.database, "Beto", is_lead=True)
    keys.revoke(base.database, "beto")
    with base.database.connect(Role.JOB) as job:
        Writing.NOTES.turn_on(job, "https://desk.example")
        Writing.NOTES.stop(job, "forbidden")
        Writing.NOTES.turn_off(job)
        sensitive.apply_policy(job, base.settings.model_copy(update={"sensitive": "exclude"}))
    assert logged() == [
        ("lia", "lead", "case.retire", [103], None),
        ("lia", "lead", "case.reinstate", [103], None),
        (ME, "operator", "key.add_lead", [], "Beto"),
        (ME, "operator", "key.revoke", [], "Beto"),
        (ME, "operator", "notes.on", [], None),
        ("kb", "pipeline", "notes.stop", [], None),
        (ME, "operator", "notes.off", [], None),
        (ME, "operator", "sensitive.exclude", [], None),
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE servico.registro SET por = 'outra'",
        "DELETE FROM servico.registro",
        "TRUNCATE servico.registro",
        "INSERT INTO servico.registro (feito_em, por, papel, acao, chamados) VALUES (now(), '', '', '', '{}')",
        "UPDATE servico.relatorio SET corpo = ''",
    ],
)
def test_the_server_can_only_add_to_it(office, statement):
    with (
        office.base.database.connect(Role.SERVICE) as service,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        service.execute(statement)


def test_days_are_those_of_the_desks_zone_and_pages_lose_no_row(office):
    moments = [
        "2020-03-01T02:59Z",
        "2020-03-01T03:00Z",
        *["2020-03-01T12:00Z"] * 3,
        "2020-03-02T02:59Z",
        "2020-03-02T03:00Z",
    ]
    plant(office.base, "Caio", *moments)
    wanted, times = {"person": " caio ", "since": "2020-03-01", "until": "2020-03-01", "limit": 2}, []
    while True:
        page = read(office, **wanted)
        times.append([entry["at"][11:] for entry in page["entries"]])
        if not page["next"]:
            break
        wanted["before"] = page["next"]
    noon = "09:00:00-03:00"
    assert times == [["23:59:00-03:00", noon], [noon, noon], ["00:00:00-03:00"]]
    assert len(read(office, person="caio", action="reading")["entries"]) == 7
    assert read(office, person="caio", action="change")["entries"] == []
    assert "Caio" in office.app.get(f"{LOG}/filters", headers=office.dpo).json()["people"]


def test_a_ticket_goes_by_its_key_even_after_it_is_withdrawn_until_it_is_erased(history):
    dpo, ana = bearer(history, "dpo", is_officer=True), bearer(history, "ana")
    plant(history, "ana", "2020-01-01", tickets=[102, id_of("INC0012345")])
    with app_of(history) as app:

        def found(typed):
            entries = app.get(LOG, params={"ticket": typed}, headers=dpo).json()["entries"]
            return [
                tuple(entry["tickets"][0].values()) for entry in entries if entry["action"] == "case.read"
            ]

        app.get("/v1/tickets/101", headers=ana)
        assert found("#101") == found("sup-101") == [(101, "SUP-101")]
        assert found("inc0012345") == [(id_of("INC0012345"), None)]
        assert found("duplicidade") == found("SUP-%") == found("#") == found("\0x") == []
        with history.database.connect(Role.JOB) as job:
            withdrawal.withdraw(job, [101])
        assert found("sup-101") == [(101, "SUP-101")]
        requests.forget(history.database, Subject(), ["101"], act=True)
        assert (found("sup-101"), found("101")) == ([], [(101, None)])


@pytest.mark.parametrize(
    "query",
    [
        "action=case.burn",
        "since=ontem",
        "since=2025-02-02&until=2025-02-01",
        "limit=0",
        f"before={2**63}",
        f"ticket={'x' * 3000}",
    ],
    ids=lambda query: query[:20],
)
def test_a_filter_that_makes_no_sense_is_refused_by_name(office, query):
    refused = office.app.get(f"{LOG}?{query}", headers=office.dpo)
    assert refused.status_code == 422
    assert query.partition("=")[0] in refused.json()["error"]["message"]


def test_the_download_keeps_text_as_text_and_has_no_ticket_text(office, logged, monkeypatch):
    name = '=HYPERLINK("x";"é")'
    plant(office.base, name, "2019-05-06T12:00Z", tickets=[101, 2**52 + 1])
    office.app.post("/v1/suggestions", json={"text": HISTORY[2]["description"]}, headers=office.ana)
    file = office.app.get(
        f"{LOG}.csv", params={"since": "0001-01-01", "until": "9999-12-31"}, headers=office.dpo
    )
    rows = list(csv.reader(io.StringIO(file.content.decode("utf-8-sig")), delimiter=";"))
    assert rows[-1] == [
        "06/05/2019 09:00:00",
        f"'{name}",
        "equipe",
        "Abriu um caso",
        f"#SUP-101 #{2**52 + 1}",
        "",
    ]
    assert logged()[-1] == ("dpo", "officer", "log.download", [], None)
    assert quoted(HISTORY, file.text + str(read(office, limit=200)) + str(office.base.rows(ROWS, [0]))) == []
    monkeypatch.setattr(log, "MOST_DOWNLOADED", 2)
    assert office.app.get(f"{LOG}.csv", headers=office.dpo).status_code == 413


@pytest.mark.parametrize(
    ("days", "lasts"),
    [({}, 184), ({"log_days": 30}, 30), ({"log_days": 0}, 0), ({"log_days": 7, "activity_days": 400}, 400)],
)
def test_it_lasts_six_months_unless_a_term_is_set(days, lasts):
    assert Settings(**days).activity_lasts == lasts


def test_it_expires_with_no_setting_and_so_do_ended_requests(history):
    old, recent = (datetime.now(UTC) - timedelta(days=days) for days in (185, 183))
    plant(history, "velha", old, tickets=[101])
    plant(history, "nova", recent)
    history.rows(
        "INSERT INTO servico.pedido (tipo, por, feito_em, concluido_em) "
        "VALUES ('report', 'velha', %(at)s, %(at)s), ('report', 'nova', %(at)s, NULL)",
        {"at": old},
    )
    history.rows("DELETE FROM pronto.fio")
    assert retention.expire(history.database)["activity_rows_deleted"] == 3  # The third is the key SUP-101.
    assert history.column("SELECT por FROM servico.registro UNION ALL SELECT por FROM servico.pedido") == [
        "nova",
        "nova",
    ]


def test_an_erased_person_is_renamed_in_it_and_a_restore_keeps_what_came_since(history, tmp_path):
    her, names = (
        "Xandoquina Quagliotei",
        "SELECT por, acao, chamados, assunto, cliente FROM servico.registro ORDER BY feito_em",
    )
    keys.add(history.database, her)
    offers.set_suggestions(history.database, her, True)
    history.rows(
        "DELETE FROM servico.credencial; DELETE FROM servico.autoatendimento"
    )  # Only the log has her.
    history.rows("INSERT INTO servico.pedido (tipo, por) VALUES ('report', %s)", [her])
    with history.database.connect(Role.SERVICE) as service:
        activity.record(service, Caller(her), "case.read", [101])
    dump.backup(history.database, tmp_path / "b.kbbackup")
    receipt = requests.forget(
        history.database, Subject(names=(her,)), act=True, logged_as=activity.operator()
    )
    made, switched, seen, erased = history.rows(names)
    assert (receipt["outcome"], "xandoquina" in history.dump().lower()) == ("erased", False)
    assert seen.por == made.assunto == history.column("SELECT por FROM servico.pedido")[0]
    assert (seen.chamados, switched.cliente[:8]) == ([101], "apagado-")
    assert erased[:4] == (ME, "erasure.run", [], receipt["receipt"])

    assert (
        restoring.restore(history.database, tmp_path / "b.kbbackup", replace=True).counts["log_entries"] == 1
    )
    *kept, restored = history.rows(names)
    assert [row[1:3] for row in kept] == [row[1:3] for row in (made, switched, seen, erased)]
    assert restored[:2] == (ME, "base.restore")
    assert "xandoquina" not in history.dump().lower()


def actions_in_the_source():
    """Whatever looks like `noun.verb` in a module that writes to the log, and `request.KIND` for each handler."""
    found = {f"request.{kind}" for kind in HANDLERS}
    for file in Path(kb_assets.__file__).parent.rglob("*.py"):
        if re.search(r"\bactivity\.record|db\.activity import", source := file.read_text(encoding="utf-8")):
            nodes = ast.walk(ast.parse(source))
            texts = [
                each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str)
            ]
            found |= {text for text in texts if re.fullmatch(r"[a-z_]+\.[a-z_]*[a-z]", text)}
    files = ("toml", "csv", "json", "jsonl", "html", "md", "abandoned")
    return {each for each in found if each.split(".")[0] not in SCHEMAS and each.split(".")[1] not in files}


def test_every_action_in_the_source_has_its_portuguese():
    roles = ("agent", "lead", "officer", "customer")
    composed = {f"key.add_{role}" for role in roles} | {
        f"sensitive.{each}" for each in SensitivePolicy.__args__
    }
    composed |= {f"group.add_{role}" for role in roles[:3]}
    composed |= {f"{switch}.{turn}" for switch in Writing for turn in ("on", "off", "stop")}
    found = actions_in_the_source()
    assert {"case.read", "chat.offer", "investigation.reject", "request.report"} <= found
    assert (found | composed) - log.LABELS.keys() == set()
    assert {*roles, "none", activity.operator().role, activity.PIPELINE.role} == log.WORDS["roles"].keys()
