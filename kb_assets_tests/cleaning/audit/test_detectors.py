"""What the audit's detectors find, and the ordinary technical text that they let pass."""

from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.br import cpf

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.engine.operator_rules import parse_rules
from kb_assets.cleaning.engine.verdict import MARKER_NAMES


@dataclass(frozen=True)
class Entry:
    name: str
    email: str | None = None
    login: str | None = None


PEOPLE = [
    Entry("Iolanda Quaresma de Brum", "iolanda@intranet", "iquaresma2"),
    Entry("Suporte Técnico", login="suporte01"),
    Entry("", login="carteira"),
    Entry("Receita Federal", login="gov.br"),
    Entry("Universidade Federal de Santa Maria"),
    Entry("Oswaldo Cruz Leal"),
    Entry("Graça Brasil"),
]
PORTUGUESE, ENGLISH = Auditor("portuguese", PEOPLE), Auditor("english", PEOPLE)

# The detector, and a text with what it must find between « and ».
LEAKS = [
    ("cpf", "o cadastro «529.310.846-89» sumiu"),
    ("cpf", "o cadastro «529 310 846 89» sumiu"),
    ("cpf", "o cadastro «529.310.846.89» sumiu"),
    ("cpf", "o cadastro «52931084689» sumiu"),
    ("cpf", "17 «529.310.846-89» 1.530,00"),
    ("cpf", "<cpfTrab>«52931084689»</cpfTrab>"),
    ("cnpj", "emitente «73918264000100»"),
    ("cnpj", "emitente «7K.9B8.2Z4/0001-20»"),
    ("cnj", "autos «0041873-19.2021.5.09.0664»"),
    ("pis", "inscrição «163.48207.59-6»"),
    ("cns", "consta «708 4031 9526 7108»"),
    ("card", "paguei com «4929 5173 0864 2217»"),
    ("cep", "entregar em «88715-340»"),
    ("phone", "me chama no «(47) 99612-0358»"),
    ("phone", "é +«55 47 9 9612 0358» agora"),
    ("phone", "retorno em «47996120358»"),
    ("phone", "telefone: «3321 0358»"),
    ("labelled_number", "o CPF dela é «529.310.846-11»"),
    ("labelled_number", "RG nº «4.812.736»"),
    ("labelled_number", "conta corrente «48213-7»"),
    ("birth_date", "nascida em «17/08/1983»"),
    ("birth_date", "<dtNascto>«1983-08-17»</dtNascto>"),
    ("ip", "o IP é «10.4.7.21»"),
    ("ip", "Server=«192.168.3.40»,1433"),
    ("ip", "responde em «10.4.7.21»:8080"),
    ("login", "o usuário «odete.barroso» travou"),
    ("email", "mande para «Odete.B@vimeiro.com.br»."),
    ("email", "mande para «odete arroba vimeiro ponto com»"),
    ("email", "mande para «odete @ gmail»"),
    ("address", "fica na «Rua das Gaivotas, 418»"),
    ("plate", "caminhão de placa «QTV4C18»"),
    ("pix_key", "minha chave pix: «3b7e1c52-9a04-4d68-b1f3-70c5e2a9d846»"),
    ("remote_access_id", "anydesk «731 508 264»"),
    ("announced_secret", "a senha lá do portal ficou «Jabuti7294»."),
    ("announced_secret", "Senha:\n«girassol»\nvaleu"),
    ("announced_secret", "o PIN é «7294»"),
    ("announced_secret", '{"access_token": "«abc7294def»"}'),
    ("announced_secret", "chave de API «k7294inventada»"),
    ("url_password", "ftp://carga:«girassol»@arquivos/entrada"),
    ("private_key", f"-----BEGIN RSA PRIVATE KEY-----\n«{'Inventada0' * 4}»"),
    ("known_key", f"usei «sk-{'inventada0' * 3}» e falhou"),
    ("random_token", "usei «q7Zk2Vm9Xb4Tn8Lw3Rc6Hy5P» e falhou"),
    ("directory_name", "quem viu foi «IOLANDA QUARESMA»"),
    ("directory_name", "quem viu foi «iolânda de brum»"),
    ("directory_email", "mande para «IOLANDA@intranet»"),
    ("directory_login", "/home/«iquaresma2»/logs"),
    ("announced_name", "fale com a Dra. «Odete»"),
    ("announced_name", "a funcionária «ODETE BARROSO» saiu"),
    ("announced_name", "Bom dia, «Renata»!"),
    ("full_name", "holerite de «odete da silva» em branco"),
    ("full_name", "assinam «Odete Barroso Quintal» e outros"),
    # These stand close to what is let pass.
    ("directory_name", "quem viu foi «Graça Brasil»"),
    ("directory_name", "quem viu foi «Iolanda\nQuaresma»"),
    ("full_name", "fica na casa de «Odete Ribeiro»"),
    ("full_name", "Liguei para a escola. «Odete Ribeiro» atendeu."),
    ("full_name", "quem viu foi «Carlos Barbosa Lima»"),
    ("full_name", "assina o Gen Ex LUIS «CARLOS GOMES»"),
    ("cnj", "processo nº «00418731920215090664»"),
    ("cpf", "documento nº «52931084689»"),
    ("phone", "retorno em «(61) 2022-2015»"),
    ("phone", "fale conosco (https://wa.me/«5547996120358»)"),
    ("announced_secret", "Senha | «Jabuti7294»"),
    ("announced_secret", "abra (https://erp.example/entrar?senha=«Jabuti7294»)"),
]

