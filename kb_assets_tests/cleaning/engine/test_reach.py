"""A rule that changes a text's cleaning is always among those that may match in it."""

import pytest

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules, parse_rules
from kb_assets.cleaning.engine.reach import Reach

UNRELATED = "O relatório de vendas sai em branco desde a versão 10.2."
CASES = [
    ('remove words = ["Projeto Aurora"]', "Vale para o PROJETO\n  aurora."),
    ('remove words = ["orçamento"]', "Veja em /busca?q=or%C3%A7amento agora."),
    ('remove words = ["aurora"]', "O módulo au**ro**ra<b></b> e o au<b>ro</b>ra falham."),
    ('remove words = ["aurora"]', "Abra a telaAurora de novo."),
    (r"remove pattern = '(?i)matr[ií]cula (?P<value>\d{4,8})'", "A MATRÍCULA 48213 ficou de fora."),
    (r"remove pattern = 'plantão \S{1,12} ramal'", "Chame o plantão (11) 98765-4321 ramal nove."),
    (r"remove pattern = 'FONE. ramal'", "Chame o (11) 98765-4321 ramal nove."),
    (r"remove pattern = '(?<=\] )sala \d\d'", "Chame o (11) 98765-4321 sala 19."),
    (r"remove pattern = '\bLIC-\d{4}\b|\bCT-\d{4}\b'", "É o contrato CT-2291."),
    (r"remove pattern = '(?i:\bct)-\d{4}'", "É o contrato CT-2291."),
    (r"remove pattern = 'tela\sAurora'", "Abra a telaAurora de novo."),
    ('keep words = ["Wanderleia Kowalczyk"]', "Quem pediu foi a Sra. Wanderleia Kowalczyk."),
    (r"keep pattern = '\(11\) 4002-\d{4}'", "Ligue para (11) 4002-8922."),
]


def masked(text, rules):
    return Cleaner("portuguese", [], rules, None).mask([text])[0].text


@pytest.mark.parametrize(("entry", "text"), CASES)
def test_a_rule_reaches_the_text_that_it_alters_and_not_an_unrelated_one(entry, text):
    rules = parse_rules("[[{}]]\n{}".format(*entry.split(" ", 1)))
    assert masked(text, rules) != masked(text, OperatorRules())
    reach = Reach([*rules.keep, *rules.remove])
    assert reach.rules_in([text]) == {*rules.keep, *rules.remove}
    assert reach.rules_in([UNRELATED]) == set()


def test_a_pattern_with_nothing_to_look_for_may_match_anywhere():
    rules = parse_rules("[[remove]]\npattern = '[^ ]{30,40}'")
    assert Reach(rules.remove).rules_in([UNRELATED]) == set(rules.remove)
