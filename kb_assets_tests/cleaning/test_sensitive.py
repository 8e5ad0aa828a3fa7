"""What reads as a person's sensitive data, and what only shares its words."""

import unicodedata
from types import SimpleNamespace

import pytest

from kb_assets.cleaning.sensitive import detector
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.settings import Language
from kb_assets_tests.cleaning.masking import masked

CATEGORIES = ("health", "race", "religion", "politics", "union", "sex_life", "genetic", "biometric")
PORTUGUESE = {
    "health": (
        "O afastamento com CID G43.9 não gera o evento.",
        "cid-10: k29",
        "CIDN20 não grava",
        "[PESSOA]; J45; 4 dias",
        "Lancei M75.1 e deu erro.",
        "A vendedora tem epilepsia.",
        "ele ta com bronqite",
        "Minha filha está com periostite.",
        "O aluno toma ritalina no recreio.",
        "[PESSOA] fez uma cirurgia e volta em maio.",
        "Ela faz acompanhamento com psiquiatra.",
        "O ajudante voltou com o braço engessado.",
        "Paciente de 58 anos, HAS, não salva.",
        "Alergia: penicilina",
        "A [PESSOA] está de atestado.",
        "A estabilidade de gestante da [PESSOA] não calculou.",
        "Consta c.i.d. J45.",
        "Consta mal de [PESSOA].",
        "Portador de ELA.",
        "Marcada a colecistectomia.",
        "Metformina, paciente do leito 2.",
        "Meu cardiologista pediu.",
        "Houve fratura no punho.",
        "Com problema no joelho.",
        "Não enxerga de um olho.",
        "Ele não pode comer glúten.",
        "Faltas por uso de cocaína.",
        "A perícia avaliou a capacidade laboral.",
        "Aposentado por invalidez.",
        "Consta transtorno alimentar.",
        "Ele rompeu o menisco.",
        "Ficou no hospital.",
        "Tomando 20 mg por dia.",
        "Pressão 15 por 9.",
        "Padece de periostite.",
        "Anamnese do pcte não salva.",
        "Ficou doente.",
        "É deficiente visual.",
        "Fui operado ontem.",
        "Estou em tratamento.",
        "Segue em acompanhamento psicológico.",
        "Torci o tornozelo.",
        "Meus filhos são autistas.",
        "[PESSOA] e [PESSOA] foram diagnosticados com câncer.",
        "Quando a auxiliar ficou grávida, a folha errou.",
        "Passou mal no caixa.",
        "O toxicológico deu positivo.",
        "Faz uso contínuo.",
        "Sofreu um acidente.",
        "Nega tabagismo.",
        "Atestado com [PLACA].",
        "Tipo sanguíneo O positivo.",
    ),
    "race": (
        "O candidato se declarou pardo.",
        "Mudei a raça de [PESSOA] para preta.",
        "Etnia: pataxó",
        "Cor: parda",
        "Ele denunciou racismo.",
        "A etnia dele não grava.",
        "Raça: [PESSOA]",
        "O candidato passou na heteroidentificação.",
        "Tem ascendência japonesa.",
    ),
    "religion": (
        "Ela é espírita.",
        "Faltou por causa da religião.",
        "O dízimo da [PESSOA] sumiu.",
        "Ele é testemunha de [PESSOA].",
        "Frequenta a mesquita.",
        "Faltou por motivo religioso.",
    ),
    "politics": (
        "[PESSOA] se filiou ao PDT.",
        "O gerente é comunista.",
        "A filiação partidária dele aparece.",
    ),
    "union": (
        "O vigia [PESSOA] é sindicalizado.",
        "A filiação dela ao sindicato caiu.",
        "Ele fez greve.",
        "Saiu do sindicato.",
        "Tem estabilidade sindical.",
        "A mensalidade sindical dela dobrou.",
    ),
    "sex_life": (
        "O cliente é bissexual.",
        "Ele é casado com outro homem.",
        "O marido a traiu.",
        "Ela citou a libido.",
        "A aluna é trans.",
        "A orientação sexual dele aparece.",
    ),
    "genetic": ("O exame de DNA dele saiu.", "Deu trissomia do 21."),
    "biometric": (
        "A digital da [PESSOA] falha.",
        "O totem não reconhece o rosto dela.",
        "Minha biometria falha.",
        "Não reconhece meu rosto.",
    ),
}
ENGLISH = {
    "health": (
        "Claim with ICD-10 J45.9 fails.",
        "She has asthma.",
        "He is on sick leave.",
        "I broke my wrist.",
        "Filed as ICDJ45.",
        "She is deaf.",
    ),
    "race": ("The applicant is Hispanic.", "Ethnicity: Asian"),
    "religion": ("[PESSOA] is Jewish.", "His church wrote to us."),
    "politics": ("He voted Labour.", "He is a socialist."),
    "union": ("Her union dues were not taken.",),
    "sex_life": ("The student is transgender.", "She is queer."),
    "genetic": ("His DNA results are missing.", "Positive for BRCA1."),
    "biometric": ("My fingerprint is refused.",),
}
CASES: dict[Language, dict[str, tuple[str, ...]]] = {"portuguese": PORTUGUESE, "english": ENGLISH}
NEAR_MISSES: dict[Language, tuple[str, ...]] = {
    "portuguese": (
        "",
        "O campo CID não aceita digitação.",
        "Atualizem a tabela CID-10.",
        "[cid:a12f@01d9.example] não abre",
        "[PESSOA] apertou F10 na versão B12.1.",
        "Falei com [PESSOA] e uso W11.",
        "O campo raça/cor é obrigatório?",
        "A lista de raça traz branca, parda e preta.",
        "A tela de [PESSOA] ficou branca.",
        "O diagnóstico de rede não achou nada.",
        "O notebook dela pegou um vírus.",
        "Como crio a rubrica de contribuição sindical?",
        "A greve dos bancos atrasou a remessa.",
        "Como lanço licença-maternidade?",
        "A campanha de prevenção ao diabetes não dispara.",
        "O teste de HIV está sem código de barras.",
        "O estoque de paracetamol ficou negativo.",
        "[PESSOA] é neurologista e quer outra agenda.",
        "Ele tem problema na coluna de saldo.",
        "O cadastro não tem idioma.",
        "Se o empregado tiver diabetes, o plano muda?",
        "Pacientes com asma têm prioridade na fila.",
        "O cupom para gestantes não aplica.",
        "O gato da cliente está com diarreia.",
        "O notebook dele está com febre.",
        "O artigo sobre lúpus não abre.",
        "Quase tive um infarto com essa fatura.",
        "[CLIENTE], desculpe o transtorno.",
        "O servidor sofreu uma queda de energia.",
        "O certificado digital de [PESSOA] venceu.",
        "O leitor de biometria não liga.",
        "A Igreja Presbiteriana quer a segunda via.",
        "Ele foi arrolado como testemunha de [PESSOA].",
    ),
    "english": (
        "The ICD field is empty.",
        "He found a race condition in the health check.",
        'The button still says "I am disabled".',
        "I'm sick of this error.",
        "The diabetes dataset will not import.",
        "Take the union of both lists.",
        "The certificate fingerprint changed.",
    ),
}