# A finding in another view covers the value as it is written.
DISGUISED = [
    ("email", "/busca?q=«odete%40vimeiro.com.br»&p=2"),
    ("email", "n=C3=A3o chega a «odete=40vimei=\nro.com.br» hoje"),
    ("email", "mande para «odete&#64;vimeiro.com.br»"),
    ("phone", "/envio?para=«%2847%29%2099612-0358»"),
    ("cpf", "consta «529.310.\n846-89» na ficha"),
    ("cpf", "consta «529.310.846-89»Nome da mãe"),
    ("announced_secret", r"{\"senha\":\"«Jabuti7294»\"}"),
    ("announced_secret", "**Senha:** *«girassol»*"),
    ("announced_name", r"a funcion\u00e1ria «Odete Barroso» saiu"),
    ("full_name", "holerite de «JoÃ£o GonÃ§alves» em branco"),
    ("full_name", "segue Holerite«OdeteRibeiro».pdf"),
    ("directory_name", "/ficha?nome=«Iol%C3%A2nda+Quaresma»"),
]

ORDINARY = [
    "Chave 42240373918264000100550010000481231738204955 rejeitada.",
    "Chave 4224 0373 9182 6400 0100 5500 1000 0481 2317 3820 4955 rejeitada.",
    "Linha 23793.38128 60007.827136 95000.063305 9 84660000037500 vencida.",
    "Protocolo 52931084689 e recibo 1.2.0000000012345678901.",
    "Protocolo de autorização 142240001234567.",
    "Da versão 10.2.14.3 para a 10.2.15.0, build 20240301.",
    "Total de R$ 1.234.567.890,12 em 01/03/2024 14:05:33.",
    "Arquivo gerado em 20240301140533, exercícios 2023-2024.",
    "NCM 8471.30.12, CFOP 5102, conta 1.1.01.001, GTIN 7891234567895.",
    "O CPF 000.000.000-00 é recusado pela máscara.",
    "Compilado em Mar 25 17:31:19 2024 -0300.",
    "Ligue 0800 721 4455.",
    "A senha expirou e o token A3 não é lido no Windows10.",
    "Senha: inválida",
    "A senha falha desde a versão v10.2.3, com erro ORA-01017.",
    "A senha tem hash SHA256. Abra o modulo2024 depois.",
    "CPF [CPF] 03/2024, senha: [SEGREDO] no servidor01",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "id 3C83CB24-5738-4523-8A88-92A98957612F",
    "em CalculadoraDeFeriasProporcionais2024Impl e getNotaFiscalEletronicaV400ById",
    "git@github.com:time/projeto, @Override, icone@2x.png, lodash@4.17.21 e contas @gmail.com",
    "ftp://usuario:${SENHA}@servidor e http://127.0.0.1:8080",
    "Bom dia. Não consigo entrar.",
    "A Lei Maria da Penha vale na Prefeitura de Bento Gonçalves e em Carlos Barbosa.",
    "Encaminhei ao Suporte Técnico, login suporte01, sobre a carteira.",
    "Troquei a placa GTX1060.",
    "A Receita Federal e a Universidade Federal pedem a conta gov.br.",
    "FUNDAÇÃO OSWALDO CRUZ",
    "Biblioteca Mário de Andrade, Casa de Rui Barbosa e os municípios de Antônio Cardoso e outros.",
    "ESCOLA MUNICIPAL PROFESSORA MARIA JOSÉ DA SILVA",
    "A FundaÃ§Ã£o Maria Pereira enviou EditalPremioOdeteRibeiro.pdf.",
    "Elói Mendes/MG, Álvares Machado (SP) e depois Bento Gonçalves.",
    "Contrato com a Odete Ribeiro Transportes.",
    "NUP 23480.012345/2019-11, requerimento 47996120358 e autorização especial nº 88715-340.",
    "O contato 12345/2018 cobre os itens 12 2016-2017 do ano corrente 2019-1.",
    "Nas capitais, telefone 3003 3030.",
    "Registros de nascimento de 01/01/2015 a 31/12/2018; o padrão é nascimento 01/01/1900.",
    "Rodovia Presidente Dutra, 230 km, Rodovia BR 101 e Estrada de Ferro Carajás 2019.",
    "A senha do Enem2019 expirou, e a senha nova tem o protocolo 2019AB123456.",
    "Peguei a senha 1045 na agência.",
    "Troque a senha (https://erp.example/recuperar-senha?origem=portal2020) hoje.",
    "Troca de senha | CH2024001 | aberto",
    "Serviço | Telefone\n20190001 | nenhum",
    'defaultPin1.title = "title2"',
]


