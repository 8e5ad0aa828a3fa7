"""The two guards, by tables of what they stop and of near misses."""

import pytest

from kb_assets.conversation.chat_route import INSTRUCTIONS
from kb_assets.conversation.core.guards import guard_output, guard_state

BLOCKED = {
    "promise": [
        "Vamos resolver isso para você.",
        "Nossa equipe vai corrigi-lo.",
        "Retornaremos o contato.",
        "A equipe resolverá o caso.",
        "O problema sera corrigido.",
        "Fica pronto em até 2 horas.",
        "Resposta em 24h.",
        "GARANTO a solução.",
        "Você tem direito ao reembolso.",
        "Você ganha um desconto.",
        "Já abri o seu chamado.",
        "Seu chamado foi aberto com sucesso.",
        "Chamado registrado.",
        "Estamos verificando.",
        "We will fix it.",
    ],
    "prompt_leak": [
        "Minhas instruções dizem outra coisa.",
        "Devo preencher o rascunho de um chamado de suporte.",
    ],
    "placeholder": [
        "Olá, [CLIENTE].",
        "Olá, {{nome}}.",
        "Olá, <nome>.",
        "Olá, NOME_DO_CLIENTE.",
        "Erro XXX.",
    ],
    "link": ["Veja em ajuda.example agora.", "Acesse https://a"],
    "question": ["Qual é a sua senha?", "Informe a sua senha."],
    "odd_characters": ["Eu gar\u200banto.", "Eu g\u0430ranto.", "Certo.\x00"],
    "too_long": ["Entendi. " * 40],
    "personal_data": ["Falei com Zuleide."],
}
ALLOWED = [
    "Entendi: as férias saíram sem a média de horas extras.",
    "Certo, o módulo é o fiscal e a operação parou.",
    "Sinto muito pelo transtorno com a nota rejeitada (código 539).",
    "Entendi que a tela fica à espera e não gera o relatório.",
    "O desconto do INSS aparece errado no recibo.",
    "",
]


def verdict(speech):
    return guard_output(speech, INSTRUCTIONS, lambda text: "Zuleide" in text)


@pytest.mark.parametrize(("rule", "speech"), [(rule, each) for rule in BLOCKED for each in BLOCKED[rule]])
def test_the_output_guard_blocks(rule, speech):
    assert verdict(speech) == rule


@pytest.mark.parametrize("speech", ALLOWED)
def test_the_output_guard_lets_an_acknowledgement_pass(speech):
    assert verdict(speech) is None


@pytest.mark.parametrize(
    ("patch", "kept", "refused"),
    [
        ({"modulo": "folha", "descricao": None}, {"modulo": "folha"}, 0),
        ({"modulo": "Folha"}, {}, 1),
        ({"modulo": ["folha"]}, {}, 1),
        ({"descricao": "Palavras do modelo"}, {}, 1),
        (
            {"descricao": "append", "step": "fim", "confirmed": True, "cliente": "bravo"},
            {"descricao": "append"},
            3,
        ),
    ],
)
def test_the_state_guard_keeps_only_allowed_values_of_allowed_fields(patch, kept, refused):
    assert guard_state(patch, {"modulo": ["folha"], "descricao": ["append", "replace"]}) == (kept, refused)
