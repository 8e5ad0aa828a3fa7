"""From a signed delivery to what its sender reads."""

import time
from unittest.mock import Mock

import psycopg
import pytest

from kb_assets.conversation import new_cases
from kb_assets.conversation.whatsapp import attending, inbox, senders
from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.serving import groups
from kb_assets.web.whatsapp import MAX_DELIVERY_BYTES
from kb_assets_tests.conversation.talking import VACATION
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.conversation.whatsapp.phones import Phone, line_of
from kb_assets_tests.support import PASSWORD
from kb_assets_tests.web.serving import app_of, bearer, signed_in

OPENING, SOLUTION = "Descreva o problema", "rubrica"


@pytest.fixture(scope="module")
def line(shared):
    with app_of(shared) as off:
        assert {off.get("/whatsapp").status_code, off.post("/whatsapp").status_code} == {404}
    with line_of(shared) as line:
        yield line


def test_only_meta_sets_the_webhook_up_or_delivers(line):
    asked = {"hub.mode": "subscribe", "hub.challenge": "1158201444", "hub.verify_token": meta.VERIFY_TOKEN}
    assert line.http.get("/whatsapp", params=asked).text == "1158201444"
    assert line.http.get("/whatsapp", params={**asked, "hub.verify_token": "é"}).status_code == 403
    delivery = meta.delivery(meta.text(meta.PHONE, "Oi"))
    body, headers = meta.signed(delivery)
    posts = [(body, {}), (body + b" ", headers), meta.signed(delivery, "other"), meta.signed(b"{")]
    posts += [meta.signed(b" " * (MAX_DELIVERY_BYTES + 1)), meta.signed(b"[]")]
    answers = [line.http.post("/whatsapp", content=body, headers=headers) for body, headers in posts]
    assert [each.status_code for each in answers] == [403, 403, 403, 422, 413, 200]
    assert not line.reception.due()


def test_messages_wait_sealed_and_are_answered_once_in_the_order_written(line):
    phone, now = Phone(line, "acme"), time.time()
    first, second = phone.text("oi", at=now - 9), phone.text(f"{VACATION} senha: {PASSWORD}", at=now - 5)
    line.post(second)
    line.post(first, second)
    stored = line.base.dump("--schema=servico")
    assert not [each for each in (PASSWORD, PASSWORD.encode().hex(), "wamid") if each in stored]
    read = phone.sends(first)
    assert read.count(OPENING) == read.count("Isso resolveu") == 1
    assert read.index(OPENING) < read.index(SOLUTION)
    assert phone.sends(second) == ""
    assert not line.base.rows("TABLE servico.whatsapp_entrada")


def test_a_confirmation_typed_before_the_summary_had_left_shows_it_again(line):
    phone = Phone(line, "acme")
    phone.reaches_the_last_question()
    early = phone.text("confirmar", at=time.time())
    assert phone.sends(phone.click("Pode esperar"), phone.text("confirmar")).count("Confira o chamado") == 2
    assert "Confira o chamado" in phone.sends(early)
    assert "Confira o chamado" in phone.sends(meta.media(phone.who, "image", "confirmar", at=time.time() + 1))
    assert "Chamado registrado" in phone.says("confirmar")


def test_what_cannot_be_read_gets_a_reason_and_the_standing_prompt(line):
    phone = Phone(line, "acme", meta.USER_ID)
    assert phone.sends(meta.media(phone.who)).startswith("Não consigo ouvir áudios")
    read = phone.sends(meta.media(phone.who, "image", VACATION))
    assert "Li só a legenda" in read and SOLUTION in read
    options = phone.options
    for value in (meta.message(phone.who, "poll", {}), phone.text("\u200b"), phone.text("a" * 10_001)):
        phone.options = {}
        assert "Isso resolveu" in phone.sends(value) and phone.options == options
    assert phone.sends(meta.message(phone.who, "reaction", {"emoji": "👍"})) == ""


def test_after_an_opt_out_there_is_one_reminder_a_day(line):
    phone = Phone(line)
    assert "encerrada" in phone.says("sair")
    assert phone.sends(phone.text("ok"), meta.media(phone.who)) == ""
    line.base.rows("UPDATE servico.whatsapp_saida SET posta_em = posta_em - interval '2 days'")
    assert phone.sends(phone.text("bom dia"), phone.text("alô?")).count("continuar") == 1
    assert OPENING in phone.says("continuar")


