"""A confirmed case becomes one ticket, and its customer learns the number."""

import pytest

from kb_assets.conversation import new_cases, tickets
from kb_assets.conversation.core import ticket_text
from kb_assets.conversation.core.validation import read_graph
from kb_assets.db.queries import queries
from kb_assets.defs.outbox import EVENTS
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets_tests.conversation import desk as a_desk
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import INVOICE, VACATION, Customer
from kb_assets_tests.outbound import fake_webhook
from kb_assets_tests.support import CPF, PASSWORD

FOLLOWS = read_graph().notices.ticket_follows
AN_HOUR_PASSES = """UPDATE servico.caso_novo
    SET tentado_em = tentado_em - interval '1 hour', confirmado_em = confirmado_em - interval '1 hour';
    UPDATE servico.escrita SET desde = desde - interval '1 hour'"""


@pytest.fixture
def desk(shared, monkeypatch):
    """Tickets are on, and a webhook is set too, as `desk.webhook`."""
    shared.rows("TRUNCATE servico.caso_novo, servico.entrega, servico.escrita, servico.transferencia")
    with a_desk.serving(shared, monkeypatch) as desk, fake_webhook.receiving(shared) as desk.webhook:
        tickets.turn_on(shared.database, "Triagem")
        yield desk


def confirmed(channel, text=VACATION, **who):
    customer = Customer(channel, **who)
    customer.reaches_the_summary(text)
    customer.send(choice_id=customer.option("Confirmar"), message_ref="m-7")
    return customer


def deliver(base, times=1):
    for _ in range(times):
        base.rows("UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL")
        outbox.deliver(base.database, EVENTS)


def the_case(base):
    with open_cleaner(base.database) as cleaner:
        (case,) = new_cases.cases(cleaner, None)
    return case


def news(customer):
    (case,) = customer.channel.transcript(customer.client, customer.name).new_cases
    return case


def test_a_request_for_a_person_says_so_and_shows_no_answer_that_the_customer_never_gave(shared, local, desk):
    customer = Customer(local, "bravo")
    for text in ("atendente", f"Bom dia! {VACATION}", "confirmar"):
        customer.says(text)
    listed = shared.kb_here("chat", "cases").stdout
    assert ("asks for a person" in listed, "impacto" in listed) == (True, False)
    deliver(shared)
    (ticket,) = desk.tickets.values()
    assert ticket["title"] == f"Pede atendimento humano: {VACATION[:-1]}"
    assert [line.split(":")[0] for line in ticket["text"].split("\n\n")] == ["Descrição", "Protocolo do chat"]


def test_a_case_becomes_one_ticket_through_the_gate_and_its_customer_is_told_once(shared, local, desk):
    customer = confirmed(local, f"Bom dia!\n{VACATION} Meu CPF é {CPF}, senha: {PASSWORD}")
    confirmation, protocol = customer.sent, news(customer).protocol
    assert FOLLOWS in customer.last.reply
    assert (news(customer).opening, news(customer).news) == (True, None)
    assert protocol not in customer.says("continuar").reply

    deliver(shared, 2)
    (ticket,) = desk.tickets.values()
    assert (ticket["client"], ticket["queue"], ticket["title"]) == ("acme", "Triagem", VACATION[:-1])
    assert ticket["text"].split("\n\n") == [
        f"Descrição: Bom dia!\n{VACATION} Meu CPF é {CPF}, senha: [SEGREDO]",
        "Módulo: Folha (sugerido)",
        "Natureza: Erro (sugerido)",
        "Impacto: Pode esperar",
        f"Protocolo do chat: {protocol}",
        "Referência da mensagem: m-7",
    ]
    ledger = shared.rows("SELECT destino, finalidade, bloqueio FROM servico.transferencia")
    assert ledger == [(desk.location, "new_case", None)] * 5
    assert (the_case(shared).ticket, the_case(shared).waiting, desk.webhook.received) == (
        "SUP-701",
        False,
        [],
    )

    told = f"O seu chamado foi aberto com o número SUP-701 (protocolo {protocol})."
    assert dict(news(customer)) == {"protocol": protocol, "ticket": "SUP-701", "opening": False, "news": told}
    assert FOLLOWS in customer.again(confirmation).reply
    assert customer.says("socorro").reply.startswith("Se há risco à vida")
    assert customer.says(INVOICE).reply.startswith(told)
    assert "SUP-701" not in customer.says("continuar").reply
    assert (news(customer).ticket, news(customer).news) == ("SUP-701", None)


def test_a_lost_answer_opens_no_second_ticket_while_the_search_lags_or_in_another_queue(shared, local, desk):
    confirmed(local)
    desk.fail("POST /tickets", 504, takes_effect=True)
    desk.search_lags = True
    deliver(shared, 2)
    assert (the_case(shared).failure, the_case(shared).maybe_opened) == ("maybe_opened", True)
    desk.search_lags = False
    tickets.turn_on(shared.database, "Outra")
    shared.rows(AN_HOUR_PASSES)
    deliver(shared)
    assert (the_case(shared).ticket, list(desk.tickets)) == ("SUP-701", ["SUP-701"])