@pytest.mark.parametrize(
    ("language", "category", "text"),
    [(language, name, text) for language, table in CASES.items() for name in table for text in table[name]],
)
def test_a_persons_sensitive_data_gets_its_category(language: Language, category: str, text: str) -> None:
    assert categories(text, language) == {category}


@pytest.mark.parametrize(
    ("language", "text"), [(language, text) for language, texts in NEAR_MISSES.items() for text in texts]
)
def test_a_field_a_topic_or_a_machine_is_not_flagged(language: Language, text: str) -> None:
    assert categories(text, language) == set()


def test_a_text_gets_every_category_that_it_speaks_of() -> None:
    for language, table in CASES.items():
        assert categories("\n".join(texts[0] for texts in table.values()), language) == set(CATEGORIES)


@pytest.mark.parametrize(
    ("raw", "category"),
    [
        ("Atestado de Iolanda Prestes de Barros, CPF 529.982.247-25, CID F32.1", "health"),
        (
            "<table><tr><td>Nome</td><td>CID</td></tr><tr><td>Rosa Campos</td><td>B20</td></tr></table>",
            "health",
        ),
        ("O Cid F32 do Mauro não entra.", "health"),
        ("Atestado de Marina Lopes, CID 6A70.", "health"),
        ("Marina Lopes - ESCLEROSE MÚLTIPLA", "health"),
        ("Otávio Resende tem Mal de Parkinson.", "health"),
        ("A aluna tem Síndrome de Turner.", "health"),
        ("Otávio Resende é Testemunha de Jeová.", "religion"),
        ("Raça: Branca", "race"),
    ],
)
def test_masking_does_not_hide_it(raw: str, category: str) -> None:
    assert categories(masked(raw), "portuguese") == {category}


def test_case_accents_and_spacing_do_not_matter() -> None:
    text = "Ela tem pressão alta."
    for variant in (text.upper(), unicodedata.normalize("NFD", text), text.replace(" ", "\u00a0\n ")):
        assert categories(variant, "portuguese") == {"health"}


@pytest.mark.parametrize("unit", ["cid ", "a11 ", "parda ", "[PESSOA] ", "\u0301\u0316"])
def test_work_is_linear(unit: str, monkeypatch: pytest.MonkeyPatch) -> None:
    """Count the characters that patterns are given. Unicode normalisation may take the square of its own."""
    read: list[int] = []
    patterns, normalize = detector._patterns, unicodedata.normalize

    def counted(seek):
        return lambda text, start=0, end=None: (
            read.append(len(text[start:end])) or seek(text, start, len(text) if end is None else end)
        )

    def counted_patterns(rule):
        return [
            each and SimpleNamespace(match=counted(each.match), search=counted(each.search))
            for each in patterns(rule)
        ]

    def work(length: int) -> int:
        read.clear()
        categories(f"o cid {unit * (length // len(unit))} dela", "portuguese")
        return sum(read)

    monkeypatch.setattr(detector, "_patterns", counted_patterns)
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: read.append(len(text) ** 2) or normalize(form, text)
    )
    assert 0 < work(20_000) <= 11 * work(2_000)
