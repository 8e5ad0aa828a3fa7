"""A base is cleaned again only when a number changes, so output must never change without one."""

import hashlib
import json

from kb_assets.cleaning.normalise import normalise
from kb_assets.cleaning.pipeline import NORMALISATION_NUMBER, RULES_NUMBER
from kb_assets_tests.cleaning.masking import CLEANER

# When a test below fails on purpose, raise the number and add its digest here. Never edit an old one.
CLEANED_DIGESTS = {1: "60f056306fc69eb0"}
NORMALISED_DIGESTS = {1: "331ad1582b9dce77"}

CASES = (
    "<p>Bom dia,</p><p>O campo <vFrete> sai&nbsp;zerado.<br>Senha: <b>Verde77</b></p><p>Att,<br>Iolanda</p>",
    "&lt;p&gt;A filial 11.222.333/0001-81 não emite &amp;lt;NF-e&amp;gt;&lt;/p&gt;",
    "<table><tr><td>cpf</td><td>fone</td></tr><tr><td>11144477700</td><td>55500100</td></tr></table>",
    "ac\u0327a\u0303o\x00 １２\tfalhou\r\n\r\n\r\n    at Caixa.abrir(Caixa.java:12)",
    "anydesk 200 300 400, token q7Zx81LmP0aa42, ftp://loja:sol@example.com e a senha expirou",
    "A paciente luciana dos santos, nascida em 02/05/1970, RG 10.200.300-4, não aparece na agenda",
    "Entregar na Rua das Gaivotas, 12, apto 3, CEP 88500-000, tel (11) 95550-0100, placa XYZ1K23",
    "ag 1020-3 c/c 40506-7, cartão 4111 1111 1111 1111, autos 0000123-45.2030.8.26.0001",
    "usuário caixa.noite em 192.0.2.10 na versão 10.4.2.18, ver chamado 123456 e SUP-48213",
    "O Dr. Pimenta, de São Paulo, e TIBURCIO VALENCA citaram a Lei Maria da Penha",
    "Reinstalei e resolveu.\n\nEm 2 de maio de 2030, Otávio Resende <o@example.com> escreveu:\n> Reinstale.",
    "Boa tarde!\nO boleto não registra.\n\nAtenciosamente,\nOtávio Resende\nFinanceiro\n(11) 5550-0100",
    "Esta é uma mensagem automática, não responda. Seu chamado foi registrado.",
    "Muito obrigada!",
)


def digest(outputs: object) -> str:
    return hashlib.sha256(json.dumps(outputs).encode()).hexdigest()[:16]


def test_cleaning_changes_only_with_the_rules_number() -> None:
    outputs = [(each.text, each.action, each.reasons) for each in CLEANER.clean(CASES)]
    assert digest(outputs) == CLEANED_DIGESTS.get(RULES_NUMBER), "raise RULES_NUMBER"


def test_normalising_changes_only_with_the_normalisation_number() -> None:
    outputs = [normalise(case).text for case in CASES]
    assert digest(outputs) == NORMALISED_DIGESTS.get(NORMALISATION_NUMBER), "raise NORMALISATION_NUMBER"
