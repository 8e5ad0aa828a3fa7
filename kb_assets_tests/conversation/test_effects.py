"""Delivery of a confirmed case, and what erasure, withdrawal and retention do to conversations."""

import json

import pytest

from kb_assets.conversation import new_cases, offers
from kb_assets.defs.outbox import EVENTS
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import INVOICE, VACATION, Customer
from kb_assets_tests.outbound import fake_webhook
from kb_assets_tests.support import CPF, PASSWORD

WORDS = f"Sou Iolanda Quaresma Vilhena, CPF {CPF}, estou com depressão. {VACATION}"


@pytest.fixture
def channel(own):
    with channel_of(own) as opened:
        yield opened


def confirmed(channel, text, **who):
    customer = Customer(channel, **who)
    customer.reaches_the_summary(text)
    customer.send(choice_id=customer.option("Confirmar"), message_ref="m-7")
    return customer


def test_a_case_goes_signed_as_written_with_a_stable_id_and_is_recorded_as_the_exception(own, channel):
    customer = confirmed(channel, f"{WORDS} senha: {PASSWORD}")
    Customer(channel).reaches_the_summary(INVOICE)
    with fake_webhook.receiving(own) as receiver:
        receiver.failures = iter([500])
        for _ in range(3):
            outbox.deliver(own.database, EVENTS)
            own.rows("UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL")
    first, second = receiver.received
    assert (first, first["type"]) == (second, "case.confirmed")
    case = first["data"]
    assert case["fields"]["descricao"] == f"{WORDS} senha: [SEGREDO]"
    assert (case["client"], case["conversation"], case["message_ref"]) == ("acme", customer.name, "m-7")
    assert case["protocol"] in customer.last.reply
    ledger = own.rows("SELECT DISTINCT destino, finalidade, bloqueio FROM servico.transferencia")
    assert ledger == [(receiver.origin, "new_case", None)]


def test_cases_taken_during_a_delivery_run_are_neither_queued_again_nor_sent(own, channel):
    for text in (VACATION, INVOICE):
        confirmed(channel, text)

    def take_both_and_fail():
        for case in own.column("SELECT id::text FROM servico.caso_novo"):
            new_cases.mark_taken(own.database, case)
        yield 500

    with fake_webhook.receiving(own) as receiver:
        receiver.failures = take_both_and_fail()
        outbox.deliver(own.database, EVENTS)
    assert len(receiver.received) == 1
    assert own.rows("SELECT proxima_em, falha FROM servico.entrega") == [(None, "taken")] * 2


def test_with_no_webhook_a_case_waits_for_the_operator_even_past_its_term(own, channel):
    confirmed(channel, VACATION)
    own.configure(bruto_days=30)
    assert "conversations_deleted" not in retention.expire(own.database)
    own.configure(conversation_days=0)
    assert retention.expire(own.database)["conversations_deleted"] == 1
    assert own.rows("SELECT FROM servico.turno") == []
    (case,) = json.loads(own.kb_here("chat", "cases", "--json").stdout)
    assert (case["fields"]["descricao"], case["waiting"]) == (VACATION, True)
    new_cases.mark_taken(own.database, case["protocol"])
    with pytest.raises(KbError, match="not_found"):
        new_cases.mark_taken(own.database, case["protocol"])
    assert retention.expire(own.database)["cases_deleted"] == 1


def test_a_person_who_is_only_in_conversations_is_found_and_forgotten(own, channel):
    confirmed(channel, WORDS, name="zap-5547990791215")
    drafting, bystander = Customer(channel), Customer(channel)
    drafting.reaches_the_summary(WORDS)
    drafting.says("Falar com a Iolanda sobre o erro.")
    bystander.reaches_the_summary(INVOICE)
    who = Subject(("Iolanda Quaresma Vilhena",), (CPF,), phones=("47 99079-1215",))
    assert set(requests.access(own.database, who)["conversations"]) == {"zap-5547990791215", drafting.name}

    assert requests.forget(own.database, who, act=True)["counts"]["conversations"] == 2
    drafting.clicks("Acrescentar o que escrevi", "Confirmar")
    Customer(channel).says(WORDS)
    stored = own.dump("--schema=servico", "--exclude-table=servico.peso")
    assert not [each for each in ("Iolanda", "Vilhena", CPF, "990791215") if each in stored]
    assert VACATION in drafting.cases(own)[0]["descricao"]
    assert bystander.again(bystander.sent) == bystander.last


def test_a_ticket_that_is_erased_leaves_the_replies_that_offered_it(own, channel):
    customer = Customer(channel)
    assert "XML autorizado" in customer.says(INVOICE).reply
    requests.forget(own.database, Subject(), ["101"], act=True)
    for reply in (customer.again(customer.sent).reply, customer.now.reply):
        assert ("XML autorizado" in reply, "não está mais disponível" in reply) == (False, True)


def test_a_case_is_no_longer_shown_once_suggestions_are_off_or_it_is_retired(own, channel):
    customer = Customer(channel)
    customer.says(INVOICE)
    offer = customer.sent

    def shown():
        transcript = channel.transcript(customer.client, customer.name)
        replies = (customer.again(offer), customer.says("continuar"), transcript.turns[0], transcript.now)
        return {"XML autorizado" in each.reply for each in replies}

    for is_on in (False, True):
        offers.set_suggestions(own.database, "acme", is_on)
        assert shown() == {is_on}
    own.rows("INSERT INTO servico.aposentado VALUES (101, 'joana')")
    assert shown() == {False}


def test_a_customer_that_is_the_person_keeps_its_conversation_under_a_pseudonym(own, channel):
    own.database.connect_as_customer("Iolanda Vilhena").close()
    confirmed(channel, VACATION, client="Iolanda Vilhena")
    requests.forget(own.database, Subject(("Iolanda Vilhena",)), act=True)
    with open_cleaner(own.database) as cleaner:
        (case,) = new_cases.cases(cleaner, None)
    assert case.client.startswith("apagado-")
    assert set(own.column("SELECT cliente FROM servico.turno")) == {case.client}
