"""Case cards: what is sent, what is kept, when they go, and how a run stops."""

import pytest

from kb_assets.cli.search.suggestions import show_answer
from kb_assets.pipeline.pronto import card_backlog
from kb_assets.pipeline.step import Task
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.open_tickets import answer_for
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import CARD, NOTE, TICKETS, changed, planted_in, without
from kb_assets_tests.outbound.fake_webhook import receiving
from kb_assets_tests.support import CPF, HISTORY, said

CARDS = Task("pronto/cartao", None, 1)
PAUSE_ENDS = "UPDATE controle.redator SET proxima_em = now()"


@pytest.fixture
def chat(desk):
    with fake_chat.serving(desk, "card") as server:
        server.otherwise = CARD
        yield server


def carded(base):
    return base.column("SELECT chamado FROM pronto.cartao ORDER BY 1")


def outcomes(base):
    return {row.chamado: (row.resultado, row.motivo) for row in base.rows("SELECT * FROM controle.cartao")}


def test_with_no_model_nothing_is_planned_and_a_run_by_hand_says_off(desk):
    assert "pronto/cartao" not in desk.column("SELECT passo FROM controle.execucao")
    assert (desk.run(CARDS)["stopped"], desk.plan(), carded(desk)) == ("chat_off", [], [])
    assert card_backlog.backlog(desk.database)["model"] is None
    assert desk.suggest(NOTE).suggestions[0].card is None


def test_cards_come_from_served_text_and_are_shown_as_a_models_in_scope(desk, chat, capsys):
    desk.rows(f"UPDATE pronto.caso SET conversa = conversa || ' {CPF}' WHERE chamado = 102")
    estimate = card_backlog.backlog(desk.database)["dollars"]
    desk.catch_up()
    assert carded(desk) == [101, 103, 104, 105]
    assert planted_in(chat, "quasar") == []
    assert [outcomes(desk)[n] for n in (102, 106, 201)] == [
        ("blocked", "cpf"),
        ("no_answer", None),
        ("blocked", "sensitive"),
    ]
    assert 0 < desk.column("SELECT sum(dolares) FROM servico.gasto")[0] < estimate
    show_answer(desk.suggest(NOTE), desk.settings.timezone)
    assert "escrito por IA" in capsys.readouterr().out
    with open_searcher(desk.database) as staff:
        assert answer_for(staff, 301)[1].suggestions[0].card.fix == CARD["fix"]
    with desk.database.connect_as_customer("bravo") as bravo:
        assert bravo.execute("SELECT chamado FROM pronto.cartao ORDER BY 1").fetchall() == [(103,), (104,)]


def test_unchanged_text_is_paid_for_once_and_never_shared_between_customers(desk, chat):
    desk.catch_up()
    chat.requests.clear()
    desk.write_rules('[[remove]]\nwords = ["convênio"]\n')
    desk.load([*TICKETS, {**HISTORY[1], "id": 110}, {**HISTORY[1], "id": 111, "client": "bravo"}])
    assert carded(desk) == [101, 102, 103, 104, 105, 110, 111]
    assert sorted("CNAB" in each.user for each in chat.requests) == [False, True]  # 111, and the new 103.


def test_a_blocked_card_is_asked_for_again_when_a_rule_touches_its_case_and_leaves_it_the_same(desk, chat):
    desk.rows("INSERT INTO controle.cartao (chamado, resultado, motivo) VALUES (103, 'blocked', 'name')")
    desk.write_rules('[[keep]]\nwords = ["CNAB"]\n')
    desk.catch_up()
    assert 103 in carded(desk)


def test_a_card_goes_in_the_transaction_that_withdraws_changes_or_erases_its_ticket(desk, chat):
    desk.catch_up()
    desk.read(changed(103, confidential=True))
    assert carded(desk) == [101, 102, 104, 105]
    requests.forget(desk.database, Subject(), tickets=["101"], act=True)
    assert carded(desk) == [102, 104, 105]
    longer = changed(102, messages=[*HISTORY[1]["messages"], said("Depois, reabra a competência da folha.")])
    desk.load(longer, until="vetor/modelo")
    assert carded(desk) == [104, 105]


def test_a_card_that_fails_its_scan_is_neither_stored_nor_asked_for_again(desk, chat):
    fixes = (f"Use o CPF {CPF}", "Baixe em golpe.example/x", "Veja a rejeição 778", "muito " * 200)
    chat.script += [*({**CARD, "fix": fix} for fix in fixes), "not JSON"]
    desk.catch_up()
    assert [outcomes(desk)[n][1] for n in (105, 104, 103, 102, 101)] == [
        "personal_data",
        "invented_link",
        "invented_number",
        "too_long",
        "chat_bad_output",
    ]
    desk.rows(PAUSE_ENDS)
    assert (desk.plan(), carded(desk), len(chat.requests)) == ([], [], 5)
    assert card_backlog.clear(desk.database, only_refused=True) == 5
    desk.catch_up()
    assert len(carded(desk)) == 5


def test_a_run_is_bounded_and_the_rest_can_be_written_on_request(desk, chat):
    desk.configure(cards_per_run=2)
    desk.catch_up()
    state = card_backlog.backlog(desk.database)
    assert (carded(desk), state["due"], state["stopped"]) == ([105], 5, "run_bound")
    card_backlog.write_all(desk.database, desk.run)
    assert (len(carded(desk)), len(chat.requests)) == (5, 5)


def test_an_outage_pauses_and_a_ticket_that_the_server_refuses_holds_up_no_other(desk, chat):
    chat.otherwise = lambda request: 400 if "impressora" in request.user else CARD
    desk.catch_up()
    assert (len(chat.requests), card_backlog.backlog(desk.database)["stopped"]) == (1, "chat_refused")
    assert desk.search(NOTE)
    desk.rows(PAUSE_ENDS)
    desk.catch_up()
    assert carded(desk) == [101, 102, 103, 104]
    chat.otherwise = CARD
    card_backlog.write_all(desk.database, desk.run)
    assert 105 in carded(desk)


def test_cards_leave_a_fifth_of_the_cap_and_go_on_when_it_is_raised(desk, chat):
    desk.rows("INSERT INTO servico.gasto VALUES (now(), 1, 16, 'x', 'x')")
    desk.catch_up()
    assert (chat.requests, card_backlog.backlog(desk.database)["stopped"]) == ([], "spending_cap")
    desk.configure(spending_cap=25)
    desk.catch_up()
    assert len(carded(desk)) == 5


def test_the_webhook_screens_a_card_and_no_stored_answer_copies_it(desk, chat):
    desk.catch_up()
    desk.rows(f"UPDATE pronto.cartao SET causa = 'CPF {CPF}' WHERE chamado = 104")
    with receiving(desk) as receiver:
        desk.load(without(105))
    sent = {each["ticket"]: each for each in receiver.received[0]["data"]["suggestions"]}
    assert (sent[104]["withheld"], sent[104]["card"], sent[101]["card"]["written_by"]) == (
        True,
        None,
        "model",
    )
    assert CARD["fix"] not in str(desk.column("SELECT resposta FROM pronto.sugestao"))
