"""Everyday wordings, the way to a person, and what a guess may never do. No database is needed."""

import pytest

from kb_assets.conversation.core import choices, guessed, prompts
from kb_assets.conversation.core.free_text import Reading, settle
from kb_assets.conversation.core.router import route_turn
from kb_assets.conversation.core.validation import SHIPPED_GRAPH, parse_graph, read_graph
from kb_assets.conversation.core.wordings.language import LANGUAGE

GRAPH = read_graph()
KNOWN = {"module": ["folha", "fiscal", "Contas a Pagar", "Frota"]}
FORM = {"descricao": "A nota falha.", "modulo": "fiscal", "natureza": "erro", "impacto": "baixo"}
ANSWERED = {"sugestoes": 1, "modulo": 1, "natureza": 2, "impacto": 3, "confirmacao": 4}
OWN_GRAPH = """
start = "quem"
[fields]
relato = { label = "Relato", problem = true }
filial = { label = "Filial" }
[fields.quem]
label = "Quem"
options = [
  { value = "a", label = "Atendente" },
  { value = "m", label = "Motorista", wordings = ["quem dirige o caminhão"] },
]
[steps]
quem = { kind = "ask", field = "quem", say = "Quem usa?", next = "relato" }
relato = { kind = "ask", field = "relato", say = "O que houve?", next = "filial" }
filial = { kind = "ask", field = "filial", say = "Qual filial?", next = "abrir" }
abrir = { kind = "confirm", say = "Abro?", edges = [
  { label = "Abra", action = "confirm", to = "fim" }, { label = "Largar", to = "fim" },
] }
fim = { kind = "end", say = "Pronto." }
[commands.person]
wordings = ["chama o Zé"]
"""


class Talk:
    def __init__(self, step=None, graph=GRAPH):
        self.graph, self.state = graph, prompts.opening(graph, KNOWN, "seed")
        if step:
            draft = dict(list(FORM.items())[: ANSWERED.get(step, 0)])
            cases = (7, 8, 9) if step == "sugestoes" else ()
            self.state = prompts.enter(graph, KNOWN, self.state.but(draft=draft, cases=cases), step)

    def says(self, *texts):
        for text in texts:
            self.decision = decision = route_turn(self.graph, self.state, text, "")
            if decision.via:
                move = settle(self.graph, KNOWN, self.state, text, Reading("local"), None)[0]
            elif decision.route == "model":
                move = guessed.answer(self.graph, KNOWN, self.state, decision.guess, text, 0)
            else:
                move = choices.answer(self.graph, KNOWN, self.state, decision, 0)
            self.state, self.reply = move.state, "\n".join(map(str, move.reply))
        return move


@pytest.mark.parametrize(
    ("step", "text", "label"),
    [
        ("sugestoes", "Resolveu, obrigado!", "Resolveu"),
        ("sugestoes", "agora funcionou direitinho, vlw", "Resolveu"),
        ("sugestoes", "a segunda", "Resolveu (2)"),
        ("sugestoes", "o 3 funcionou", "Resolveu (3)"),
        ("sugestoes", "o 3 não funcionou", "Não resolveu"),
        ("sugestoes", "ajudou foi nada viu", "Não resolveu"),
        ("modulo", "é na parte dos holerites", "Folha"),
        ("modulo", "acho que é no de frotas", "Frota"),
        ("modulo", "no contas a pagr", "Contas a Pagar"),
        ("modulo", "2", "Fiscal"),
        ("natureza", "não é erro, é só uma pergunta", "Dúvida"),
        ("impacto", "a firma toda parada", "A operação parou"),
        ("impacto", "nao tem pressa nao", "Pode esperar"),
    ],
)
def test_a_wording_takes_its_option_says_so_and_can_be_undone(step, text, label):
    talk = Talk(step)
    before = talk.state
    talk.says(text)
    assert (talk.decision.route, talk.decision.reason[:6]) == ("model", "guess:")
    assert talk.reply.startswith(f"Entendi “{label}”.")
    talk.says("desfazer")
    assert (talk.state.step, talk.state.draft, talk.state.cases) == (step, before.draft, before.cases)
    assert not {each.id for each in talk.state.offers} & {each.id for each in before.offers}


