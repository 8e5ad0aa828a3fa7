"""Which text is the solution, what is shown of it, and whether it is worth reading."""

import pytest

from kb_assets.cleaning.threads.shown import FILE_CHARACTERS, to_show
from kb_assets.cleaning.threads.solution import is_usable
from kb_assets.ticket import ATTACHMENT
from kb_assets_tests.cleaning.threads.test_thread import FIX, agent, client, read

PLAIN = "Só o perfil Diretor fecha o bimestre."
APPEAL = "Nos termos da Lei nº 12.527/2011, cabe recurso à autoridade superior."
POINTER = "Segue em anexo."


def marked(text, **changes):
    return agent(text, marked_solution=True, **changes)


def file(text=FIX, **changes):
    return agent(text, role=ATTACHMENT, **changes)


@pytest.mark.parametrize("role", ["agent", None])
@pytest.mark.parametrize(
    "text",
    [
        "Filtre por filial e recrie os índices.",
        PLAIN,
        "O prazo é de 30 dias.",
        f"{PLAIN} Qualquer dúvida?",
        f"{FIX} Se o erro persiste, envie o log.",
        "A cota da caixa passou de 2 para 5 GB. Vou acompanhar.",
        "Aguarde a virada do mês e retransmita o lote.",
        "Instale o driver em anexo.",
        "Desculpe a demora, o limite diário é 500 envios.",
        f"Prezado(a) Senhor(a), em atenção ao seu pedido, informamos que a ponte ainda não foi licitada. {APPEAL}",
    ],
)
def test_an_answer_is_the_solution_whatever_stands_around_it(text, role):
    farewell = agent("Nós que agradecemos, foi um prazer.", role=role)
    assert read(agent(text, role=role), client("Obrigado pela aula de hoje"), farewell).solution == 0


@pytest.mark.parametrize(
    "text",
    [
        "Já reiniciou o roteador da recepção?",
        "Me passa o número da turma, por favor",
        "Para que possamos analisar, precisamos do nome da turma e do bimestre.",
        "Informamos que o seu pedido foi encaminhado à unidade competente.",
        "O prazo de resposta foi prorrogado por dez dias.",
        "Visita agendada para sexta de manhã.",
        "Comigo acontece igual no notebook novo.",
        "Encerrando por falta de retorno. O histórico fica guardado no portal da escola.",
        "Resolvido conforme contato.",
        APPEAL,
    ],
)
def test_questions_promises_and_bookkeeping_are_no_solution(text):
    assert read(agent(text)).solution is None


@pytest.mark.parametrize("answer", [FIX, PLAIN])
@pytest.mark.parametrize(
    "text",
    [
        POINTER,
        "Conforme contato.",
        "Feito!",
        "Chamado encerrado conforme alinhado por telefone.",
        f"Informamos que o seu pedido foi respondido. {APPEAL}",
    ],
)
def test_a_marked_message_that_says_nothing_gives_way(text, answer):
    thread = read(agent(answer), marked(text))
    assert (thread.solution, thread.signals) == (0, ("explicit_solution",))


@pytest.mark.parametrize(
    ("turns", "solution"),
    [
        ([marked(POINTER)], 0),
        ([agent("Isso ocorre porque falta nota."), agent(PLAIN)], 0),
        ([agent("Saiu um hotfix."), agent(PLAIN)], 0),
        ([agent(f"{PLAIN} Vou acompanhar."), client("Obrigada pela aula de hoje")], 0),
        ([agent(FIX), client("Não resolveu."), marked(POINTER)], 2),
        ([agent(FIX, internal=True), marked(POINTER)], 1),
        ([client("Troquei o cabo e funcionou."), marked(POINTER)], 0),
        ([agent(PLAIN), client("Troquei o perfil e funcionou.")], 0),
        ([agent("A foto do diário veio cortada. Qual é a turma?"), client("É a turma B.")], None),
        ([agent("A foto do diário deve ter 2 MB. Coube?"), client("Deu certo.")], 0),
    ],
)
def test_the_weaker_candidates(turns, solution):
    assert read(*turns).solution == solution


