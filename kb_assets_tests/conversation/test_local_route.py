"""Whole conversations on the default route."""

import pytest
from psycopg.errors import CheckViolation

from kb_assets.conversation.inbound import Inbound
from kb_assets.conversation.solved import neutral
from kb_assets.errors import KbError
from kb_assets_tests.conversation.talking import INVOICE, VACATION, Customer, labels
from kb_assets_tests.support import CLIENT, CPF, PASSWORD


def test_a_solved_case_that_helps_opens_no_case(shared, local):
    customer = Customer(local)
    offer = customer.says(INVOICE)
    assert (offer.route, offer.status) == ("model", "done")
    assert "Guardei o seu texto" in offer.reply
    assert "consulte a chave no monitor" in offer.reply
    assert "Duplicidade ao transmitir nota" not in offer.reply  # Bravo's.
    assert "Nenhum chamado foi aberto" in customer.clicks(labels(offer)[0]).reply
    assert customer.cases(shared) == []
    assert (101, True) in shared.rows("SELECT chamado, ajudou FROM servico.opiniao")


def test_suggestions_are_off_until_enabled_but_the_module_is_still_proposed(local):
    customer = Customer(local, "bravo")
    assert "XML" not in customer.says(INVOICE).reply
    assert "Módulo: Fiscal (sugerido)" in customer.clicks("Dúvida", "Pode esperar").reply


def test_a_case_is_recorded_once_in_the_customers_words_and_only_when_confirmed(shared, local):
    customer = Customer(local)
    words = f"Bom dia! Sou {CLIENT['name']}, CPF {CPF}. {INVOICE} senha: "
    assert "Natureza: Erro (sugerido)" in customer.reaches_the_summary(words + PASSWORD).reply
    confirm = customer.option("Confirmar")
    customer.says("sim")
    assert customer.cases(shared) == []
    assert "protocolo" in customer.says("Confirmar").reply
    assert customer.again(customer.sent) == customer.last
    assert customer.send(choice_id=confirm).route == "rejected"
    customer.says("confirmar")
    assert customer.cases(shared) == [
        {"descricao": words + "[SEGREDO]", "modulo": "fiscal", "natureza": "erro", "impacto": "baixo"}
    ]


def test_a_correction_gets_a_menu_and_an_old_confirmation_cannot_confirm_its_result(shared, local):
    customer = Customer(local)
    customer.reaches_the_summary()
    old = customer.option("Confirmar")
    menu = customer.says("Acontece só na filial.")
    assert "Não reconheci" in menu.reply
    assert labels(menu) == [
        "Acrescentar o que escrevi",
        "Descrição",
        "Módulo",
        "Natureza",
        "Impacto",
        "Voltar",
    ]
    customer.clicks("Acrescentar o que escrevi", "Corrigir", "Módulo", "Fiscal")
    refusal = customer.send(choice_id=old)
    assert (refusal.route, labels(refusal)[0], customer.cases(shared)) == ("rejected", "Confirmar", [])
    customer.clicks("Confirmar")
    (case,) = customer.cases(shared)
    assert (case["descricao"], case["modulo"]) == (f"{VACATION}\nAcontece só na filial.", "fiscal")


def test_a_new_description_replaces_a_proposal_but_not_a_choice(local):
    customer = Customer(local)
    customer.reaches_the_summary()
    customer.clicks("Corrigir", "Natureza", "Dúvida", "Corrigir", "Descrição")
    summary = customer.says(INVOICE).reply
    assert f"Descrição: {INVOICE}\nMódulo: Fiscal (sugerido)\nNatureza: Dúvida\n" in summary


def test_a_greeting_is_no_description_and_a_second_problem_starts_a_clean_draft(shared, local):
    customer = Customer(local)
    assert customer.says("Bom dia!").reply.startswith("Descreva o problema")
    customer.reaches_the_summary()
    customer.clicks("Confirmar")
    assert customer.says("Muito obrigada!").reply == "Por nada! Até a próxima."
    customer.reaches_the_summary(INVOICE)
    customer.clicks("Confirmar")
    assert [case["descricao"] for case in customer.cases(shared)] == [VACATION, INVOICE]


def test_a_message_with_no_problem_is_always_asked_for_it_and_has_a_way_on(local):
    customer = Customer(local)
    for text in ("Preciso de ajuda", "?", "obrigado"):
        assert "Descreva o problema" in customer.says(text).reply
    assert labels(customer.last) == ["Falar com atendente"]
    customer.says("Deu erro")
    assert labels(customer.last) == ["Abrir chamado assim", "Falar com atendente"]
    assert customer.clicks("Abrir chamado assim").reply == "Em qual módulo isso acontece?"
    assert "Descrição: Deu erro\n" in customer.clicks("Fiscal", "Erro", "Pode esperar").reply


