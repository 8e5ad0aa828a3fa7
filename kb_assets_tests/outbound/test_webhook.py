"""Suggestions pushed to the operator's webhook."""

import dagster as dg
import pytest

from kb_assets.defs.outbox import EVENTS, entrega_job, outbox_sensor
from kb_assets.outbound import outbox
from kb_assets.pipeline.status import read_status
from kb_assets_tests.outbound.fake_webhook import receiving
from kb_assets_tests.pipeline.test_open_tickets import OPEN, SOLVED
from kb_assets_tests.support import CPF, PASSWORD

DUE_NOW = "UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL"


@pytest.fixture(scope="module")
def solved(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("solved")) as base:
        base.load(SOLVED)
        yield base


@pytest.fixture
def base(server, solved, tmp_path):
    """A copy of a base with the solved tickets, so that each test loads only what it adds."""
    with server.copy_of(solved, tmp_path) as copy:
        yield copy


@pytest.fixture
def receiver(base):
    with receiving(base) as running:
        yield running


def test_an_event_is_signed_recorded_and_sent_only_when_it_is_news(base, receiver):
    base.load([*SOLVED, OPEN])
    (event,) = receiver.received
    assert (event["type"], event["data"]["ticket"]) == ("suggestions.ready", 301)
    assert {each["ticket"] for each in event["data"]["suggestions"]} == {101, 104}
    assert not [word for word in (CPF, PASSWORD, "Zuleide", "quasar", "jabuticaba") if word in str(event)]
    ledger = base.rows("SELECT destino, finalidade, chamado FROM servico.transferencia ORDER BY 3")
    assert ledger == [(receiver.origin, "webhook", 101), (receiver.origin, "webhook", 104)]
    base.load([*SOLVED[:4], OPEN])
    assert len(receiver.received) == 1
    base.load([*SOLVED[1:4], OPEN])
    assert [each["ticket"] for each in receiver.received[1]["data"]["suggestions"]] == [104]


def test_an_event_names_a_ticket_with_a_text_id_by_it(base, receiver):
    base.load([*SOLVED, {**OPEN, "id": "INC0012345"}])
    assert [event["data"]["key"] for event in receiver.received] == ["INC0012345"]


def test_planted_data_is_withheld(base, receiver):
    base.load([*SOLVED, OPEN], until="pronto/sugestao")
    base.rows(f"UPDATE pronto.caso SET solucao = 'Use {CPF}' WHERE chamado = 104")
    base.catch_up()
    (event,) = receiver.received
    assert CPF not in str(event)
    assert {each["ticket"]: each["withheld"] for each in event["data"]["suggestions"]} == {
        101: False,
        104: True,
    }


def test_a_failure_is_retried_by_the_sensor_under_the_same_id(base, receiver):
    receiver.failures = iter([500, 307])
    base.load([*SOLVED, OPEN])
    assert any("webhook_http_500" in warning for warning in read_status(base.database)["warnings"])
    resources = {"base": base.database}
    for _ in range(2):
        with (
            dg.DagsterInstance.ephemeral() as instance,
            dg.build_sensor_context(instance, resources=resources) as context,
        ):
            assert isinstance(outbox_sensor(context), dg.SkipReason)
            base.rows(DUE_NOW)
            assert isinstance(outbox_sensor(context), dg.RunRequest)
            instance.create_run_for_job(entrega_job)
            assert "waiting" in outbox_sensor(context).skip_message
            assert int(entrega_job.run_tags["dagster/priority"]) > 0
        assert entrega_job.execute_in_process(resources=resources).success
    assert (len(receiver.received), len({event["id"] for event in receiver.received})) == (3, 1)
    assert base.rows("SELECT tentativas, proxima_em, falha FROM servico.entrega") == [(3, None, None)]


def test_what_a_run_has_no_time_for_waits_for_the_next(base, receiver):
    receiver.failures = iter([503])
    base.load([*SOLVED, OPEN])
    base.rows(DUE_NOW)
    assert outbox.deliver(base.database, EVENTS, seconds=0)["delivered"] == 0
    assert outbox.deliver(base.database, EVENTS)["delivered"] == 1


def test_a_step_leaves_alone_a_webhook_that_is_in_trouble(base, receiver):
    receiver.failures = iter([504])
    base.load([*SOLVED, OPEN])
    base.rows(
        f"{DUE_NOW}; UPDATE servico.webhook SET pausa_ate = now(); UPDATE controle.aberto SET sugerido_em = NULL"
    )
    base.catch_up()
    assert len(receiver.received) == 1
    assert outbox.deliver(base.database, EVENTS)["delivered"] == 1


def test_nothing_is_sent_for_a_ticket_that_was_withdrawn_meanwhile(base, receiver):
    receiver.failures = iter([503])
    base.load([*SOLVED, OPEN])
    base.read([*SOLVED, {**OPEN, "confidential": True}])
    base.rows(DUE_NOW)
    assert outbox.deliver(base.database, EVENTS)["delivered"] == 0
    assert len(receiver.received) == 1


def test_a_webhook_that_is_set_later_gets_the_open_tickets(base):
    base.load([*SOLVED, OPEN])
    with receiving(base) as receiver:
        base.catch_up()
    assert [event["data"]["ticket"] for event in receiver.received] == [301]
