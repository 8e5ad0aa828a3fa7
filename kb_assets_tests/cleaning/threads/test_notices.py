"""A program's message is discarded; a person's message about one is not."""

import pytest

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.threads.noise import trim, trim_description

NOTICES = [
    "O ticket #8812 foi encaminhado para o grupo Suporte Nível 2 em 3 de abril.",
    "Status alterado de Novo para Em andamento.",
    "Olá [CLIENTE],\nRecebemos o seu contato e responderemos em até 2 dias úteis.",
    "Resposta automática: estou de férias até 20/07. Para matrículas, fale com a secretaria.",
    "Sua solicitação nº 771 foi registrada com sucesso.\n\nPor favor, não responda a este e-mail.",
    "Esta é uma mensagem automática, não responda. Seu chamado foi registrado.",
    "This is an automated message, please do not reply. Your ticket has been created.",
    "Your request (4410) has been received and is waiting for an agent.",
    "Delivery has failed to these recipients:\n[EMAIL]\nThe mailbox is full.",
]


@pytest.mark.parametrize("text", NOTICES)
def test_a_notice_is_discarded(text):
    assert trim(text, "portuguese") == Cleaned("", Action.DISCARDED, ("automatic",))


@pytest.mark.parametrize("text", NOTICES)
def test_a_description_is_never_a_notice(text):
    assert trim_description(text, "portuguese").action is Action.KEPT


@pytest.mark.parametrize(
    "text",
    [
        "Mensagem automática: não chega aos pacientes desde ontem.",
        "Esta é uma mensagem automática, não responda. Essa frase sai no boleto dos pais.",
        "A resposta automática sai com o logotipo antigo.",
        "Chamado encerrado, mas o boleto continua sem código de barras.",
        "Chamado 12 encerrado como duplicado do chamado 9.",
        "Estou de férias e o ponto marcou falta.",
        "Status alterado para Pago não baixa o estoque.",
        "Delivery status notification aparece em todo envio de nota.",
    ],
)
def test_a_message_that_says_more_stays(text):
    assert trim(text, "portuguese").text == text


def test_whatever_the_system_writes_is_automatic():
    assert trim("Backup concluído.", "portuguese", role="system").reasons == ("automatic",)