def test_a_guessed_verdict_is_stored_until_it_is_undone(shared, local):
    customer, verdicts = Customer(local), "SELECT count(*) FROM servico.opiniao"
    (before,) = shared.column(verdicts)
    customer.says(INVOICE)
    result = customer.says("O primeiro resolveu, obrigado!")
    assert (result.route, result.reason) == ("model", "guess: helped at step sugestoes, route local")
    assert shared.column(verdicts) == [before + 1]
    assert "consulte a chave no monitor" in customer.clicks("Não era isso").reply
    assert shared.column(verdicts) == [before]


@pytest.mark.parametrize("outcome", ["case", "opt_out"])
def test_the_database_refuses_a_case_or_an_opt_out_by_guess(shared, local, outcome):
    Customer(local).says("quero sair")
    with pytest.raises(CheckViolation, match="desfecho_sem_palpite"):
        shared.rows("UPDATE servico.turno SET desfecho = %s WHERE rota = 'model'", [outcome])


def test_a_weaker_case_is_not_offered_and_lends_no_module(shared, local):
    stray = "O drone perde a telemetria ao sobrevoar a lavoura de soja nas férias do piloto"
    assert shared.suggest(stray, client="acme").weaker
    assert Customer(local).says(stray).reply.endswith("Em qual módulo isso acontece?")


def test_after_an_opt_out_nothing_is_read_or_kept_until_the_customer_returns(shared, local):
    customer = Customer(local)
    customer.reaches_the_summary()
    confirm = customer.option("Confirmar")
    customer.says("sair")
    assert [customer.says("O jabuti trava.").route, customer.send(choice_id=confirm).route] == [
        "rejected"
    ] * 2
    assert "192" in customer.says("emergência").reply
    assert "modelo de linguagem" not in customer.says("privacidade").reply
    assert customer.says("continuar").reply.startswith("Descreva o problema")
    assert customer.send(choice_id=confirm).route == "rejected"
    assert not shared.rows("SELECT FROM servico.turno WHERE texto LIKE '%jabuti%'")


@pytest.mark.parametrize(
    "other", [{"text": INVOICE}, {"choice_id": "x"}, {"text": VACATION, "message_ref": "2"}]
)
def test_a_key_with_other_content_is_refused(local, other):
    customer = Customer(local)
    first = customer.send(idempotency_key="k", text=VACATION)
    with pytest.raises(KbError, match="key_reused"):
        customer.again(Inbound(idempotency_key="k", **other))
    assert customer.again(customer.sent) == first


@pytest.mark.parametrize(("client", "code"), [(None, "forbidden"), ("", "forbidden"), ("bravo", "not_found")])
def test_a_missing_or_mismatched_tenant_fails_closed(local, client, code):
    customer = Customer(local)
    customer.says(VACATION)
    with pytest.raises(KbError, match=code):
        local.take(client, customer.name, customer.sent)
    with pytest.raises(KbError, match=code):
        local.transcript(client, customer.name)


def test_a_secret_reaches_no_table_from_any_field_or_across_two_messages(shared, local):
    customer = Customer(local)
    secret = f"senha: {PASSWORD}"
    customer.send(idempotency_key=secret, text=f"{VACATION} {secret}", message_ref=secret)
    customer.send(choice_id=secret, text=secret)
    customer.says("A minha senha é")
    assert "Removi" in customer.says("girassol77").reply
    assert customer.again(customer.sent) == customer.last
    stored = shared.dump("--schema=servico", "--exclude-table=servico.peso")
    assert (VACATION in stored, PASSWORD in stored, "girassol77" in stored) == (True, False, False)


@pytest.mark.parametrize(
    "earlier", ["A minha senha é", "Não consigo trocar a senha", f"Falha. senha: {PASSWORD}"]
)
def test_talk_of_a_password_takes_neither_a_command_nor_plain_words_from_the_next_message(local, earlier):
    commanding, telling = Customer(local), Customer(local)
    for customer in (commanding, telling):
        customer.says(earlier)
    assert commanding.says("Socorro!").reason.startswith("command")
    telling.says("Aparece a mensagem de bloqueio na tela.")
    assert local.transcript("acme", telling.name).turns[-1].said == "Aparece a mensagem de bloqueio na tela."


def test_an_offered_solution_has_plain_words_in_place_of_markers():
    assert neutral("Peça a [ATENDENTE] que confira o [CPF].") == "Peça a atendente que confira o (omitido)."