def test_a_request_that_never_took_effect_is_made_again_once_the_search_would_show_it(shared, local, desk):
    confirmed(local)
    desk.fail("POST /tickets", 504)
    deliver(shared, 2)
    assert desk.tickets == {}
    shared.rows(AN_HOUR_PASSES)
    deliver(shared)
    assert (the_case(shared).ticket, list(desk.tickets)) == ("SUP-701", ["SUP-701"])


def test_after_a_crash_a_case_never_goes_to_the_webhook_however_the_switch_turns(
    shared, local, desk, monkeypatch
):
    def open_and_die(helpdesk, new):
        helpdesk.api.write("POST", "tickets", new._asdict())
        raise KeyboardInterrupt

    customer = confirmed(local)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(a_desk.Connector, "open_ticket", open_and_die)
        deliver(shared)
    desk.search_lags = True
    shared.rows(AN_HOUR_PASSES)
    assert tickets.turn_off(shared.database) == (1, 1)
    deliver(shared)
    assert tickets.turn_on(shared.database) == (desk.location, (1, 1))
    deliver(shared)
    assert (the_case(shared).waiting, the_case(shared).failure) == (True, "maybe_opened")
    desk.search_lags = False
    deliver(shared)
    assert (news(customer).ticket, list(desk.tickets), desk.webhook.received) == ("SUP-701", ["SUP-701"], [])


def test_a_refused_case_shows_why_and_goes_to_the_webhook_once_tickets_are_off(shared, local, desk):
    customer = confirmed(local)
    desk.fail("POST /tickets", 403, times=2)
    deliver(shared, 2)
    case = the_case(shared)
    assert (case.waiting, case.failure, case.maybe_opened) == (True, "source_forbidden", False)
    assert tickets.turn_off(shared.database) == (1, 0)
    deliver(shared, 2)
    assert ([event["data"]["protocol"] for event in desk.webhook.received], desk.tickets) == (
        [case.protocol],
        {},
    )
    assert not news(customer).opening
    assert customer.says("ok").reply.startswith("Não vou conseguir informar aqui o número")


def test_a_confirmation_that_crosses_the_switching_off_goes_to_the_webhook(shared, local, desk):
    confirmed(local)
    shared.rows("DELETE FROM servico.escrita")
    deliver(shared, 2)
    assert (len(desk.webhook.received), desk.tickets) == (1, {})


def test_switching_on_opens_no_older_case(shared, local, desk):
    tickets.turn_off(shared.database)
    shared.configure(webhook_url=None)
    customer = confirmed(local)
    assert tickets.turn_on(shared.database) == (desk.location, (1, 0))
    deliver(shared)
    assert (the_case(shared).waiting, desk.tickets) == (True, {})
    assert (FOLLOWS in customer.last.reply, news(customer).opening, news(customer).news) == (
        False,
        False,
        None,
    )


def test_a_case_taken_by_hand_is_not_opened_and_its_customer_gets_that_number(shared, local, desk):
    customer = confirmed(local)
    with pytest.raises(KbError, match="bad_usage"):
        new_cases.mark_taken(shared.database, news(customer).protocol, "veja http://x.example")
    new_cases.mark_taken(shared.database, news(customer).protocol, " #88 ")
    deliver(shared)
    assert (the_case(shared).ticket, the_case(shared).waiting, desk.tickets) == ("#88", False, {})
    assert "número #88" in customer.says("ok").reply


def test_the_switch_needs_a_credential_that_works(shared, desk):
    tickets.turn_off(shared.database)
    for url, code in ((f"desk+http://errada@{desk.host}", "source_login_refused"), (None, "no_helpdesk")):
        shared.configure(helpdesk_url=url)
        with pytest.raises(KbError, match=code):
            tickets.turn_on(shared.database)
    assert shared.rows("SELECT FROM servico.escrita") == []


def test_the_demos_base_opens_no_ticket(shared, local, desk):
    (source,) = shared.column("SELECT fonte FROM controle.base")
    shared.rows("UPDATE controle.base SET fonte = 'demo:'")
    try:
        with pytest.raises(KbError, match="demo_base"):
            tickets.turn_on(shared.database)
        assert FOLLOWS not in confirmed(local).last.reply
        deliver(shared)
    finally:
        shared.rows("UPDATE controle.base SET fonte = %s", [source])
    assert desk.tickets == {}


