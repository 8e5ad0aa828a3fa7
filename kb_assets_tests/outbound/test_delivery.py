"""How the outbox treats a webhook's replies, against a receiver that verifies with the official library."""

import base64
import hmac
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import repeat

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from kb_assets.cli.serving import webhook as commands
from kb_assets.conversation import new_cases
from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.outbound import endpoint, gate, outbox
from kb_assets.outbound.webhook import NotTaken, signed, target
from kb_assets.pipeline.status import read_status
from kb_assets.privacy import retention
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.settings import Settings
from kb_assets_tests.outbound.fake_webhook import DRIP, receiving
from kb_assets_tests.support import warmed

PLAIN = "um-segredo-inventado-de-teste-2"
NEW_CASE = """
    WITH caso AS (
        INSERT INTO servico.caso_novo (id, cliente, conversa, referencia, campos, propostos)
        VALUES (gen_random_uuid(), 'acme', 'c', '', '{"descricao": "Férias sem média"}', '{}') RETURNING id)
    INSERT INTO servico.entrega (tipo, assunto) SELECT 'case.confirmed', id FROM caso"""
TIME_PASSES = """
    UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em < 'infinity';
    UPDATE servico.webhook SET pausa_ate = now()"""
WAIT = "SELECT max(extract(epoch FROM proxima_em - now()))::float8 FROM servico.entrega"
PAUSE = "SELECT extract(epoch FROM pausa_ate - now())::float8 FROM servico.webhook"


@pytest.fixture(scope="module")
def shared(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("delivery")) as copy, warmed(copy):
        yield copy


@pytest.fixture
def base(shared):
    shared.rows("DELETE FROM servico.caso_novo; DELETE FROM servico.entrega; DELETE FROM servico.webhook")
    shared.rows(NEW_CASE)
    return shared


@pytest.fixture
def receiver(base):
    with receiving(base) as running:
        yield running


@pytest.fixture
def kb_webhook(base, receiver, monkeypatch, capsys):
    def run(command):
        for name, value in base.settings.environment().items():
            monkeypatch.setenv(name, value)
        getattr(commands, command)()
        return capsys.readouterr().out

    return run


def deliver(base, later=False):
    if later:
        base.rows(TIME_PASSES)
    return outbox.deliver(base.database, new_cases.EVENTS)["delivered"]


def waiting(base):
    with open_cleaner(base.database) as cleaner:
        return new_cases.cases(cleaner, None, waiting=True)


def test_retries_end_after_three_days_and_the_case_waits_until_it_is_sent_again(base, receiver, kb_webhook):
    receiver.failures, waits = repeat(500), []
    for _ in range(9):
        deliver(base, later=True)
        waits += base.column(WAIT)
    assert waits == sorted(waits) and 75 <= sum(waits) / 3600 <= 84
    for _ in range(2):
        deliver(base, later=True)
    assert len(receiver.received) == 10

    base.rows(
        "INSERT INTO servico.entrega (tipo, assunto, proxima_em) VALUES ('check.failed', '', 'infinity')"
    )
    base.configure(log_days=0)
    retention.expire(base.database)
    assert base.column("SELECT tipo FROM servico.entrega") == ["case.confirmed"]
    (case,) = waiting(base)
    assert (case.state, case.failure, case.next_attempt_at) == ("undelivered", "webhook_http_500", None)
    assert "kb webhook resend" in read_status(base.database)["warnings"][-1]
    assert kb_webhook("status").splitlines()[3].split()[:3] == ["case.confirmed", "1", "1"]

    receiver.failures = iter([500])
    assert "due again: 1" in kb_webhook("resend")
    assert (deliver(base), deliver(base, later=True), waiting(base)) == (0, 1, [])
    (queued_at,) = base.column("SELECT criada_em FROM servico.entrega")
    assert all(event == receiver.received[0] for event in receiver.received)
    assert datetime.fromisoformat(receiver.received[0]["timestamp"]) == queued_at


def test_410_disables_the_endpoint_until_the_operator_turns_it_on(base, receiver, kb_webhook):
    base.rows(NEW_CASE)
    receiver.failures = iter([410])
    assert (deliver(base), deliver(base, later=True), len(receiver.received)) == (0, 0, 1)
    assert [case.state for case in waiting(base)] == ["undelivered"] * 2
    assert "answered 410" in read_status(base.database)["warnings"][-1]
    assert "is off" in (shown := kb_webhook("status")) and "token-no-caminho" not in shown
    with pytest.raises(KbError, match="webhook_disabled"):
        kb_webhook("resend")
    kb_webhook("on")
    assert deliver(base) == 2
    assert base.column("SELECT acao FROM servico.registro")[-2:] == ["webhook.stop", "webhook.on"]


def test_a_410_outlasts_a_process_without_the_setting_but_not_a_new_url(base, receiver):
    receiver.failures = iter([410])
    deliver(base)
    with base.database.connect(Role.JOB) as job:
        endpoint.adopt(job, Settings())
    assert deliver(base, later=True) == 0
    base.configure(webhook_url=f"{receiver.origin}/outro")
    assert deliver(base) == 1


