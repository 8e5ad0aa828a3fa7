"""Roles, the solution, signals and tiers of a whole ticket."""

from dataclasses import replace

import pytest

from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.threads.thread import Turn, read_thread
from kb_assets.cleaning.threads.tiers import tier

FIX = "Acesse Cadastros > Turmas e marque a opção Média final."
OTHER_FIX = "Corrigimos a fórmula do boletim."
SILENCE = "Chamado encerrado por falta de retorno."


def agent(text, **changes):
    return replace(Turn(0, "agent", False, None, text), **changes)


def client(text, **changes):
    return agent(text, role="client", **changes)


def read(*turns, language="portuguese"):
    return read_thread(1, None, [], [replace(t, order=n) for n, t in enumerate(turns)], language, ())


@pytest.mark.parametrize(
    ("turns", "solution", "signals"),
    [
        ([agent("Pode enviar o log?"), agent(FIX), agent("Vamos analisar o restante.")], 1, ()),
        ([agent("Feito na turma B.", marked_solution=True), agent(FIX)], 0, ("explicit_solution",)),
        ([agent(FIX)], 0, ()),
        ([agent(FIX, marked_solution=False)], None, ("solution_refused", "no_solution")),
        ([agent(FIX), client("Deu certo, obrigada!")], 0, ("customer_confirmed",)),
        ([agent("Aperte F5."), client("agora foi")], 0, ("customer_confirmed",)),
        ([agent("A média final só aparece depois do conselho de classe."), client("Obrigada")], 0, ()),
        ([agent(FIX), client("Não resolveu."), agent(OTHER_FIX)], 2, ()),
        ([agent(FIX), client("Não funcionou"), client("Ops, funcionou sim")], 0, ("customer_confirmed",)),
        ([agent(FIX), client("Se não funcionar eu aviso. Foi resolvido para todos?")], 0, ()),
        ([agent(FIX), client("Quando estiver resolvido me avise")], 0, ()),
        ([agent(FIX), agent("Status alterado para Resolvido.", role="system")], 0, ()),
        ([agent(FIX), agent(SILENCE)], 0, ("closed_for_silence",)),
        ([agent(FIX), agent("O chamado será encerrado por falta de retorno em 5 dias.")], 0, ()),
        ([agent(FIX), agent(SILENCE), client("Reabrindo o chamado."), agent(OTHER_FIX)], 3, ("reopened",)),
        ([agent(FIX), client("Fechei e reabri o programa, vou testar")], 0, ()),
        ([agent(FIX), client("Não mexi, deu certo")], 0, ("customer_confirmed",)),
        ([agent("Isso ocorre porque falta nota.")], 0, ()),
        ([agent("Saiu um hotfix.")], 0, ()),
        ([agent("Liguei hoje cedo para a secretaria da escola e ninguém atendeu.")], None, ("no_solution",)),
    ],
)
def test_the_solution_and_its_signals(turns, solution, signals):
    thread = read(*turns)
    assert (thread.solution, thread.signals) == (solution, signals)


@pytest.mark.parametrize(
    "turns",
    [
        [agent(FIX, marked_solution=True), reply]
        for reply in (
            client("Fiz isso e o erro persiste."),
            client("Funcionou na turma A, mas ainda não na B."),
            agent("Solução recusada por [CLIENTE].", role="system"),
        )
    ],
)
def test_a_refused_answer_is_no_solution_even_if_marked(turns):
    thread = read(*turns)
    assert (thread.solution, thread.signals) == (None, ("solution_refused", "no_solution"))


@pytest.mark.parametrize(
    "turn",
    [
        agent(FIX, internal=True, marked_solution=True),
        agent(FIX, held=True, marked_solution=True),
        agent("Obrigado!", marked_solution=True),
        agent("Qual é a versão instalada no computador da secretaria?"),
        agent("Encaminhei para o desenvolvimento, será corrigido na próxima semana."),
        client(FIX),
    ],
)
def test_without_a_public_answer_there_is_no_solution(turn):
    assert read(turn).solution is None


def test_english_threads_are_read_too():
    turns = [
        agent("Try a clean build."),
        client("Still failing."),
        agent("Fixed in 4.2."),
        client("That worked"),
    ]
    thread = read(*turns, language="english")
    assert (thread.solution, thread.signals) == (2, ("customer_confirmed",))


@pytest.mark.parametrize(
    ("turns", "solution", "signals"),
    [
        ([agent("Try a clean build."), client("That worked")], 0, ("customer_confirmed",)),
        ([agent("Try a clean build."), client("Still failing.")], None, ("solution_refused", "no_solution")),
        ([agent("Try a clean build."), client("Reopening.")], 0, ("reopened",)),
        ([agent("That is by design."), agent("Closing due to inactivity.")], 0, ("closed_for_silence",)),
        ([agent("Available in version 4.")], 0, ()),
        ([agent("We are looking into the slow export on our side.")], None, ("no_solution",)),
        ([agent("Moving this one over to the board of the mobile group.")], None, ("no_solution",)),
    ],
)
def test_the_solution_and_its_signals_in_english(turns, solution, signals):
    thread = read(*turns, language="english")
    assert (thread.solution, thread.signals) == (solution, signals)


@pytest.mark.parametrize(
    ("turn", "role"),
    [
        (agent("I have the same crash.", role=None), "client"),
        (agent("If it persists, please attach the log.", role=None), "agent"),
    ],
)
def test_a_missing_role_is_inferred_in_english(turn, role):
    assert read(turn, language="english").roles == [role]


def test_a_held_message_passes_nothing():
    thread = read(agent("ver chamado 77", held=True))
    assert (thread.turns[0].action, thread.turns[0].text, thread.citations) == (Action.HELD, "", [])


@pytest.mark.parametrize(
    ("turn", "role"),
    [
        (agent("Status alterado para Pendente.", role=None), "system"),
        (agent(FIX, role=None, by_requester=True), "client"),
        (agent("Não consigo reproduzir.", role=None, internal=True), "agent"),
        (agent("É na turma B.\nAtt,\n[CLIENTE]", role=None), "client"),
        (agent("Olá [ATENDENTE], é na turma B.", role=None), "client"),
        (agent("Olá [CLIENTE], é na turma B.", role=None), "agent"),
        (agent("Aqui dá o mesmo erro.", role=None), "client"),
        (agent(FIX, role=None), "agent"),
        (client(FIX), "client"),
        (agent("Se não resolveu, pode enviar o log?", role=None), "agent"),
    ],
)
def test_a_missing_role_is_inferred(turn, role):
    assert read(turn).roles == [role]


@pytest.mark.parametrize(
    ("signals", "expected"),
    [
        ("explicit_solution", "high"),
        ("cited_later", "high"),
        ("reopened customer_confirmed", "high"),
        ("", "medium"),
        ("explicit_solution closed_for_silence", "medium"),
        ("customer_confirmed no_solution", "medium"),
        ("reopened", "low"),
        ("closed_for_silence", "low"),
        ("solution_refused no_solution", "low"),
    ],
)
def test_the_tier_weighs_signals_for_and_against(signals, expected):
    assert tier(signals.split()) == expected
