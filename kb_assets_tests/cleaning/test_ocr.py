"""Text from OCR: what is in doubt goes, and error codes stay."""

import pytest

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.ocr import extract_misread


def cleaned(text):
    return extract_misread(text, OperatorRules()).text


@pytest.mark.parametrize(
    ("read", "stored"),
    [
        ("Serha: 48213377", "Serha: [SEGREDO]"),
        ("5enha girassol", "5enha [SEGREDO]"),
        ("Senha Jabuti 90417", "Senha [SEGREDO] [SEGREDO]"),
        ("Pessword=violeta", "Pessword=[SEGREDO]"),
        ("Perfil Senha Grupo\n12 violeta 3", "Perfil Senha Grupo\n12 [SEGREDO] 3"),
        ("xx Jabuti#90417", "xx [SEGREDO]"),
        ("GPF 318.6O4.275-58", "GPF [DOCUMENTO]"),
        ("Cadastro 318,604 275 -5S salvo", "Cadastro [DOCUMENTO] salvo"),
        ("para zu.tavoraQacme.com.br", "para [EMAIL]"),
        ("para ztavora (Dgmail com", "para [EMAIL]"),
        ("para zu. tavora@ acme.com. br", "para [EMAIL]"),
        ("E-mail: zu tavora(D gmail.com", "E-mail: [EMAIL]"),
        ("usei a senha\ncometa, mas não entra", "usei a senha\n[SEGREDO], mas não entra"),
        ("Nome Senha\nIolanda Silva", "Nome Senha\n[SEGREDO] [SEGREDO]"),
        ("Erro Ox8OO7OOO5 e 0RA-O1Ol7", "Erro 0x80070005 e ORA-01017"),
    ],
)
def test_a_misread_value_goes_and_a_misread_code_is_mended(read, stored):
    assert cleaned(read) == stored


@pytest.mark.parametrize(
    "text",
    [
        "Senha expirada. Erro 4012 ao gravar",
        "Usuário ou senha inválidos (ORA-01017)",
        "Concluído. Com isso o erro, com certeza, some.",
        "Tenha calma, senhor: o cometa passou",
        "Win32Exception errno=10061 Erro:10054 cStat=539 E0312 ERR_CONNECTION_RESET",
        "HRESULT -2147467259 em 12/03/2024 09:14:07, versão 12.1.2310.145, valor 1.234.567,89",
        "at br.com.acme.Nota.emitir(Nota.java:42) org.postgresql.util.PSQLException",
        "Veja https://nfe.fazenda.sp.gov.br/ws ou www.acme.com.br",
    ],
)
def test_what_tells_the_error_stays(text):
    assert cleaned(text) == text
