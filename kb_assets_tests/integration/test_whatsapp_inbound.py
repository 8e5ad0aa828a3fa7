"""WhatsApp in the real server, and under erasure, retention and restore."""

import threading
import time

import httpx2
import pytest

from kb_assets.conversation import offers
from kb_assets.conversation.whatsapp import senders
from kb_assets.db.backup import dump
from kb_assets.privacy import restoring, retention
from kb_assets.privacy.copy.records import Finder
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.conversation.talking import INVOICE, VACATION, proposal
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.conversation.whatsapp.phones import Line, Phone, line_of
from kb_assets_tests.models import fake_chat
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration


def count(base, table):
    return base.column(f"SELECT count(*) FROM servico.{table}")[0]


def test_the_server_answers_others_while_a_model_is_slow_and_sends_a_late_reply(history):
    released = threading.Event()
    with meta.serving(history) as api, meta.sender_of(history) as sender, fake_chat.serving(history) as model:
        model.script.append(lambda _: released.wait() and "not JSON")
        model.otherwise = proposal(descricao="replace")
        history.configure(conversation_route="conversation", conversation_seconds=120)
        with (
            kb_serve(history.settings.environment(), processes=2) as server,
            httpx2.Client(base_url=server.url, trust_env=False) as http,
        ):
            line = Line(history, http, api, sender)
            slow, other = Phone(line), Phone(line)

            def until(condition):
                deadline = time.monotonic() + 90
                while not condition():
                    assert time.monotonic() < deadline
                    sender.drain()
                    time.sleep(0.05)

            line.post(slow.text(VACATION))
            until(lambda: model.requests)
            line.post(other.text("privacidade"))
            until(lambda: api.taken[other.who])
            assert not api.taken[slow.who]
            released.set()
            until(lambda: api.options(slow.who))
            server.process.terminate()
            assert slow.who[4:] not in server.process.communicate()[1]
    notice, reply = api.texts(slow.who)
    assert "Não consigo ler" in notice and "Entendi o seu relato" in reply


def test_access_erasure_and_retention_reach_a_sender(history):
    database = history.database
    with line_of(history) as line:
        person, hidden, other = Phone(line, "acme"), Phone(line, "acme", meta.USER_ID), Phone(line, "acme")
        firm = Phone(line, "Marcela Quintanilha Borba")
        for phone in (person, other):
            phone.opens_a_case()
        answered = person.text("privacidade")
        line.post(answered, hidden.text(INVOICE), firm.text(INVOICE))
        line.work()
        line.post(person.text(INVOICE))

        subject = Subject(phones=(person.typed,))
        found = requests.access(database, subject)
        assert (len(found["conversations"]), found["whatsapp"]) == (1, {"contacts": 1, "mapped_to": ["acme"]})
        with requests.transaction(database, keep=False) as job:
            wanted = requests.as_list(b"key", requests.resolve(job, subject, ()).wanted)
            records, _ = Finder(job, wanted, (), ()).records(())
        assert len(records) == 3 and all(piece.is_theirs for each in records for piece in each.pieces)

        subject = Subject(names=("Marcela Quintanilha Borba",), phones=(person.typed, meta.USER_ID))
        receipt = requests.forget(database, subject, act=True)
        assert (receipt["outcome"], receipt["counts"]["whatsapp_contacts"]) == ("erased", 3)
        stored = history.dump()
        assert not [each for each in (person.who[4:], firm.who[4:], meta.USER_ID) if each in stored]
        assert [count(history, table) for table in ("caso_novo", "entrega", "whatsapp_entrada")] == [1, 1, 0]
        assert person.sends(answered) == hidden.reads() == firm.reads() == ""
        assert person.map("acme").counts["erased"] == 1

        history.configure(conversation_days=0)
        retention.expire(history.database)
        assert count(history, "whatsapp_contato") == 1  # Its case waits, and staff need the phone.
        history.rows("UPDATE servico.entrega SET proxima_em = NULL")
        retention.expire(history.database)
        assert [count(history, f"whatsapp_{each}") for each in ("contato", "remetente")] == [0, 1]
        assert person.sends(answered) == ""


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_restore_sends_nothing_old_and_brings_back_no_mapping(history, tmp_path, is_lost):
    offers.set_suggestions(history.database, "acme", True)
    file = tmp_path / "then.kbbackup"
    with line_of(history) as line:
        left, stays, newer = Phone(line, "acme"), Phone(line, "bravo"), Phone(line)
        line.post(left.text(VACATION))
        line.work()
        line.post(stays.text(INVOICE))
        dump.backup(history.database, file)
        line.settle()
        senders.unmap(history.database, [senders.address_of(left.who)])
        line.post(waiting := newer.text(VACATION))
    if is_lost:
        history.rows("DELETE FROM controle.base")
    restoring.restore(history.database, file, replace=True)
    with line_of(history) as line:
        assert [each.client for each in senders.listing(history.database) if each.client] == ["bravo"]
        line.post(waiting, waiting)
        line.settle()
        assert [who for who, taken in line.api.taken.items() if taken] == [newer.who]
        assert count(history, "whatsapp_saida") == 1
        line.post(left.text("continuar"), stays.text("continuar"))
        line.settle()
        assert "Descreva o problema" in line.api.texts(left.who)[0]
        assert ("Descreva o problema" in line.api.texts(stays.who)[0]) == is_lost