@pytest.mark.parametrize(("status", "calls"), [(429, 1), (502, 1), (504, 1), (500, 2)])
def test_an_overloaded_receiver_slows_every_event(base, receiver, status, calls):
    base.rows(NEW_CASE)
    receiver.failures = repeat(status)
    deliver(base)
    assert len(receiver.received) == calls


def test_retry_after_holds_back_the_event_and_the_endpoint(base, receiver):
    base.rows(NEW_CASE)
    receiver.failures, receiver.retry_after = iter([503]), "7200"
    assert (deliver(base), deliver(base), len(receiver.received)) == (0, 0, 1)
    assert base.column(WAIT) + base.column(PAUSE) == pytest.approx([7200] * 2, abs=300)
    assert all(case.next_attempt_at > datetime.now(UTC) + timedelta(hours=1) for case in waiting(base))
    assert deliver(base, later=True) == 2


@pytest.mark.parametrize(
    ("header", "hours"),
    [
        (timedelta(hours=2), 2),
        (timedelta(hours=-2), 0),
        ("9" * 5000, 24),
        ("-5", 0),
        ("nan", 0),
        ("²", 0),
        ("", 0),
    ],
    ids=range(7),
)
def test_retry_after_may_be_a_date_and_is_bounded(header, hours):
    if isinstance(header, timedelta):
        header = format_datetime(datetime.now(UTC) + header, usegmt=True)
    assert NotTaken("http_503", header).asked_wait / timedelta(hours=1) == pytest.approx(hours, abs=0.1)


def test_a_receiver_that_drips_meets_the_timeout(base, receiver, monkeypatch):
    assert 15 <= gate.WEBHOOK_SECONDS <= 30
    monkeypatch.setattr(gate, "WEBHOOK_SECONDS", 0.1)
    receiver.failures = iter([DRIP])
    assert deliver(base) == 0
    assert [case.failure for case in waiting(base)] == ["webhook_timeout"]
    assert base.column("SELECT pausas FROM servico.webhook") == [1]


def test_a_call_that_hangs_in_another_process_holds_up_neither_a_load_nor_the_helpdesk(base, receiver):
    base.rows("INSERT INTO servico.entrega (tipo, assunto) VALUES ('note.remove', '1')")
    events = {**new_cases.EVENTS, "note.remove": outbox.Sender(lambda delivery: True)}
    with base.database.connect(Role.JOB) as other, holding(other, Lock.WEBHOOK):
        assert (outbox.deliver(base.database, events)["delivered"], receiver.received) == (1, [])


def test_the_helpdesks_events_never_end_and_ignore_the_webhooks_state(base, receiver):
    receiver.failures = iter([410])
    deliver(base)
    base.rows("UPDATE servico.entrega SET tipo = 'ticket.open', tentativas = 500")

    def down(delivery):
        raise KbError("source_unreachable", "It is down.")

    outbox.deliver(base.database, {"ticket.open": outbox.Sender(down)})
    assert base.column(WAIT) == pytest.approx([3600], abs=300)
    assert [(case.state, case.failure) for case in waiting(base)] == [("failed", "source_unreachable")]


def by_the_manual(body, headers):
    content = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.digest(PLAIN.encode(), content, "sha256")).decode()
    if headers["webhook-signature"] != f"v1,{expected}":
        raise WebhookVerificationError
    return json.loads(body)


@pytest.mark.parametrize(
    ("verify", "rejected"),
    [
        (by_the_manual, 0),
        (Webhook("whsec_" + base64.b64encode(PLAIN.encode()).decode()).verify, 0),
        (Webhook(PLAIN).verify, 1),
    ],
)
def test_a_plain_secret_verifies_by_the_manual_and_in_the_library(base, receiver, verify, rejected):
    base.configure(webhook_secret=PLAIN)
    receiver.verify = verify
    assert deliver(base) + deliver(base, later=True) == 1
    base.rows(NEW_CASE)
    receiver.failures = iter([500])
    assert (deliver(base), deliver(base, later=True), receiver.rejected) == (0, 1, rejected)


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("https://desk.example/x", None, "16 bytes"),
        ("https://desk.example/x", "whsec_Y3VydG8=", "16 bytes"),
        ("https://desk.example/x", "whsec_isto não é base64, e é bem comprido", "not Base64"),
        ("https://desk.example/x", "whsec_" + "a" * 41, "not Base64"),
        ("desk.example/x", "s" * 20, "KB_WEBHOOK_URL"),
        ("https://desk.example:porta/x", "s" * 20, "KB_WEBHOOK_URL"),
    ],
)
def test_a_malformed_setting_is_named(url, secret, cause):
    with pytest.raises(KbError, match=cause):
        target(Settings(webhook_url=url, webhook_secret=secret))


@pytest.mark.parametrize("encoded", ["a2tr" * 8 + "aw", "ab-_" * 12, "a2tr" * 8 + "\naw==\n"])
def test_a_prefixed_secret_that_the_library_reads_is_read_alike(encoded):
    secret = f"whsec_{encoded}"
    key = target(Settings(webhook_url="https://desk.example/x", webhook_secret=secret)).key
    body, headers = signed([key], "1", "case.confirmed", datetime.now(UTC), {})
    assert Webhook(secret).verify(body, headers)["id"] == "1"
