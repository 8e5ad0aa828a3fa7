"""A program's message is discarded; a person's message about one is not."""

import pytest

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.threads.noise import trim, trim_description
from kb_assets.cleaning.threads.thread import Turn, read_thread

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
    "Sua mensagem não foi entregue a [EMAIL]: a caixa do destinatário está cheia e não pode receber "
    "mensagens no momento. Tente reenviar a mensagem mais tarde. Se a entrega falhar de novo, entre em "
    "contato com o destinatário ou com o administrador de e-mail.\n\n" + "Received: by mx.example\n" * 40,
    "Sua mensagem\nPara: Vendas\nAssunto: Erro no frete\nfoi lida em 2 de maio de 2026 11:30.",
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


@pytest.mark.parametrize(
    "text",
    [
        "Estarei de férias de 2 a 16/06, sem acesso ao e-mail. Para orçamentos, escreva para [EMAIL].",
        "[PESSOA] não faz mais parte do quadro. Por favor, direcione sua mensagem para [EMAIL].",
        "Resposta automática: Erro na fatura\nEstou em viagem pelo interior do estado.",
        "Estou fora da empresa até 14/03.\nI am away until March 14.",
        "Recebemos sua mensagem! Responderemos assim que possível.",
    ],
)
def test_an_out_of_office_reply_is_no_solution_even_if_marked(text):
    thread = read_thread(1, None, [], [Turn(0, "agent", False, True, text)], "portuguese")
    assert (thread.turns[0].reasons, thread.solution) == (("automatic",), None)


@pytest.mark.parametrize(
    "text",
    [
        "Estou de férias, retorno dia 10. Apague as mensagens.",
        "Estou de férias até 20/07, mas a comissão zerou.",
        "Quem está de férias até dia 10 recebe o adiantamento em dobro.",
        "Estarei ausente amanhã. Basta reiniciar o roteador.",
        "Servidor em DHCP, mudou de endereço.",
        "Como configuro a resposta automática de férias?",
        "Recebemos sua solicitação. Entre em contato com o banco para liberar o convênio.",
    ],
)
def test_a_message_about_an_absence_stays(text):
    assert trim(text, "portuguese").text == text