@pytest.mark.parametrize("step", ["problema", *ANSWERED, "fim"])
@pytest.mark.parametrize(
    "text",
    [
        "não consigo sair da tela de pedidos",
        "o atendente da loja 2 não consegue imprimir",
        "O botão cancelar some quando abro a ordem de serviço",
        "Socorro, o arquivo de retorno duplicou os títulos",
        "Resolveu, mas agora a impressão sai com erro de margem",
        "já desabilitei o antivírus, foi um tiro no pé",
        "o cliente quer falar com atendente e a URA derruba a ligação",
        "funcionou até ontem",
    ],
)
def test_a_description_that_holds_an_options_words_is_kept_and_ends_nothing(step, text):
    talk = Talk(step)
    move = talk.says(text)
    assert move.outcome in (None, "not_helped")
    assert text in talk.state.draft["descricao"] + talk.state.aside


def test_detail_that_comes_with_an_answer_joins_the_description():
    talk = Talk("sugestoes")
    assert talk.says("não resolveu, agora dá o erro 612").outcome == "not_helped"
    talk.says("frota, na hora de lançar o abastecimento", "é bug mesmo")
    assert talk.state.draft == {
        "descricao": "A nota falha.\nnão resolveu, agora dá o erro 612\nfrota, na hora de lançar o abastecimento",
        "modulo": "Frota",
        "natureza": "erro",
    }


@pytest.mark.parametrize("opening", [(), ("quero sair",), ("atendente",)])
def test_no_guess_confirms_opts_out_or_drops_a_form(opening):
    examples = LANGUAGE.examples()
    for text in (
        "1",
        "3",
        *(each for name in ("yes", "confirm", "cancel", "opt_out") for each in examples[name][::4]),
    ):
        talk = Talk("confirmacao")
        move = talk.says(*opening, text)
        if talk.decision.route != "deterministic":
            assert (move.case, move.state.stopped, move.state.draft["impacto"]) == (None, False, "baixo"), (
                text
            )


def test_a_wish_to_leave_is_offered_the_end_and_the_way_back():
    talk = Talk("impacto")
    assert [each["label"] for each in talk.says("quero sair").options] == ["Encerrar conversa", "Voltar"]
    talk.says("não, quero continuar")
    assert talk.reply.endswith("Qual é o impacto no seu trabalho?")
    assert talk.says("quero sair", "sim").outcome == "opt_out"


@pytest.mark.parametrize(
    ("step", "text"),
    [
        ("modulo", "não é fiscal"),
        ("sugestoes", "ok"),
        ("sugestoes", "vou testar aqui"),
        ("modulo", "fiscal não"),
        ("modulo", "não quero falar com atendente"),
    ],
)
def test_a_denial_or_a_mere_acknowledgement_takes_no_option(step, text):
    talk = Talk(step)
    assert talk.says(text).outcome is None
    assert (talk.state.step, talk.state.draft) == (step, {"descricao": FORM["descricao"]})


def test_what_was_told_for_a_person_outlasts_an_offer_to_end():
    talk = Talk()
    talk.says("atendente", "O boleto não gera.", "quero sair", "A remessa também falha.")
    assert talk.state.draft["descricao"] == "O boleto não gera.\nA remessa também falha."


def test_the_menu_of_corrections_takes_wordings():
    talk = Talk("confirmacao")
    talk.says("tem coisa errada aí", "quero mudar a urgência", "tá tudo parado aqui")
    assert talk.state.draft == {**FORM, "impacto": "alto"}
    assert talk.says("corrigir", "é o módulo").reply[-1] == "Em qual módulo isso acontece?"
    talk.says("voltar", "Só acontece na filial de Bauru.", "pode acrescentar")
    assert talk.state.draft["descricao"].endswith("Bauru.")