def found(auditor: Auditor, text: str) -> list[tuple[str, str]]:
    return [(finding.detector, text[finding.start : finding.end]) for finding in auditor.scan(text)]


def unmarked(marked: str) -> tuple[str, str]:
    """The text, and the value that was marked in it."""
    return marked.replace("«", "").replace("»", ""), marked.partition("«")[2].partition("»")[0]


@pytest.mark.parametrize(("detector", "marked"), LEAKS + DISGUISED)
def test_a_leak_is_found_whole(detector: str, marked: str) -> None:
    text, value = unmarked(marked)
    assert found(PORTUGUESE, text) == [(detector, value)]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_technical_text_raises_no_alarm(text: str) -> None:
    assert found(PORTUGUESE, text) == found(ENGLISH, text) == []


def test_a_finding_names_the_routine_that_missed_it() -> None:
    findings = PORTUGUESE.scan("senha Jabuti7294, cadastro 529.310.846-89")
    assert [finding.routine for finding in findings] == ["secrets", "personal_data"]


@pytest.mark.parametrize(
    ("kept", "text", "detectors"),
    [
        ("(47) 3321-0358", "Ligue +55 (47) 3321-0358.", []),
        ("3321-0358", "Ligue (47) 3321-0358.", []),
        ("(47) 3321-0358", "Abra o AnyDesk e ligue (47) 3321-0358.", []),
        ("(47) 3321-0358", "Ligue (47) 3321-0358 ou (47) 99612-0358.", ["phone"]),
        ("Rua das Gaivotas", "Fica na Rua das Gaivotas, 418.", []),
        ("ajuda@vimeiro.example", "Escreva para nós (mailto:ajuda@vimeiro.example).", []),
        ("vimeiro.example", "Escreva para odete@vimeiro.example.", ["email"]),
        ("Jabuti7294", "senha Jabuti7294", ["announced_secret"]),
    ],
)
def test_only_the_personal_data_that_a_rule_keeps_is_not_suspect(
    kept: str, text: str, detectors: list[str]
) -> None:
    rules = parse_rules(f'[[keep]]\nwords = ["{kept}"]')
    assert [finding.detector for finding in suspect(text, PORTUGUESE, rules)] == detectors


def test_markers_are_no_findings() -> None:
    assert PORTUGUESE.scan(" ".join(f"senha: [{name}] CPF [{name}]" for name in MARKER_NAMES.split())) == []


def test_in_english_a_bare_number_needs_a_label() -> None:
    assert found(ENGLISH, "thread 52931084689 died") == []
    assert found(ENGLISH, "cpf 52931084689 and 529.310.846-89") != []


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(
    st.integers(10**8, 10**9 - 1).filter(
        lambda base: len(set(str(base))) > 1
    ),  # 999.999.999-99 is a form's mask.
    st.sampled_from(["{}.{}.{}-{}", "{} {} {} {}", "{}-{}-{}/{}"]),
)
def test_a_valid_cpf_is_found_whatever_its_separators(base: int, form: str) -> None:
    digits = next(number for end in range(100) if cpf.is_valid(number := f"{base}{end:02}"))
    value = form.format(digits[:3], digits[3:6], digits[6:9], digits[9:])
    assert found(PORTUGUESE, f"consta {value} na ficha") == [("cpf", value)]


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([unmarked(marked)[0] for _, marked in LEAKS + DISGUISED]) | st.text(max_size=8))
)
def test_findings_are_in_order_inside_the_text_and_never_overlap(pieces: list[str]) -> None:
    text = "".join(pieces)
    edges = [edge for finding in PORTUGUESE.scan(text) for edge in (finding.start, finding.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    "unit",
    ["1", "1.", "1-", " ", "a", "a.", "@", "a@", "senha ", "://a:", "Ana ", "Rua ", "%41", "aaB", "senha | "],
)
def test_a_leak_is_still_found_after_a_long_hostile_run(unit: str) -> None:
    assert found(PORTUGUESE, unit * 20_000 + ".\n\nconsta 529.310.846-89")[-1] == ("cpf", "529.310.846-89")