def test_a_persons_ticket_is_opened_under_their_name_until_they_are_erased(own, monkeypatch):
    name = "Iolanda Quaresma Vilhena"
    own.rows("INSERT INTO acesso.pseudonimo VALUES (%s, 'pessoa-abcdefghijkl')", [name])
    own.database.connect_as_customer("pessoa-abcdefghijkl").close()
    with a_desk.serving(own, monkeypatch) as desk, channel_of(own) as channel:
        tickets.turn_on(own.database)
        confirmed(channel, client="pessoa-abcdefghijkl")
        deliver(own)
        confirmed(channel, client="pessoa-abcdefghijkl")
        requests.forget(own.database, Subject((name,)), act=True)
        deliver(own)
    assert [ticket["client"] for ticket in desk.tickets.values()] == [name]
    assert own.column("SELECT falha FROM servico.entrega WHERE proxima_em IS NOT NULL") == ["customer_erased"]


def test_a_restore_keeps_what_was_learnt_of_a_ticket_since_the_backup(shared, local, desk):
    confirmed(local)
    deliver(shared)
    state = "SELECT tentado_em, tentado_na, numero, a_avisar FROM servico.caso_novo"
    before = shared.rows(state)
    shared.rows(
        f"""CREATE SCHEMA antes_servico; CREATE TABLE antes_servico.caso_novo AS TABLE servico.caso_novo;
        UPDATE servico.caso_novo SET tentado_em = NULL, tentado_na = NULL, numero = NULL;
        {queries("restoring")["new_cases"]}; DROP SCHEMA antes_servico CASCADE"""
    )
    assert shared.rows(state) == before
    assert before[0].numero == "SUP-701"


def test_a_case_restored_on_another_machine_is_looked_for_and_kept_from_the_webhook(shared, local, desk):
    confirmed(local)
    deliver(shared)
    shared.rows(
        f"""UPDATE servico.caso_novo SET tentado_em = NULL, tentado_na = NULL, numero = NULL;
        UPDATE servico.entrega SET proxima_em = now();
        CREATE SCHEMA antes_servico; CREATE TABLE antes_servico.caso_novo (LIKE servico.caso_novo);
        {queries("restoring")["doubtful_tickets"]}; DROP SCHEMA antes_servico CASCADE; DELETE FROM servico.escrita"""
    )
    deliver(shared, 2)
    assert (the_case(shared).ticket, list(desk.tickets), desk.webhook.received) == (
        "SUP-701",
        ["SUP-701"],
        [],
    )


@pytest.mark.parametrize(
    ("problem", "title"),
    [
        ("Olá, bom dia!\n\no boleto\tnão sai", "O boleto não sai"),
        (
            "Urgente! A nota 1.052 não transmite desde ontem. Já reiniciei.",
            "Urgente! A nota 1.052 não transmite desde ontem",
        ),
        (
            "Como faço para cancelar uma nota emitida? Errei o valor.",
            "Como faço para cancelar uma nota emitida?",
        ),
        ("erro na folha, " * 20, "Erro na folha, " + "erro na folha, " * 5 + "erro na…"),
        (
            "Segue o erro:\nORA-00942 ao abrir a tela\nCarlos, ramal 12",
            "Segue o erro: ORA-00942 ao abrir a tela",
        ),
        ("x" * 300, "X" + "x" * 98 + "…"),
        ("Bom dia, obrigado!", "Chamado aberto pelo chat, protocolo AB"),
        (ticket_text.WITHHELD, "Chamado aberto pelo chat, protocolo AB"),
    ],
)
def test_the_title_is_the_start_of_the_problem(problem, title):
    assert ticket_text.title(problem, "AB", "portuguese") == title


def test_a_case_says_how_far_its_delivery_has_come(desk, shared, local, monkeypatch):
    def states():
        with open_cleaner(shared.database) as cleaner:
            return [(each.state, bool(each.next_attempt_at)) for each in new_cases.cases(cleaner, None)]

    shared.configure(ticket_url="https://desk.example/browse/{key}")
    confirmed(local)
    assert states() == [("waiting", True)]
    deliver(shared)
    assert (states(), the_case(shared).url) == ([("opened", False)], "https://desk.example/browse/SUP-701")

    tickets.turn_off(shared.database)
    confirmed(local)
    with monkeypatch.context() as patch:
        patch.setattr(shared, "settings", shared.settings.model_copy(update={"webhook_url": None}))
        assert states()[0] == ("no_destination", False)
    desk.webhook.failures = iter([500])
    deliver(shared)
    assert states()[0] == ("failed", True)
    deliver(shared)
    assert states()[0] == ("delivered", False)

    confirmed(local)
    shared.rows("UPDATE servico.caso_novo SET tentado_em = now()")
    assert states()[0] == ("maybe_opened", True)
    with open_cleaner(shared.database) as cleaner:
        new_cases.mark_taken(shared.database, new_cases.cases(cleaner, None)[0].protocol)
    assert states()[0] == ("taken", False)
    shared.rows("DELETE FROM servico.entrega")
    assert [state for state, _ in states()] == ["received", "received", "opened"]