def test_a_person_costs_one_question_and_one_confirmation_and_gets_every_field():
    talk = Talk()
    assert talk.says("queria falar com um atendente").outcome == "person"
    assert "qual é o problema" in talk.reply
    assert talk.says("prefiro explicar pra ele", "sim").case is None
    case = talk.says("confirmar").case
    assert case.fields == {
        "descricao": "Pede atendimento humano: prefiro explicar pra ele",
        "modulo": "outro",
        "natureza": "solicitação",
        "impacto": "médio",
    }
    assert (case.wants_person, case.proposed) == (True, ("modulo", "natureza", "impacto"))


def test_a_person_gets_what_was_said_with_no_question():
    talk = Talk("natureza")
    case = talk.says("Só na matriz, desde ontem.", "quero falar com um humano", "Confirmar").case
    assert case.fields["descricao"].endswith("A nota falha.\nSó na matriz, desde ontem.")
    assert (case.fields["modulo"], case.proposed) == ("fiscal", ("natureza", "impacto"))


@pytest.mark.parametrize("text", ["socorro", "meu chefe desmaiou aqui na sala"])
def test_an_emergency_is_an_outcome_and_starts_with_the_numbers(text):
    move = Talk("modulo").says(text)
    assert (move.outcome, "192" in move.reply[0]) == ("emergency", True)


@pytest.mark.parametrize("text", ["obrigado", "preciso de ajuda", "?", "vou te passar meu acesso"])
def test_small_talk_is_not_shown_the_cases_again(text):
    assert Talk("sugestoes").says(text).reply == ["Isso resolveu o seu problema?"]


def test_an_operators_graph_is_read_by_its_labels_wordings_and_actions():
    talk = Talk(graph=parse_graph(OWN_GRAPH))
    talk.says("é quem dirige os caminhões, no tablet", "O mapa não abre.", "a primeira")
    assert talk.state.draft["quem"] == "m"
    assert talk.state.draft["relato"] == "é quem dirige os caminhões, no tablet\nO mapa não abre."
    assert talk.state.draft["filial"] == "a primeira"
    for text, label in (("pode mandar", "Abra"), ("desisti disso", "Largar")):
        talk.says(text)
        assert f"escolha ou escreva “{label}”" in talk.reply


def test_an_operators_graph_keeps_its_keywords_and_inherits_the_way_to_a_person():
    talk = Talk(graph=parse_graph(OWN_GRAPH))
    assert talk.says("atendente").state.draft == {"quem": "a"}
    case = talk.says("chama o Zé por favor", "O mapa não abre.", "confirmo").case
    assert (case.fields["filial"], case.proposed) == ("Não informado", ("filial",))


def test_a_prompt_outlasts_a_new_graph_unless_it_would_skip_a_required_field():
    state = Talk("confirmacao").state.but(graph="earlier")
    assert prompts.adopted(GRAPH, KNOWN, state).offers == state.offers
    longer = SHIPPED_GRAPH.read_text(encoding="utf-8").replace('next = "confirmacao"', 'next = "loja"')
    longer += '[fields.loja]\nlabel = "Loja"\n'
    longer += '[steps.loja]\nkind = "ask"\nfield = "loja"\nsay = "Qual?"\nnext = "confirmacao"\n'
    assert prompts.adopted(parse_graph(longer), KNOWN, state).step == "loja"


def test_a_wording_written_before_the_cases_were_shown_is_no_verdict_on_them():
    state = Talk("sugestoes").state
    assert route_turn(GRAPH, state, "continua dando erro", "").guess.name == "not_helped"
    assert route_turn(GRAPH, state, "continua dando erro", "", waited=True).guess is None