@pytest.mark.parametrize(
    ("turns", "solution"),
    [
        ([agent(PLAIN, timestamp=0), marked(POINTER, timestamp=900), file(timestamp=900)], 2),
        ([agent(POINTER, timestamp=900), file(timestamp=930)], 1),
        ([marked(POINTER, timestamp=9), file(timestamp=9), file("Escola Ipê Roxo", timestamp=9)], 1),
        ([marked("Chamado encerrado.", timestamp=9), file(timestamp=9)], 1),
        ([agent(PLAIN, timestamp=0), marked("Feito.", timestamp=900), file(timestamp=900)], 0),
        ([marked(f"{PLAIN} {FIX} {POINTER}", timestamp=9), file(timestamp=9)], 0),
        ([marked(POINTER, timestamp=9), file(timestamp=9, internal=True)], 0),
        ([marked(POINTER, timestamp=9), file(timestamp=9, held=True)], 0),
        ([marked(POINTER, timestamp=9), file("Logotipo", timestamp=9)], 0),
        ([marked(POINTER, timestamp=9), file()], 0),
        ([client("Veja só.", timestamp=0), marked(POINTER, timestamp=30), file(timestamp=0)], 1),
        ([agent(POINTER, timestamp=0), client("Não resolveu.", timestamp=900), file(timestamp=0)], None),
        ([client("Segue o print."), marked(POINTER), file("Erro 77 no boletim"), file()], 3),
        ([client("Segue o print."), marked(POINTER), file("Erro 77 no boletim")], 1),
    ],
)
def test_a_served_file_answers_for_the_message_that_brought_it(turns, solution):
    assert read(*turns).solution == solution


@pytest.mark.parametrize(
    "text",
    [
        f"[CLIENTE], boa tarde. {PLAIN}",
        f"[CLIENTE], {PLAIN}",
        f"Kauê, bom dia! {PLAIN}",
        f"Cara Lúcia Prado, {PLAIN}",
        f"Bom dia [CLIENTE] {PLAIN}",
        f"A Ouvidoria agradece o seu contato.\nEm atenção ao pedido nº 12.345, informamos que {PLAIN}",
        f"{PLAIN}\nOuvidoria Geral do Estado",
        f"{PLAIN} Esperamos ter ajudado.",
        f"{PLAIN}\n{APPEAL}\nServiço de Informação ao Cidadão\nwww.orgao.example",
        f"{PLAIN}\nResponda à nossa pesquisa em:\nhttps://pesquisa.example/a?b=1",
        f"{PLAIN} Sua solicitação será encerrada.",
    ],
)
def test_only_the_answer_is_shown(text):
    assert to_show(text, "agent", "portuguese") == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "[PESSOA], do financeiro, aprova os reembolsos.",
        "[PESSOA], [PESSOA] e o diretor assinam.",
        "Sim, pela secretaria.",
        "npm install resolve.",
        "A multa vence em março. Cabe recurso à junta de trânsito.",
        "Vale o extrato. O cheque fica à disposição do cliente por um dia.",
        "Troque o fecho por:\nFicamos à disposição.",
        "Ative nesta ordem.\nCadastros\nTurmas",
        f"{FIX}\n```\nObrigado.\n```",
        "Ficamos à disposição.",
    ],
)
def test_what_resembles_a_formula_is_shown(text):
    assert to_show(text, "agent", "portuguese") == text


@pytest.mark.parametrize(
    "text",
    [
        "In response to your request, we inform you that Export needs the Admin role.",
        "Export needs the Admin role. Please let us know how it goes.",
        "Export needs the Admin role. Closing the ticket.",
    ],
)
def test_only_the_answer_is_shown_in_english(text):
    assert to_show(text, "agent", "english") == "Export needs the Admin role."


@pytest.mark.parametrize(
    ("turns", "solution"),
    [
        ([agent("Please be advised that exports still fail over 2 GB.")], 0),
        ([agent("Available in version 4."), agent("The old menu is rather slow.")], 0),
        ([agent("Exports still fail over 2 GB.")], None),
        ([agent("Tested with:\nSDK 3.1\nPixel 7\nAndroid 14")], None),
        ([marked("Please see the attached file."), file("Rebuild the sales index.")], 1),
    ],
)
def test_the_candidates_in_english(turns, solution):
    assert read(*turns, language="english").solution == solution


@pytest.mark.parametrize("unit", [f"{FIX} ", "x"])
def test_only_a_files_text_is_shortened(unit):
    whole = (unit * 3000).strip()
    shown = to_show(whole, ATTACHMENT, "portuguese")
    assert len(shown) <= FILE_CHARACTERS
    assert whole.startswith(shown.removesuffix("…"))
    assert to_show(whole, "agent", "portuguese") == whole


@pytest.mark.parametrize(
    ("solution", "language", "usable"),
    [
        (None, "portuguese", False),
        (POINTER, "portuguese", False),
        ("Segue em anexo a planilha de diárias.", "portuguese", False),
        ("Resolvido.", "portuguese", False),
        ("Conforme conversamos por telefone.", "portuguese", False),
        ("Qual é o nome da turma?", "portuguese", False),
        ("Fixed, as discussed.", "english", False),
        ("Please see the attached file.", "english", False),
        ("Aperte F5.", "portuguese", True),
        ("Conforme conversamos, o cabo estava solto.", "portuguese", True),
        ("O anexo passa de 10 MB.", "portuguese", True),
        (f"{FIX} {PLAIN} " * 50, "portuguese", True),
        ("Duplicate of SUP-12.", "english", True),
    ],
)
def test_a_usable_solution_tells_something_by_itself(solution, language, usable):
    assert is_usable(solution, language) is usable
