"""Search, as the reader."""

import pytest

from kb_assets.errors import KbError
from kb_assets.search.question import Question
from kb_assets.search.rankings import RANKINGS, fuse
from kb_assets.search.reading.reading import read
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.support import CPF, PASSWORD, said, ticket


@pytest.mark.parametrize("ranking", RANKINGS)
def test_each_ranking_finds_the_solved_case(loaded, ranking):
    best = loaded.suggest("os boletos estao com a carteira invalida", ranking=ranking).suggestions[0]
    assert (best.ticket, best.title) == (103, "Boleto não registra no banco")
    assert best.solution == "Corrija o código da carteira no convênio e gere a remessa de novo."
    assert "carteira inválida" in best.excerpt


def test_the_question_is_cleaned_as_the_base_was(loaded):
    text = f"Bom dia! Zuleide Paranhos Tavora não emite a nota. CPF {CPF}, senha: {PASSWORD}\nAtenciosamente,\nZuleide"
    assert loaded.suggest(text).question == "[CLIENTE] não emite a nota. CPF [CPF], senha: [SEGREDO]"


def test_the_excerpt_is_the_closest_chunk(base):
    filler = [said(f"Conferimos o cadastro {n} de produtos e a tabela de preços. " * 15) for n in range(4)]
    answer = said("O certificado digital venceu; instale o novo certificado no repositório. " * 10)
    others = [
        ticket(2, "Certificado digital", "O certificado venceu."),
        ticket(3, "Produtos", "Tabela de preços."),
    ]
    base.load([ticket(1, messages=[*filler[:2], answer, *filler[2:]]), *others])
    found = base.suggest("certificado digital vencido")
    (long,) = [case for case in (*found.suggestions, *found.weaker) if case.ticket == 1]
    assert "instale o novo certificado" in long.excerpt


@pytest.mark.parametrize("ranking", RANKINGS)
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"client": "bravo"}, {104}),
        ({"client": "nobody"}, set()),
        ({"before": "2024-04-10T18:00:00-03:00"}, {101}),
        ({"since": "2024-04-10T18:00:00-03:00"}, {104}),
        ({"module": "FISCAL"}, {101, 104}),
        ({"module": "fiscal", "version": "10.2", "nature": "erro", "tier": "high"}, {101}),
        ({"subject": "'; --"}, set()),
    ],
)
def test_filters_narrow_every_ranking(loaded, ranking, filters, expected):
    assert set(loaded.search("duplicidade da nota", ranking=ranking, **filters)) & {101, 104} == expected


@pytest.mark.parametrize("text", ["boleto ' & | :* \\ ! ( <-> %s {0}", "boleto\x00", "boleto " * 7000])
@pytest.mark.parametrize("ranking", RANKINGS)
def test_operators_and_long_text_are_only_text(loaded, text, ranking):
    assert loaded.search(text, ranking=ranking)[0] == 103


@pytest.mark.parametrize("text", ["' & | :* \\", "de a o", "Bom dia!", "xyzzy"])
def test_a_question_with_no_known_word_finds_nothing(loaded, text):
    assert loaded.search(text, ranking="ts_rank") == loaded.search(text, ranking="bm25") == []
    assert loaded.suggest(text).nothing_similar


@pytest.mark.parametrize(("text", "code"), [(" \n", "empty_question"), ("a" * 50_001, "question_too_long")])
def test_an_empty_or_huge_question_is_refused(loaded, text, code):
    with pytest.raises(KbError, match=code):
        loaded.search(text)


def test_fusion_sums_reciprocal_ranks_and_breaks_ties_by_id():
    fused = fuse([(9, 0.9), (5, 0.1)], [(3, 7.0), (5, 1.0)])
    assert fused == [(5, 2 / 62), (3, 1 / 61), (9, 1 / 61)]


def test_a_question_that_shares_a_word_but_no_subject_gets_nothing_similar(loaded):
    question = "Qual é a receita do bolo de cenoura com cobertura de chocolate para a festa do banco?"
    assert loaded.suggest(question).suggestions == []
    assert loaded.search(question)[0] == 103, "the batch ranking is whole, however weak"


