from collections.abc import Sequence
from dataclasses import replace

import pytest

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.names.directory import Person
from kb_assets.models.ner import name_finder
from kb_assets_tests.cleaning.masking import CLEANER, NO_RULES, PEOPLE, expected, fired, masked, written

FROM_DIRECTORY = [
    "«CLIENTE:Iolanda Prestes de Barros» falou com «ATENDENTE:TIBURCIO VALENCA»",
    "a «CLIENTE:iolanda barros» pediu",
    "«CLIENTE:Rosa campos» pediu",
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
        "Liberado por três dias, dona «PESSOA:Esperança». Algo mais?",
        "a paciente «PESSOA:Zuarã» faltou",
        "o «PESSOA:Costa» e a «PESSOA:Clara» saíram",
        "a «PESSOA:vitoria» pediu o extrato",
        "o aluno «PESSOA:Caetano Terras Altas» saiu",
        "nossa advogada é a «PESSOA:Nakazone»",
        "o cliente «PESSOA:Pacífico Moreira» e o Dr. «PESSOA:Omar El-Hage»",
        "pede pro «PESSOA:robertinho»",
        "quem resolve isso é o «PESSOA:Brakel»",
        "pode procurar «PESSOA:Zuarã» amanhã",
        "o «PESSOA:Brakel», nosso contador, não entra",
        "o garçom «PESSOA:Bigode» e o «PESSOA:Dieguinho»",
        "honorários de «PESSOA:Vanzolini»",
        "PID|1|«PESSOA:RESENDE^DANILO^BRAKEL»|",
        "a «PESSOA:Edite» saiu",
        "Requerente: «PESSOA:T. R. Vanzolli»",
        "«PESSOA:Xandu Kirotê», CPF «CPF:111.444.777-35»",
        "«PESSOA:MOREIRA», «PESSOA:Danilo» abriu",
        "«PESSOA:Lia Dall'Oglio» e «PESSOA:Ana-Lúcia Sá»",
        "anexo ponto_«PESSOA:Renato_Leite»_03.pdf",
        "«PESSOA:Danilo Brakel» abriu. «PESSOA:Brakel» fechou.",
        "<xNome>«PESSOA:Quirá Tembé»</xNome>",
        "Att,\n«PESSOA:Zuarã»",
        "Me chamo «PESSOA:Iracema Guarani» e administro uma padaria",
        "aguardando «PESSOA:Brakel» liberar",
        "aguardando «PESSOA:Zuarã» liberar",
        "cliquei em «PESSOA:Ana Paula Ferreira» e deu erro em «PESSOA:João da Silva»",
        "atestado.«PESSOA:joao.silva».pdf de <«PESSOA:Mariana»>",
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
        "a farinha Dona Benta está sem NCM",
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
        "veja https://example.com/Bianchi/ajuda",
    ],
)
def test_places_laws_products_and_code_are_not_people(text: str) -> None:
    assert masked(text) == text


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("CLIENTE.directory", "Prezado(a) «CLIENTE:Iolanda Barros», veja o Hospital Barros Lima"),
        ("PESSOA.key", '{"nomeTitular": "«CLIENTE:Iolanda Barros»"}'),
        ("PESSOA.judge", r'"texto": "Att,\n«PESSOA:Am\u00e9lia»"'),
        ("PESSOA.judge", "Bom dia«PESSOA:Luciana»O boleto saiu, Sr. Secretário"),
        ("PESSOA.judge", "anexo «PESSOA:RenatoTeixeira»_CNH.png e o de **«PESSOA:Heloísa»**"),
        ("PESSOA.judge_with_spacy", "Ontem o contrato foi assinado, e «PESSOA:Dmitrov» ficou com uma via."),
        ("PESSOA.repeated", "«PESSOA:Danilo Brakel» abriu. Reabra o de «PESSOA:brakel» amanhã."),
    ],
)
def test_each_way_to_find_a_name_says_that_it_fired(name: str, case: str) -> None:
    assert masked(written(case)) == expected(case)
    assert name in fired(written(case))


def test_a_name_found_once_goes_in_its_whole_thread_and_in_no_other() -> None:
    texts = [
        "o cadastro de brakel some",
        "Att,\nDanilo Brakel Campos",
        "Os campos somem",
        "o cadastro de brakel some",
    ]
    results = [each.text for each in CLEANER.mask(texts, [1, 1, 1, 2])]
    assert results == ["o cadastro de [PESSOA] some", "Att,\n[PESSOA]", texts[2], texts[3]]


def test_the_history_never_outweighs_the_directory_or_a_plain_full_name() -> None:
    for usage in ("lower", "impersonal"):
        cleaner = Cleaner("portuguese", PEOPLE, NO_RULES, None, lambda _, usage=usage: usage)
        text = "a Iolanda falou com a Dra. Luciana Teixeira"
        assert masked(text, cleaner) == "a [CLIENTE] falou com a Dra. [PESSOA]"


def test_an_institution_in_the_directory_lends_its_words_to_nobody() -> None:
    cleaner = Cleaner("portuguese", [Person("Instituto Tecnova", "client")], NO_RULES, None)
    assert masked("O Instituto Tecnova pediu a guia", cleaner) == "O Instituto Tecnova pediu a guia"


def test_a_directory_name_that_is_an_english_word_leaves_the_word_alone() -> None:
    people = [Person("Will Page", "agent", login="page"), Person("Mark Build", "client")]
    cleaner = Cleaner("english", people, NO_RULES, name_finder("english"))
    text = "Will it build? Mark the page. Ask Will Page."
    assert masked(text, cleaner) == "Will it build? Mark the page. Ask [ATENDENTE]."


def test_the_model_reads_only_the_words_around_a_doubt() -> None:
    asked: list[str] = []
    real = name_finder("portuguese")
    assert real

    def spy(texts: Sequence[str]) -> list:
        asked.extend(texts)
        return real(texts)

    line = "Ontem o contrato foi assinado, e Dmitrov ficou com uma via."
    result = masked(f"O caixa da Luciana travou.\n{line}", Cleaner("portuguese", [], NO_RULES, spy))
    assert result == "O caixa da [PESSOA] travou.\n" + line.replace("Dmitrov", "[PESSOA]")
    assert set(asked) == {line}


@pytest.mark.parametrize(
    "case",
    ["Rosa", "Helena 2", "10.4.2.18", "SUP-4821", "loja de «CLIENTE:Iolanda Barros»", "«CPF:11144477735»"],
)
def test_a_filter_value_loses_only_what_is_beyond_doubt(case: str) -> None:
    assert CLEANER.mask_label(written(case)).text == expected(case)
