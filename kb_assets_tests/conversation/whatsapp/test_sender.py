"""The sender, against the stand-in for Meta. The tests share a base, and each has contacts of its own."""

import itertools
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from psycopg.types.json import Jsonb

from kb_assets.conversation.core.validation import read_graph
from kb_assets.conversation.whatsapp.sender import keep_sending
from kb_assets.conversation.whatsapp.statuses import note_status, sending
from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets.hashing import hash64
from kb_assets.outbound import whatsapp
from kb_assets_tests.conversation.whatsapp import meta

NEWS = "O seu chamado foi aberto com o número 4812 (protocolo 9F3A-11BC-07DE)."
QUESTION = "Isso resolveu o seu problema?"
LONG = "\n\n".join([*(letter * 3000 for letter in "ab"), QUESTION])
_PHONES = itertools.count(5511988880000)


class Desk:
    def __init__(self, base, api, sender, job, service):
        self.base, self.api, self.drain, self.job, self.service = base, api, sender.drain, job, service

    def contact(self, hours_ago=0, who=None):
        who = who or str(next(_PHONES))
        self.job.execute(
            "INSERT INTO servico.whatsapp_contato (telefone, usuario, numero, escreveu_em) VALUES (%s, %s, %s, now())",
            (who if who.isdigit() else None, who, meta.NUMBER),
        )
        self.writes(who, hours_ago)
        return who

    def writes(self, who, hours_ago=0):
        self.api.wrote_at[who] = time.time() - hours_ago * 3600
        statement = "UPDATE servico.whatsapp_contato SET escreveu_em = to_timestamp(%s) WHERE usuario = %s"
        self.job.execute(statement, (self.api.wrote_at[who], who))

    def reply(self, who, text, *labels):
        options = [{"id": f"abc.{number}", "label": label} for number, label in enumerate(labels, 1)]
        self.job.execute(
            "INSERT INTO servico.whatsapp_saida (contato, resposta, opcoes) "
            "SELECT id, %s, %s FROM servico.whatsapp_contato WHERE usuario = %s",
            (text, Jsonb(options), who),
        )

    def rows(self, columns="situacao, falha"):
        return self.job.all(tuple, f"SELECT {columns} FROM servico.whatsapp_saida s ORDER BY id")

    def retry(self):
        self.job.execute("UPDATE servico.whatsapp_saida SET proxima_em = now()")
        self.drain()

    def ledger(self):
        return self.job.all(tuple, "SELECT destino, finalidade, bloqueio FROM servico.transferencia")


@pytest.fixture(scope="module")
def _desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("sender")) as base, meta.serving(base) as api:
        base.database.create()
        with (
            meta.sender_of(base) as sender,
            base.database.connect(Role.JOB) as job,
            base.database.connect(Role.SERVICE) as service,
        ):
            yield Desk(base, api, sender, job, service)


@pytest.fixture
def desk(_desk):
    _desk.job.execute("DELETE FROM servico.whatsapp_contato; DELETE FROM servico.transferencia")
    _desk.api.token, _desk.api.calls = meta.TOKEN, 0
    _desk.api.released.clear()
    _desk.api.hanging.clear()
    yield _desk
    _desk.api.released.set()


@contextmanager
def running(base):
    stop = threading.Event()
    (thread := threading.Thread(target=keep_sending, args=(base.database, stop))).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("who", [meta.PHONE, meta.USER_ID])
def test_replies_leave_in_order_and_leave_no_text_or_phone_behind(desk, who):
    desk.contact(who=who)
    desk.reply(who, LONG, "Resolveu", "Não resolveu")
    desk.reply(who, "Que bom!")
    desk.drain()

    assert desk.api.texts(who) == ["a" * 3000, "b" * 3000, QUESTION, "Que bom!"]
    assert [each["id"] for each in desk.api.options(who)] == ["abc.1", "abc.2"]
    hashes = [hash64(each.id) for each in desk.api.taken[who]]
    assert desk.rows("situacao, resposta, opcoes, aviso, resumos") == [
        ("sent", "", [], None, hashes[:3]),
        ("sent", "", [], None, hashes[3:]),
    ]
    assert desk.ledger() == [(desk.api.url.removesuffix("/v23.0"), "whatsapp", None)] * 2


