"""Greetings, closings, signatures and footers go, and never take content with them."""

import pytest

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.threads.noise import trim

BODY = "O boletim sai sem a média final."
SIGNATURE = "\nAtt,\n[CLIENTE]\nSecretaria"


@pytest.mark.parametrize(
    "text",
    [
        greeting + BODY
        for greeting in (
            "bom dia, ",
            "Boa tarde, [ATENDENTE]!\n\n",
            "Prezado(a) Sr. [CLIENTE],\n",
            "Oi pessoal, tudo bem? ",
            "Olá bom dia\n",
            "[CLIENTE], boa tarde.\n",
            "Sra. [CLIENTE], bom dia! ",
            "Prezado(a) Senhor(a),\n\n",
            "Senhor Requerente, ",
            "Hi team,\n",
        )
    ],
)
def test_a_greeting_goes(text):
    assert trim(text, "portuguese") == Cleaned(BODY, Action.KEPT, ("greeting",))


def test_a_name_that_is_the_subject_outlives_the_greeting():
    assert trim("Bom dia, [PESSOA] não acessa o portal", "portuguese").text == "[PESSOA] não acessa o portal"


@pytest.mark.parametrize(
    "text",
    [
        BODY + ending
        for ending in (
            " Obrigada, [CLIENTE]",
            " Att, [CLIENTE] - Secretaria Escolar",
            "\nFico no aguardo.\nDesde já agradeço a atenção!",
            "\n\nAtenciosamente,\n\n[CLIENTE]\nCoordenadora pedagógica\nColégio Ipê Roxo\n"
            "Tel.: [TELEFONE] | Ramal 204",
            "\nAbs\n[PESSOA] | Gerente de Compras\nMercadinho Três Irmãos\nwww.tresirmaos.example",
            "\nAtt.\nDra. [PESSOA]\nOAB/SP [DOCUMENTO]\n[ENDERECO] - Centro - [CEP]",
            "\nGRATO\n[CLIENTE]\nPADARIA PÃO DOURADO LTDA",
            "\natt\n[CLIENTE]\ncompras\nótica boa vista | filial 2\n[TELEFONE]",
            "\nAbraços,\nKauê",
            "\n______\nAtt,\n[CLIENTE]",
            "\n--\n[CLIENTE]\n[EMAIL]",
            "\n\n[CLIENTE]\nSetor Financeiro",
            "\nCordialmente,\nEquipe de Suporte",
            "\n\nEnviado do meu iPhone",
            "\n\nEsta é uma mensagem automática. Não responda este e-mail.",
            "\nAtt\n[CLIENTE]\n\nEsta mensagem pode conter informação confidencial. Se você a recebeu por engano,"
            "\navise o remetente.\nAntes de imprimir, pense no meio ambiente.",
            "\n\nBest regards,\n[ATENDENTE]\nSupport Engineer, Acme Inc.",
        )
    ],
)
def test_the_ending_goes_whole(text):
    assert trim(text, "portuguese").text == BODY


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY}{SIGNATURE}\n{after}"
        for after in (
            "P.S.: só acontece no 3º bimestre",
            "PS Turma B",
            "Erro 0x8004",
            "ORA-01722",
            "NullReferenceException",
            "Access Violation",
            "O SETOR INTEIRO PAROU DE IMPRIMIR",
            "ah, e a secretaria usa outro navegador",
            "https://escola.example/boletim?turma=3",
            "Boletim.pdf",
            "Cadastros > Turmas",
        )
    ],
)
def test_what_follows_a_signature_stays(text):
    assert trim(text, "portuguese").text == text.replace(SIGNATURE, "")


@pytest.mark.parametrize(
    "text",
    [
        "Sou obrigado a reiniciar o caixa toda manhã",
        "O modelo de petição termina em atenciosamente e corta o resto",
        "Troque o fecho por:\nAtenciosamente",
        "Rode assim\n--force\n--dry-run",
        "SELECT 1\n--\nFROM dual",
        "Obrigado pelo retorno, mas a etiqueta sai torta",
        "Oi Fibra está fora do ar",
        "Senhor idoso não consegue agendar",
        "[PESSOA], bom dia de vendas é sexta",
        "Caro demais o frete calculado",
        "Hello, world! prints twice",
        "Cadastrar no plantão:\n[PESSOA]\nEnfermeira Chefe",
        "Esta mensagem aparece quando marco o processo como confidencial e escolho o destinatário.",
        "Aviso legal: o texto de sigilo não sai para o destinatário",
        "O lembrete termina assim. Esta é uma mensagem automática. Quero tirar a frase",
        "Aluno sem acesso.\n[PESSOA]\n[EMAIL]\nEnsino Médio",
        "Antes de imprimir, confira a margem.",
        "O pedido fica parado em\nAguardando",
        "Limpei o cache e funcionou. Pode fechar.",
        "Não funcionou",
        "ver chamado 123",
        "[CPF]",
    ],
)
def test_content_that_resembles_courtesy_stays(text):
    assert trim(text, "portuguese") == Cleaned(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Muito obrigada pela ajuda!!", "portuguese"),
        ("Boa tarde, [ATENDENTE]. Alguma previsão?", "portuguese"),
        ("blz, vou testar e retorno", "portuguese"),
        ("Funcionou, podem encerrar 👍", "portuguese"),
        ("Att,\n[CLIENTE]\n[TELEFONE]", "portuguese"),
        ("Any update on this? Thanks", "english"),
    ],
)
def test_a_message_of_courtesy_alone_is_discarded(text, language):
    assert trim(text, language) == Cleaned("", Action.DISCARDED, ("courtesy",))


def test_an_empty_message_is_discarded():
    assert trim(" \n", "portuguese") == Cleaned("", Action.DISCARDED, ("empty",))
