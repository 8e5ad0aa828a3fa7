"""What is left of a question to search for, and whether it states a problem."""

import pytest

from kb_assets.search.reading.reading import read


def gist(text, reader, language="portuguese"):
    return read("", text, reader, language).text


@pytest.mark.parametrize(
    "text",
    [
        "Bom dia, tudo bem? Espero que todos estejam bem. O boleto não sai",
        "bom dia pessoal preciso de ajuda o boleto não sai obrigado",
        "Pelo amor de Deus, alguém me ajuda!!! O boleto não sai",
        "URGENTE: o boleto não sai, por favor, é urgente",
        "Oi gente, desculpa incomodar de novo, o boleto não sai. Fico no aguardo, abraços",
        "Feliz ano novo! Como foi o feriado? O boleto não sai. Meu chefe está me cobrando",
        "Aqui é a [PESSOA] da Padaria Sol, o boleto não sai",
        "o boleto não sai att [PESSOA] financeiro padaria sol [TELEFONE]",
        "O boleto não sai\n\nAtt,\n[PESSOA]\nGerente Financeira\nTel: [TELEFONE]",
        "o boleto n sai kkkk 😩😩 rsrs",
        "o boleto ñ sai pfv",
        "[02/10 10:05] [PESSOA] Loja: bom dia\n[02/10 10:06] [PESSOA] Loja: o boleto não sai",
        "[02/10 10:05] Beto Loja: oi [02/10 10:06] Beto Loja: o boleto não sai",
        "[10:07, 02/10/2025] [TELEFONE]: o boleto não sai",
        "02/10/2025 10:05 - Fulano: <Mídia oculta>\n02/10/2025 10:06 - Fulano: o boleto não sai",
        "[02/10/25, 10:05:33] [CLIENTE]: \u200eimagem ocultada\n[02/10/25, 10:05:40] [CLIENTE]: o boleto não sai",
        "[02/10 10:05] Caixa 2: o boleto não sai",
        "[PESSOA], [02/10/2025 10:05]\no boleto não sai",
        "[10:05] [PESSOA]\no boleto não sai",
        "[PESSOA] Ontem 10:05\no boleto não sai",
    ],
)
def test_only_the_problem_is_left(staff, text):
    assert gist(text, staff).lower().rstrip(".") == "o boleto não sai"


@pytest.mark.parametrize(
    "text",
    [
        "o e-mail de bom dia automático não sai",
        "Bom dia automático não sai",
        "o robô não envia bom dia",
        "a tela só mostra obrigado",
        'aparece "por favor, aguarde" e trava',
        "obrigado a informar o NCM na nota",
        "o pedido urgente não aparece primeiro",
        "a ajuda de custo não entra na folha",
        "parou depois da att",
        "o retorno do banco não baixa",
        "2025-10-02 10:05:33 - Conexão: recusada",
        "[02/10/2025 10:05:33] Spooler: fila parada",
        "[02/10 10:05] ERROR: connection refused",
        "02/10/2025 10:05 - Rejeição 539: duplicidade",
        "[10:30] Boleto vencido: não atualiza",
        "[10:05] Servidor reiniciado",
        "trava todo dia às 10:05",
        "a SEFAZ MT e a do rs recusam a nota n 539",
        "o disco de 2 tb do Windows Pro encheu",
        "o td não fecha",
        "sem ping",
        "[10:05] [IP] falha na conexão: tempo esgotado",
    ],
)
def test_what_may_be_the_problem_stays(staff, text):
    assert gist(text, staff) == text.replace("[IP] ", "")


def test_shorthand_is_written_out_though_the_base_has_it_too(staff):
    assert gist("vc sabe pq a nota ta s/ protocolo?", staff) == "você sabe porque a nota está sem protocolo?"


def test_english_is_read_too(staff):
    text = "Hi team, sorry to bother you. The driver does not load the XML, pls help. Thanks in advance"
    assert gist(text, staff, "english") == "The driver does not load the XML"


def test_a_title_is_read_as_a_text_is(staff):
    assert read("URGENTE - boelto do [CLIENTE]", "", staff, "portuguese").title == "boleto do"


VAGUE = [
    *(
        "",
        "obrigado",
        "bom dia, tudo bem?",
        "preciso de ajuda",
        "estou com um problema, urgente",
        "ok",
        "teste",
    ),
    *("deu erro, segue o anexo", "Confirmar", "50507", "sup 101", "chamado 50507", "veja o #50507"),
    *("não funciona", "n ta funcionando", "deu erro", "socorro!!!", "👍", "[PESSOA]", "alguém aí?", "???"),
    *("it doesn't work", "I need help", "[02/10 10:05] Beto: <Mídia oculta>", "podem me ajudar com um erro?"),
]
CLEAR = ["boleto", "erro 539", "sistema lento", "não consigo acessar", "SUP-9", "retorno", "pizza"]
CLEAR += ["o anexo não aparece", "não consigo fazer o teste", "o boleto do chamado 50507 não sai"]


@pytest.mark.parametrize("text", VAGUE + CLEAR)
def test_only_courtesy_and_generic_pleas_state_no_problem(staff, text):
    assert read("", text, staff, "portuguese").states_a_problem == (text in CLEAR)
