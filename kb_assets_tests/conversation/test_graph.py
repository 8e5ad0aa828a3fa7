"""A graph is refused on load for anything that could strand a customer or skip a confirmation."""

from pathlib import Path

import pytest

from kb_assets.conversation.core import choices, prompts
from kb_assets.conversation.core.router import route_turn
from kb_assets.conversation.core.validation import SHIPPED_GRAPH, parse_graph, read_graph
from kb_assets.errors import KbError

SHIPPED = SHIPPED_GRAPH.read_text(encoding="utf-8")
BRANCHING = """
start = "tipo"
[fields]
tipo = { label = "Tipo", options = [{ value = "a", label = "Acesso", to = "filial"}, {value = "b", label = "Outro"}] }
filial = { label = "Filial", required = false }
relato = { label = "Relato", problem = true }
[steps]
tipo = { kind = "ask", field = "tipo", say = "Qual tipo?", next = "relato" }
filial = { kind = "ask", field = "filial", say = "Qual filial?", next = "relato", route = "small" }
relato = { kind = "ask", field = "relato", say = "O que houve?", next = "abrir" }
abrir = { kind = "confirm", say = "Abro?", edges = [{ label = "Abra", action = "confirm", to = "fim" }] }
fim = { kind = "end", say = "Pronto." }
[commands.emergency]
say = "Ligue para o plantão."
"""


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('start = "problema"', 'start = "fim"', "`start`"),
        ('start = "problema"', "start = ", "line"),
        ('start = "problema"', 'start = "problema"\nstrat = 1', "strat"),
        ("problem = true", "", "exactly one field"),
        ('next = "natureza"', 'next = "naturesa"', "unknown step naturesa"),
        ('next = "natureza"', "", "must have a `next`"),
        ('next = "natureza"', 'next = "impacto"', "nothing leads to the step natureza"),
        ('next = "confirmacao"', 'next = "modulo"', "circle"),
        ('field = "impacto"', 'field = "modulo"', "exactly one step"),
        ('may_set = ["modulo"', 'may_set = ["cliente"', "unknown field cliente"),
        (
            'action = "not_helped", to = "modulo"',
            'action = "not_helped", to = "impacto"',
            "without the required",
        ),
        ('"ok"], to = "fim"', '"ok"], to = "confirmacao"', "without the required field descricao"),
        ('action = "confirm", to = "fim"', 'action = "confirm", to = "problema"', "lead to an end"),
        ('"ok"], to = "fim"', '"ok"], action = "confirm", to = "fim"', "only a confirm step"),
        ('label = "Confirmar", ', "", "one labelled edge"),
        ('tokens = ["confirmo"]', 'tokens = ["SIM!"]', "`sim` has two meanings"),
        ('tokens = ["confirmo"]', 'tokens = ["sair"]', "`sair` has two meanings"),
        ('tokens = ["continuar", "retomar"]', "tokens = []", "needs a token"),
        ("Que bom!", "{protocol}", "confirms nothing"),
        ('value = "baixo"', 'value = "alto"', "a value twice"),
        ('action = "correct"', 'action = "go"', "must have `to`"),
    ],
)
def test_a_faulty_graph_is_refused_with_its_fault(old, new, fault):
    assert old in SHIPPED
    with pytest.raises(KbError, match=fault) as refusal:
        parse_graph(SHIPPED.replace(old, new, 1))
    assert refusal.value.code == "bad_graph"


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(KbError, match="KB_CONVERSATION_GRAPH"):
        read_graph(tmp_path / "missing.toml")


@pytest.mark.parametrize(("said", "asked"), [("Acesso", "Qual filial?"), ("outro", "O que houve?")])
def test_an_operators_graph_decides_what_is_asked_next(said, asked):
    graph = parse_graph(BRANCHING)
    state = prompts.opening(graph, {}, "seed")
    assert choices.answer(graph, {}, state, route_turn(graph, state, said, ""), 0).reply == [asked]


def test_an_operators_graph_pins_routes_by_step_and_inherits_the_commands():
    graph = parse_graph(BRANCHING)
    assert [graph.route_of(step) for step in ("relato", "filial")] == ["local", "small"]
    assert graph.command_tokens["socorro"] == "emergency"
    assert graph.commands["emergency"].say == "Ligue para o plantão."


def test_a_new_graph_voids_the_options_and_asks_for_what_it_lacks():
    old = read_graph()
    draft = {"descricao": "Falha.", "modulo": "outro", "natureza": "erro", "impacto": "baixo"}
    state = prompts.enter(old, {}, prompts.opening(old, {}, "seed").but(draft=draft), "confirmacao")
    new = parse_graph(SHIPPED.replace('value = "baixo"', 'value = "leve"'))
    adopted = prompts.adopted(new, {}, state)
    assert (adopted.step, adopted.draft["descricao"]) == ("impacto", "Falha.")
    assert route_turn(new, adopted, "", state.offers[0].id).route == "rejected"


def test_the_manuals_question_can_be_added_to_the_shipped_graph():
    page = (Path(__file__).parents[2] / "docs" / "how-to" / "open-the-chat.md").read_text(encoding="utf-8")
    example = page.split("```toml")[1].split("```")[0]
    graph = parse_graph(SHIPPED.replace('next = "confirmacao"', 'next = "filial"') + example)
    assert graph.step_of("filial").next == "confirmacao"