def test_weak_matches_do_not_fill_the_five_places(loaded):
    answer = loaded.suggest("nota fiscal com duplicidade na SEFAZ")
    assert {case.ticket for case in answer.suggestions} == {101, 104}
    assert (answer.confidence, answer.hit_rate) == ("high", None)
    assert not {case.ticket for case in answer.weaker} & {101, 104}
    assert min(case.chance for case in answer.suggestions) > max(case.chance for case in answer.weaker)


def test_a_suggestion_says_why_in_the_questions_own_words(loaded):
    cases = {case.ticket: case for case in loaded.suggest("Rejeições 539 no módulo fiscal").suggestions}
    assert cases[101].why[0] == "palavras em comum: 539, Rejeições, fiscal"
    assert {"mesmo módulo: fiscal", "já citado por 1 chamado", "solução confirmada pelo cliente"} <= set(
        cases[101].why
    )


def test_near_duplicates_fold_unless_they_offer_another_solution(base):
    problem = (
        "O relatório de comissões por vendedor sai em branco se o período passa de um mês, em toda filial."
    )
    same, other = [said("Atualize o componente de relatórios.")], [said("Limpe a pasta temporária.")]
    base.load(
        [ticket(n, "Comissões em branco", problem, messages=fix) for n, fix in enumerate([same, same, other])]
    )
    folded = {
        frozenset([case.ticket, *case.duplicates]) for case in base.suggest("comissões em branco").suggestions
    }
    assert folded == {frozenset([0, 1]), frozenset([2])}
    assert sorted(base.search("comissões em branco")) == [0, 1, 2]


def test_a_case_with_a_usable_solution_leads_its_equals(base):
    problem = "O relatório de comissões por vendedor sai em branco se o período passa de um mês."
    fixes = [[], [said("Segue em anexo.", solution=True)], [said("Atualize o componente de relatórios.")]]
    base.load([ticket(n, "Comissões em branco", problem, messages=fix) for n, fix in enumerate(fixes)])
    (case,) = base.suggest("comissões em branco").suggestions
    assert (case.ticket, sorted(case.duplicates)) == (2, [0, 1])


@pytest.mark.parametrize("text", ["101", "#101", "sup-101", "o boleto não registra, igual ao chamado 101"])
def test_a_ticket_that_is_named_comes_first(loaded, text):
    first = loaded.suggest(text).suggestions[0]
    assert (first.ticket, first.why, first.duplicates) == (101, ["chamado indicado na pergunta"], [])
    assert loaded.search(text)[0] == 101


@pytest.mark.parametrize("filters", [{"client": "bravo"}, {"before": "2024-01-01"}])
def test_naming_a_ticket_does_not_get_past_a_filter(loaded, filters):
    assert 101 not in loaded.search("SUP-101", **filters)


def test_small_talk_and_slips_change_nothing(loaded):
    def shown(text):
        return [(case.ticket, case.score) for case in loaded.suggest(text, before="2025-01-01").suggestions]

    chat = "[02/10 10:05] Beto Loja: bom dia, tudo bem?\n[02/10 10:06] Beto Loja: ferais sem oras extras\nobrigado"
    assert shown(chat) == shown("férias sem horas extras") != []


def test_a_number_by_itself_brings_only_its_ticket(loaded):
    answer = loaded.suggest("104")
    assert ([case.ticket for case in answer.suggestions], answer.weaker) == ([104], [])


def test_a_named_ticket_takes_no_others_place_in_another_ranking(loaded):
    text = "boleto com carteira inválida na remessa, e férias como no chamado 102"
    assert {103, 102} <= {case.ticket for case in loaded.suggest(text, ranking="bm25").suggestions}


def test_a_question_keeps_its_vector_when_the_models_weights_go_meanwhile(base, monkeypatch):
    base.load(
        [ticket(1, "Boleto sem registro", "O banco recusou o boleto."), ticket(2, "Boleto", "O banco.")]
    )

    def read_while_the_weights_go(*arguments):
        base.rows("DELETE FROM servico.peso")
        return read(*arguments)

    monkeypatch.setattr("kb_assets.search.searcher.read", read_while_the_weights_go)
    with open_searcher(base.database) as searcher, searcher.query(Question(text="boleto no banco")) as query:
        assert sorted(ticket for ticket, _ in query.by_vectors(5)) == [1, 2]