def test_a_retry_goes_on_from_the_part_that_failed_and_holds_only_its_own_contact(desk, caplog):
    who, other = desk.contact(), desk.contact()
    desk.api.fail(who, None, (400, 131056, {"Retry-After": "600"}))
    desk.reply(who, LONG, "Resolveu")
    desk.reply(who, "Depois")
    desk.reply(other, "Oi")
    desk.drain()
    assert (desk.api.texts(who), desk.api.texts(other)) == (["a" * 3000], ["Oi"])
    assert desk.rows("falha, proxima_em > now() + interval '5 minutes'")[0] == ("throttled", True)

    desk.retry()
    assert desk.api.texts(who) == ["a" * 3000, "b" * 3000, QUESTION, "Depois"]
    assert len(desk.ledger()) == 3
    assert "[throttled]" in caplog.text
    assert who not in caplog.text


def test_waits_grow_up_to_two_minutes(desk, caplog):
    desk.api.fail(who := desk.contact(), *[(503, None)] * 9)
    desk.reply(who, "Oi")
    for _ in range(10):
        desk.retry()
    assert [each.args[1] for each in caplog.records] == [1, 2, 4, 8, 16, 32, 64, 120, 120]
    assert desk.api.texts(who) == ["Oi"]


def test_a_slow_contact_holds_nobody_else(desk):
    slow, other = desk.contact(), desk.contact()
    desk.api.fail(slow, meta.HANG)
    desk.reply(slow, "Um")
    desk.reply(slow, "Dois")
    with running(desk.base):
        assert desk.api.hanging.wait(60)
        desk.reply(other, "Oi")
        until(lambda: desk.api.texts(other))
        assert not desk.api.texts(slow)
        desk.api.released.set()
        until(lambda: desk.api.texts(slow) == ["Um", "Dois"])


def test_a_second_sender_waits_until_the_first_is_gone(desk, caplog):
    desk.reply(who := desk.contact(), "Oi")
    with ExitStack() as first:
        first.enter_context(holding(desk.service, Lock.WHATSAPP_SENDER))
        with running(desk.base):
            until(lambda: "Another sender" in caplog.text)
            assert not desk.api.calls
            first.close()
            until(lambda: desk.api.texts(who) == ["Oi"])


def test_a_call_with_no_answer_is_made_three_times_at_most(desk):
    desk.api.fail(who := desk.contact(), meta.CUT, (500, 131000), *[meta.CUT] * 3)
    desk.reply(who, "Um")
    desk.reply(who, "Dois")
    for _ in range(6):
        desk.retry()
    assert desk.api.texts(who) == ["Um", "Um", "Um", "Dois", "Dois"]
    assert desk.rows() == [("dropped", "unanswered"), ("sent", None)]


def test_a_call_has_a_deadline(desk, monkeypatch):
    monkeypatch.setattr(whatsapp, "CALL_SECONDS", 0.05)
    desk.api.fail(who := desk.contact(), meta.HANG)
    desk.reply(who, "Oi")
    desk.drain()
    assert desk.rows() == [("waiting", "unanswered")]


def test_a_bad_token_loses_nothing_and_the_status_says_so(desk):
    desk.api.token = "renewed"
    desk.reply(who := desk.contact(), "Oi")
    for _ in range(4):
        desk.retry()
    shown = desk.base.kb_here("whatsapp", "status").stdout
    assert "Meta refuses the token" in shown
    assert "No sender runs" in shown

    desk.api.token = meta.TOKEN
    desk.job.execute("UPDATE servico.whatsapp_saida SET proxima_em = now() + interval '1 hour'")
    with running(desk.base):
        until(lambda: desk.api.texts(who) == ["Oi"])
        assert sending(desk.service).sender_runs


def test_a_failure_that_overtakes_the_answer_is_not_missed(desk, monkeypatch):
    def reported_first(who):
        note_status(desk.service, "wamid.early", "failed", 131047)
        return "wamid.early"

    monkeypatch.setattr(meta, "message_id", reported_first)
    desk.reply(desk.contact(), NEWS)
    desk.drain()
    assert desk.rows("situacao, falha, resposta") == [("held", "window_closed", NEWS)]


def test_a_final_refusal_ends_the_reply_and_the_next_one_leaves(desk):
    desk.api.fail(who := desk.contact(), (400, 131026))
    desk.reply(who, "Um", "Sim")
    desk.reply(who, "Dois")
    desk.drain()
    assert desk.api.texts(who) == ["Dois"]
    assert desk.rows("situacao, falha, resposta, opcoes")[0] == ("dropped", "meta_131026", "", [])