def test_a_flood_is_told_once_and_can_still_call_for_help(line, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_A_MINUTE", 3)
    phone, now = Phone(line), time.time()
    read = phone.sends(*(meta.media(phone.who, at=now) for _ in range(5)), phone.text("socorro", at=now))
    assert [read.count(words) for words in ("áudios", "muitas mensagens", "SAMU")] == [3, 1, 1]


def test_a_message_that_keeps_failing_is_given_up_and_the_next_is_taken(line, monkeypatch, caplog):
    phone, channel = Phone(line), line.http.app.state.channel
    with monkeypatch.context() as patch:
        patch.setattr(channel, "take", lambda *_, **__: int(phone.who + "x"))
        line.post(phone.text(VACATION), meta.media(phone.who, at=time.time() + 2))
        for _ in range(attending._MOST_FAULTS - 1):
            assert phone.sends() == ""
            line.base.rows("UPDATE servico.whatsapp_entrada SET proxima_em = now()")
        read = phone.sends()
    assert read.index("envie-a de novo") < read.index("áudios")
    assert "ValueError" in caplog.text and phone.who not in caplog.text


def test_a_message_outlasts_any_outage(line, monkeypatch):
    phone = Phone(line, "acme")
    with monkeypatch.context() as patch:
        patch.setattr(line.http.app.state.channel, "take", Mock(side_effect=psycopg.OperationalError))
        line.post(phone.text(VACATION))
        for _ in range(attending._MOST_FAULTS + 1):
            assert phone.sends() == ""
            line.base.rows("UPDATE servico.whatsapp_entrada SET proxima_em = now()")
    assert SOLUTION in phone.sends()


def test_a_problem_told_in_pieces_is_one_description_and_a_double_tap_has_one_reply(line):
    phone = Phone(line, "acme")
    phone.sends(phone.text(VACATION), phone.text("desde ontem"))
    assert "corrigir" not in phone.says("e o recibo de férias também saiu sem a média")
    tap = phone.click("Não resolveu")
    assert "não está disponível" not in phone.sends(tap, phone.click("Não resolveu"))
    late = meta.button(phone.who, tap["messages"][0]["interactive"]["button_reply"]["id"], at=time.time() + 1)
    assert "não está disponível" in phone.sends(late)
    assert f"{VACATION}\ndesde ontem\ne o recibo" in phone.says("atendente")


def test_a_password_explained_later_leaves_the_replies_that_wait(line):
    phone = Phone(line)
    line.post(*map(phone.text, ("atendente", "Jacaranda77")))
    line.work()
    assert "Jacaranda77" in str(line.base.column("SELECT resposta FROM servico.whatsapp_saida"))
    assert "Jacaranda77" not in phone.says("essa é a minha senha")


def test_an_unknown_sender_is_shown_nothing_of_any_customer_and_staff_get_its_phone(line):
    base, phone = line.base, Phone(line)
    base.rows("INSERT INTO servico.escrita (tipo, destino) VALUES ('tickets', 'desk+http://desk')")
    read = phone.opens_a_case()
    base.rows("DELETE FROM servico.escrita")
    assert "Chamado registrado" in read and "número do chamado" not in read
    everything = str(line.api.taken[phone.who]).lower()
    assert not [word for word in (SOLUTION, "folha", "financeiro", "fiscal") if word in everything]
    case = line.http.get("/v1/new-cases", headers=bearer(base, "staff")).json()[0]
    assert (case["client"], case["event"], case["message_ref"]) == (UNKNOWN_SENDER, "case.confirmed", "")
    assert case["whatsapp"] == senders.address_of(phone.typed)
    staff, wanted = bearer(base, "finder"), (case["protocol"].lower(), "0000-0000-0000", "x")
    found = [line.http.get("/v1/new-cases", params={"protocol": each}, headers=staff) for each in wanted]
    assert (found[0].json(), found[1].json(), found[2].status_code) == ([case], [], 422)
    event = new_cases._event(base.database, case["id"]).body([True] * len(case["fields"]))
    assert event["channel"] == "whatsapp" and phone.who[4:] not in str(event)
    assert line.http.get("/v1/new-cases", headers=bearer(base, "twin", UNKNOWN_SENDER)).json() == []


def test_an_alert_shows_the_phone_only_to_staff_of_that_customer(line):
    phones = {client: Phone(line, client) for client in ("acme", "bravo")}
    for phone in phones.values():
        phone.says("socorro")
    groups.add(line.base.database, "da-acme", "agent", ["acme"])
    shown = line.http.get("/v1/alerts", headers=signed_in(line.base, "Bia", "da-acme"))
    assert senders.address_of(phones["acme"].who) in shown.text
    assert phones["bravo"].who[4:] not in shown.text
    with line.base.database.connect(Role.RESTRICTED) as limited:
        assert not limited.all(tuple, "TABLE servico.whatsapp_da_conversa")


def test_a_tickets_number_comes_by_itself_once(line):
    phone = Phone(line, "bravo")
    protocol = phone.opens_a_case().partition("protocolo ")[2][:14]
    new_cases.mark_taken(line.base.database, protocol, "4812")
    assert "número 4812" in phone.sends()
    assert "4812" not in phone.says("oi")
    assert not line.http.get("/v1/new-cases", headers=bearer(line.base, "b", "bravo")).json()[0]["whatsapp"]


@pytest.mark.parametrize("change", ["moved", "unmapped", "moved during the turn", "a new owner"])
def test_nothing_of_the_old_conversation_shows_after_a_change(line, monkeypatch, change):
    phone, channel = Phone(line, "acme"), line.http.app.state.channel
    take, asking = channel.take, phone.text(VACATION, from_user_id=f"BR.1{phone.who[-7:]}")
    if change == "moved during the turn":
        monkeypatch.setattr(channel, "take", lambda *turn, **how: (take(*turn, **how), phone.map("bravo")))
    line.post(asking)
    line.work()
    if change == "moved":
        phone.map("bravo")
    elif change == "unmapped":
        assert senders.unmap(line.base.database, [senders.address_of(phone.who)]) == 1
    more = {"from_user_id": f"BR.2{phone.who[-7:]}"} if change == "a new owner" else {}
    read = phone.sends(phone.text("continuar", **more))
    assert read and SOLUTION not in read and "Isso resolveu" not in read


def test_a_contact_known_by_phone_and_by_user_id_becomes_one(line):
    phone = Phone(line)
    line.post(phone.text("oi"), meta.text("BR.55500011", "oi"))
    assert OPENING in phone.sends(phone.text("oi", from_user_id="BR.55500011"))
    assert line.base.column(
        "SELECT telefone FROM servico.whatsapp_contato WHERE usuario = 'BR.55500011'"
    ) == [phone.who]


def test_an_empty_customer_is_refused(line):
    with pytest.raises(KbError, match="bad_usage"):
        Phone(line, " ")
