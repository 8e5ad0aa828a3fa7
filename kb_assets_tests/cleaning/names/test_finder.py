from collections.abc import Sequence
from dataclasses import replace

import pytest

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.names.directory import Person
from kb_assets.models.ner import name_finder
from kb_assets_tests.cleaning.masking import CLEANER, NO_RULES, PEOPLE, expected, masked, written

FROM_DIRECTORY = [
    "«CLIENTE:Iolanda Prestes de Barros» falou com «ATENDENTE:TIBURCIO VALENCA»",
    "a «CLIENTE:iolanda barros» pediu",
    "obrigada, «ATENDENTE:Tibúrcio»",
    "«CLIENTE:Rosa Campos» não vê os campos em rosa",
]


@pytest.mark.parametrize("case", FROM_DIRECTORY)
def test_people_in_the_directory_keep_their_role(case: str) -> None:
    folded = [replace(person, name=fold(person.name), email=None, login=None) for person in PEOPLE]
    assert masked(written(case)) == expected(case)
    assert masked(written(case), Cleaner("portuguese", folded, NO_RULES, None)) == expected(case)


def test_a_name_that_a_client_and_an_agent_share_has_no_role() -> None:
    people = [Person("Lauro Bastos", "client"), Person("Nunes, Lauro", "agent")]
    cleaner = Cleaner("portuguese", people, NO_RULES, None)
    assert masked("Lauro ligou para Lauro Nunes", cleaner) == "[PESSOA] ligou para [ATENDENTE]"


@pytest.mark.parametrize(
    "case",
    [
        "AVISAR «PESSOA:OTAVIO RESENDE DA CUNHA» SOBRE O ESTOQUE",
        "a nota da «PESSOA:luciana dos santos» voltou",
        "«PESSOA:Heitor» do Financeiro e «PESSOA:Lívia» da Transvale",
        "a Dra. «PESSOA:Pimenta» e o sr «PESSOA:grabovsk»",
        "a paciente «PESSOA:Zuarã» faltou",
        "o «PESSOA:Costa» e a «PESSOA:clara» saíram",
        "o aluno «PESSOA:Caetano Terras Altas» saiu",
        "nossa advogada é a «PESSOA:Nakazone»",
        "o cliente «PESSOA:Pacífico Moreira» e o Dr. «PESSOA:Omar El-Hage»",
        "pede pro «PESSOA:robertinho»",
        "quem resolve isso é o «PESSOA:Brakel»",
        "pode procurar «PESSOA:Zuarã» amanhã",
        "o «PESSOA:Brakel», nosso contador, não entra",
        "o garçom «PESSOA:Paraíba» e o «PESSOA:Dieguinho»",
        "honorários de «PESSOA:Vanzolini»",
        "PID|1|«PESSOA:RESENDE^DANILO^BRAKEL»|",
        "a «PESSOA:Edite» saiu",
        "Requerente: «PESSOA:T. R. Vanzolli»",
        "«PESSOA:Xandu Kirotê», CPF «CPF:111.444.777-35»",
        "«PESSOA:MOREIRA, Danilo» abriu",
        "«PESSOA:Lia Dall'Oglio» e «PESSOA:Ana-Lúcia Sá»",
        "anexo ponto_«PESSOA:Renato_Leite»_03.pdf",
        "«PESSOA:Danilo Brakel» abriu. «PESSOA:Brakel» fechou.",
        "<xNome>«PESSOA:Quirá Tembé»</xNome>",
        "Att,\n«PESSOA:Zuarã»",
        "avisei «PESSOA:Danilo K. Brakel» ontem",
        "avisei ontem, e «PESSOA:Pimenta» da oficina viu",
    ],
)
def test_other_people_go_however_they_are_written(case: str) -> None:
    assert masked(written(case)) == expected(case)


@pytest.mark.parametrize(
    "text",
    [
        "de São Paulo para João Pessoa e Santa Catarina",
        "a Lei Maria da Penha e o Hospital Miguel Couto",
        "o Alvará de Obras cita a Lei Kandir",
        "a ficha do aluno e a Lei Áurea",
        "Gratificação Natalina e Adicional Noturno",
        "receita de Sinvastatina Sódica",
        "a tela fica clara e os campos somem por dias",
        "at br.app.Rosa.abrir(Rosa.java:12)",
        "MariaDB em America/Sao_Paulo",
        "a Bolsa Helena está sem preço",
        "o Suporte Técnico rodou o Robô Noturno",
        "o professor lançou e a paciente Internada saiu",
        "Reinstalei o Thunderbird",
        "Edite a nota, ou edite os itens",
        "já falei com a Dataprev e a Sefaz pediu o arquivo",
        "a tela pede Token Vencido",
        "o Professor Adjunto reservou a Biblioteca Cecília Meireles",
        "o dr reimprimindo tudo",
        "falha em app.Vanzolini ao abrir",
    ],
)
def test_places_laws_products_and_code_are_not_people(text: str) -> None:
    assert masked(text) == text


def test_a_directory_name_that_is_an_english_word_leaves_the_word_alone() -> None:
    people = [Person("Will Page", "agent", login="page"), Person("Mark Build", "client")]
    cleaner = Cleaner("english", people, NO_RULES, name_finder("english"))
    text = "Will it build? Mark the page. Ask Will Page."
    assert masked(text, cleaner) == "Will it build? Mark the page. Ask [ATENDENTE]."


def test_the_model_reads_only_the_words_around_a_doubt() -> None:
    asked: list[str] = []
    real = name_finder("portuguese")
    assert real

    def spy(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        asked.extend(texts)
        return real(texts)

    line = "Ontem o contrato foi assinado, e Dmitrov Halvorsen ficou com uma via."
    result = masked(f"O caixa da Luciana travou.\n{line}", Cleaner("portuguese", [], NO_RULES, spy))
    assert result == "O caixa da [PESSOA] travou.\n" + line.replace("Dmitrov Halvorsen", "[PESSOA]")
    assert set(asked) == {line}


@pytest.mark.parametrize(
    "case",
    ["Rosa", "Helena 2", "10.4.2.18", "SUP-4821", "loja de «CLIENTE:Iolanda Barros»", "«CPF:11144477735»"],
)
def test_a_filter_value_loses_only_what_is_beyond_doubt(case: str) -> None:
    assert CLEANER.mask_label(written(case)).text == expected(case)