def test_a_redirect_is_not_followed(desk):
    desk.api.fail(who := desk.contact(), (307, None, {"Location": f"{desk.api.url}/{meta.NUMBER}/messages"}))
    desk.reply(who, "Oi")
    desk.drain()
    assert (desk.rows()[0], desk.api.texts(who)) == (("waiting", "http_307"), [])


def test_a_malformed_reply_stops_nothing(desk):
    desk.reply(who := desk.contact(), "Um")
    desk.job.execute("UPDATE servico.whatsapp_saida SET opcoes = '[1]'")
    desk.reply(who, "Dois")
    desk.drain()
    assert (desk.rows()[0], desk.api.texts(who)) == (("dropped", "unexpected_error"), ["Dois"])


def test_a_secret_is_cut_out_and_personal_data_is_not(desk):
    desk.reply(who := desk.contact(), "Sou Ana Souza, CPF 529.982.247-25, e a senha: Xk29!pq7z", "Confirmar")
    desk.drain()
    (text,) = desk.api.texts(who)
    assert "Ana Souza, CPF 529.982.247-25" in text
    assert "Xk29" not in text
    assert {each[2] for each in desk.ledger()} == {None, "secret"}


def test_the_shipped_words_pass_the_gate_whole(desk):
    graph = read_graph(None, "local")
    words = [*dict(graph.notices).values(), *(step.say for step in graph.steps.values()), NEWS]
    desk.reply(who := desk.contact(), text := "\n\n".join(each for each in words if each))
    desk.drain()
    assert "\n\n".join(desk.api.texts(who)) == text


@pytest.mark.parametrize("closed_by", ["clock", "answer", "status"])
def test_a_closed_window_keeps_only_the_tickets_number_for_the_next_message(desk, closed_by):
    who = desk.contact(hours_ago=25 if closed_by == "clock" else 23)
    desk.api.fail(who, (400, 131047) if closed_by == "answer" else None)
    desk.reply(who, f"{NEWS}\n\n{QUESTION}", "Resolveu")
    desk.drain()
    if closed_by == "status":
        failed = desk.api.taken[who].pop().id
        note_status(desk.service, failed, "failed", 131047)
    desk.reply(who, "Qual é o impacto?", "Alto")
    desk.drain()
    assert desk.api.calls == (closed_by != "clock")
    assert desk.rows("situacao, falha, resposta") == [
        ("held", "window_closed", NEWS),
        ("dropped", "window_closed", ""),
    ]

    desk.writes(who)
    desk.reply(who, "Descreva o problema.")
    desk.drain()
    if closed_by == "status":
        note_status(desk.service, failed, "failed", 131047)  # Meta repeats itself.
        desk.drain()
    assert (desk.api.texts(who), desk.api.options(who)) == ([NEWS, "Descreva o problema."], [])


def test_a_late_failure_does_not_close_a_window_that_has_opened_since(desk):
    desk.reply(who := desk.contact(hours_ago=23), NEWS)
    desk.drain()
    desk.writes(who)
    note_status(desk.service, desk.api.taken[who].pop().id, "failed", 131047)
    desk.reply(who, "Oi")
    desk.drain()
    assert desk.api.texts(who) == [NEWS, "Oi"]


def test_a_reply_that_waited_for_days_loses_its_buttons(desk):
    desk.reply(who := desk.contact(), f"{NEWS}\n\n{QUESTION}", "Resolveu")
    desk.reply(who, "Confira o chamado:\nDescrição: é o protocolo 9F3A-11BC-07DE", "Confirmar")
    desk.job.execute("UPDATE servico.whatsapp_saida SET posta_em = now() - interval '3 days'")
    desk.drain()
    assert (desk.api.texts(who), desk.api.options(who)) == ([NEWS], [])
    assert desk.rows() == [("sent", None), ("dropped", "expired")]


def test_delivery_forgets_the_notice_and_old_rows_go(desk):
    desk.reply(who := desk.contact(), NEWS)
    desk.drain()
    for id, state in [("wamid.other", "failed"), (desk.api.taken[who][0].id, "sent")]:
        note_status(desk.service, id, state, None)
    assert desk.rows("situacao, aviso") == [("sent", NEWS)]
    note_status(desk.service, desk.api.taken[who][0].id, "read", None)
    assert desk.rows("aviso, resumos") == [(None, [])]

    desk.job.execute("UPDATE servico.whatsapp_saida SET posta_em = now() - interval '9 days'")
    with running(desk.base):
        until(lambda: not desk.rows())
