"""An emergency or a request for a person, from the customer's turn to the staff."""

import json

import pytest

from kb_assets.conversation import alerts
from kb_assets.conversation.store import Store
from kb_assets.defs.outbox import EVENTS
from kb_assets.outbound import outbox
from kb_assets.privacy import retention
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import VACATION, Customer
from kb_assets_tests.outbound import fake_webhook
from kb_assets_tests.support import PASSWORD
from kb_assets_tests.web.serving import app_of, bearer

PERSON = "quero falar com um atendente"


@pytest.fixture(scope="module")
def app(shared):
    with app_of(shared) as app:
        app.headers.update(bearer(shared, "ana"))
        yield app


@pytest.fixture(autouse=True)
def _no_alerts(shared):
    shared.rows("DELETE FROM servico.alerta; DELETE FROM servico.entrega; DELETE FROM servico.registro")


def listed(app, **query):
    return app.get("/v1/alerts", params=query).raise_for_status().json()


def attend(app, alert):
    return app.put(f"/v1/alerts/{alert['id']}/attendance", params={"kind": alert["kind"]}).status_code


def test_repeats_make_one_alert_with_the_words_so_far_and_the_protocol(shared, local, app):
    customer = Customer(local, "bravo")
    customer.reaches_the_summary(f"{VACATION} senha: {PASSWORD}")
    assert listed(app) == []
    for _ in range(3):
        customer.says("socorro")
    customer.again(customer.sent)
    customer.says("continuar")
    confirmation = customer.clicks("Confirmar").reply
    (alert,) = listed(app)
    assert (alert["kind"], alert["client"], alert["times_asked"]) == ("emergency", "bravo", 3)
    said = [each["text"] for each in alert["said"]]
    assert (said[0], said.count("socorro")) == (f"{VACATION} senha: [SEGREDO]", 1)
    assert alert["protocol"] in confirmation
    assert 'kb_chat_alerts{kind="emergency"} 1.0' in app.get("/metrics").text
    assert shared.column("SELECT tipo FROM servico.entrega") == ["case.confirmed"]

    assert listed(app) == [alert]
    assert [attend(app, alert), attend(app, alert), listed(app)] == [204, 204, []]
    assert app.get("/v1/alerts/count").json()["emergency"] == 0
    assert shared.rows("SELECT por, acao, assunto FROM servico.registro ORDER BY id") == [
        ("ana", "alert.read", alert["code"]),
        ("ana", "alert.attend", alert["code"]),
    ]
    customer.says("emergência")
    second, first = listed(app, attended=True)
    assert (second["attended_at"], second["protocol"], first["said"]) == (None, None, alert["said"])


def test_the_turn_and_its_alert_are_one_transaction(shared, local, monkeypatch):
    customer = Customer(local)
    customer.says("continuar")
    monkeypatch.setattr(Store, "_alert_staff", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        customer.says("socorro")
    monkeypatch.undo()
    customer.again(customer.sent)
    assert shared.column("SELECT pedidos FROM servico.alerta") == [1]


def test_a_request_for_a_person_that_became_an_emergency_is_not_attended_unseen(local, app):
    customer = Customer(local)
    customer.says(PERSON)
    (seen,) = listed(app)
    customer.says("socorro")
    customer.says(PERSON)
    assert (seen["kind"], attend(app, seen)) == ("person", 409)
    (worse,) = listed(app)
    assert (worse["id"], worse["kind"], attend(app, worse)) == (seen["id"], "emergency", 204)


def test_one_customer_buries_nobody_in_the_list_or_on_the_webhook(shared, app):
    with fake_webhook.receiving(shared) as receiver:
        shared.configure(webhook_alerts=True)
        outbox.deliver(shared.database, EVENTS)  # A new address would get everything at once.
        with channel_of(shared) as channel:
            for _ in range(13):
                Customer(channel).says("socorro")
            shared.rows(
                "UPDATE servico.entrega SET proxima_em = now() + '1 day' WHERE proxima_em > criada_em"
            )
            waiting, worse, attended = (Customer(channel, "bravo") for _ in range(3))
            for customer in (waiting, waiting, worse, attended):
                customer.says(PERSON)
            assert [attend(app, each) for each in listed(app) if each["conversation"] == attended.name] == [
                204
            ]
            assert outbox.deliver(shared.database, EVENTS)["delivered"] == 12
            for _ in range(2):
                worse.says("socorro")
                outbox.deliver(shared.database, EVENTS)
        shared.configure(webhook_alerts=False)
        shared.rows("UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL")
        assert outbox.deliver(shared.database, alerts.EVENTS)["delivered"] == 0
    shared.configure(webhook_url=None)
    found = listed(app, limit=6)
    order = [f"{each['client']} {each['kind']}" for each in found]
    flood = "acme emergency"
    assert order == [flood, "bravo emergency", flood, flood, "bravo person", flood]
    *_, as_person, as_emergency = receiver.received
    facts = {"id": found[1]["id"], "client": "bravo", "conversation": worse.name}
    assert (len(receiver.received), as_emergency["type"]) == (13, "alert.raised")
    assert [as_person["data"], as_emergency["data"]] == [
        facts | {"kind": kind} for kind in ("person", "emergency")
    ]


def test_the_operator_reads_and_attends_them(shared, local):
    for client in ("acme", "acme", "bravo"):
        Customer(local, client).says("socorro")
    assert "socorro" in shared.kb_here("chat", "alerts").stdout
    assert "2" in shared.kb_here("chat", "attend", "--client", "acme").stdout
    (left,) = json.loads(shared.kb_here("chat", "alerts", "--json").stdout)
    shared.kb_here("chat", "attend", left["code"].upper())
    assert "No alert is waiting" in shared.kb_here("chat", "alerts").stdout


def test_retention_takes_the_words_and_leaves_an_alert_that_nobody_attended(shared, local, app):
    for _ in range(2):
        Customer(local).says("socorro")
    first, second = listed(app)
    attend(app, first)
    shared.configure(conversation_days=0)
    retention.expire(shared.database)
    assert listed(app, attended=True) == [second | {"conversation": None, "said": []}]