@pytest.mark.parametrize(
    "text",
    [
        *("resolveu mais ou menos", "resolveu mas agora dá outro erro", "quase resolveu", "resolveu?"),
        *("deu certo mas ficou lento", "funcionou só pra um usuário", "se resolver eu aviso"),
    ],
)
def test_half_a_yes_keeps_the_form_and_its_words(text):
    talk = Talk("sugestoes")
    assert talk.says(text).outcome != "helped"
    assert text in talk.state.draft["descricao"] + talk.state.aside


@pytest.mark.parametrize(
    ("step", "answer", "label"),
    [
        ("modulo", "Frota", "Frota"),
        ("impacto", "Pode esperar", "Pode esperar"),
        ("impacto", "da pra esperar", "Pode esperar"),
        ("sugestoes", "não", "Não resolveu"),
    ],
)
def test_a_question_can_be_answered_under_the_menu_and_the_unplaced_text_stays(step, answer, label):
    talk = Talk(step)
    talk.says("Só acontece na filial de Bauru.")
    assert talk.reply.endswith(GRAPH.steps[step].say)
    talk.says(answer)
    assert talk.reply.startswith(f"Entendi “{label}”.")
    assert talk.state.draft["descricao"] == "A nota falha.\nSó acontece na filial de Bauru."


def test_a_yes_under_the_menu_answers_the_question_and_can_be_undone():
    talk = Talk("sugestoes")
    assert talk.says("Só acontece na filial de Bauru.", "sim").outcome == "helped"
    assert "Bauru" in talk.says("desfazer").state.aside


@pytest.mark.parametrize("text", ["deixa assim", "o impacto tá errado"])
def test_a_guess_that_leaves_the_menu_without_its_text_can_be_undone(text):
    talk = Talk("confirmacao")
    assert not talk.says("Só acontece na filial de Bauru.", text).state.menu
    assert "Bauru" in talk.says("desfazer").state.aside


@pytest.mark.parametrize("word", ["Confirmar", "Cancelar"])
def test_a_word_under_the_summarys_menu_only_shows_the_summary(word):
    talk = Talk("confirmacao")
    assert talk.says("Só acontece na filial de Bauru.", word).case is None
    assert "Bauru" in talk.reply and f"escolha ou escreva “{word}”" in talk.reply


@pytest.mark.parametrize(
    ("step", "text", "name"),
    [
        ("modulo", "fiscl", "set"),
        ("modulo", "forta", "set"),
        ("modulo", "atendnete", "person"),
        ("modulo", "encerar", "opt_out"),
        ("problema", "socoro", "emergency"),
        ("problema", "socorro ninguem me responde", "emergency"),
        ("problema", "como esta meu chamado 4812?", "follow_up"),
        ("fim", "qual o prazo?", "follow_up"),
        ("fim", "nao resolveu", "plea"),
        ("problema", "qual o prazo de envio do SPED?", None),
    ],
)
def test_slips_cries_for_help_and_questions_about_a_case_are_read(step, text, name):
    guess = route_turn(GRAPH, Talk(step).state, text, "").guess
    assert (guess and guess.name) == name


@pytest.mark.parametrize("opening", [("atendente", "oi"), ("atendente", "preciso de ajuda"), ("3",)])
def test_neither_small_talk_nor_a_bare_number_becomes_the_description(opening):
    talk = Talk()
    talk.says(*opening, *["voltar"] * (len(opening) - 1))
    assert not talk.state.draft


def test_a_copy_of_an_earlier_graph_does_not_say_that_nobody_is_alerted():
    own = '[commands.emergency]\nsay = "Este canal é automático e ninguém o acompanha em tempo real. Ligue 4004."'
    (reply, *_) = Talk(graph=parse_graph(OWN_GRAPH + own)).says("socorro").reply
    assert reply.startswith("Registrei um alerta") and reply.endswith("Ligue 4004.")
