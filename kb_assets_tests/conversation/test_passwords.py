import pytest

from kb_assets.conversation.inbound import Inbound
from kb_assets.errors import KbError
from kb_assets_tests.conversation.talking import VACATION, Customer, labels, proposal


def stored(base):
    return str(
        base.rows("SELECT t::text FROM servico.turno t UNION ALL SELECT c::text FROM servico.conversa c")
    )


def test_a_password_is_known_after_clicks_commands_and_refused_turns(shared, local):
    customer = Customer(local)
    customer.says(f"{VACATION} Se precisar, segue a senha")
    customer.clicks("Não resolveu")
    customer.says("privacidade")
    customer.send(choice_id="old")
    assert customer.says("erro").reason.startswith("edge_token")
    assert "Removi" in customer.says("Fernando").reply
    assert customer.again(customer.sent) == customer.last
    assert "Fernando" not in stored(shared)


def test_a_password_that_is_explained_later_leaves_turns_replies_and_the_new_case(shared, local):
    customer = Customer(local)
    customer.reaches_the_summary()
    customer.says("paralelepípedo")
    password = customer.sent
    customer.clicks("Acrescentar o que escrevi")
    assert "paralelepípedo" in customer.last.reply
    customer.clicks("Confirmar")
    assert "mensagem anterior" in customer.says("ops, mandei minha senha sem querer").reply
    assert customer.cases(shared)[0]["descricao"] == f"{VACATION}\n[SEGREDO]"
    assert "paralelepípedo" not in stored(shared)
    assert (
        shared.column(
            "SELECT resumo FROM servico.turno WHERE chave = %s AND texto = '[SEGREDO]'", [password.key]
        )[-1]
        == b""
    )
    assert customer.again(customer.sent) == customer.last
    assert "Acrescentar o que escrevi" in labels(customer.again(password))


def test_a_turn_that_lost_a_password_is_replayed_after_its_cue_has_expired(shared, local):
    customer = Customer(local)
    customer.says("vou passar a senha")
    customer.says("é Clotilde")
    shared.rows("DELETE FROM servico.turno WHERE texto = 'vou passar a senha'")
    assert customer.again(customer.sent) == customer.last
    with pytest.raises(KbError, match="key_reused"):
        customer.again(Inbound(idempotency_key=customer.sent.idempotency_key, text=VACATION))


def test_a_model_never_reads_a_lone_word_that_may_turn_out_to_be_a_password(shared, model):
    model.otherwise = proposal()
    customer = Customer(model.channel)
    for text in ("Verde77", "Verde77", VACATION, "a senha é Verde77"):
        customer.says(text)
    assert len(model.requests) == 4 and "Verde77" not in model.everything + stored(shared)


def test_a_message_that_only_gives_a_password_is_no_description(local):
    told = Customer(local).says("minha senha é Fernando")
    assert "Removi" in told.reply and "Descreva o problema" in told.reply
