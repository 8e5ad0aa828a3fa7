"""Which cases are one suggestion."""

import pytest

from kb_assets.search.shown.folding import Told, fold

BLANK = "O relatório de comissões por vendedor sai em branco quando o período passa de um mês."
BLANK_AGAIN = "Comissões por vendedor: o relatório veio vazio para o trimestre."
PRINTER = "A impressora térmica pula uma etiqueta a cada três."
UPDATE = "Atualize o componente de relatórios para a versão 4.2 e gere de novo."
CLEAR = "Limpe a pasta temporária do servidor, que ficou sem espaço em disco."
RESTART = "Reinicie o serviço e tente outra vez."


@pytest.mark.parametrize(
    ("cases", "groups"),
    [
        ([(BLANK, UPDATE), (BLANK_AGAIN, f"Acessei aqui. {UPDATE}")], [[0, 1]]),
        ([(BLANK, UPDATE), (BLANK, CLEAR), (BLANK, UPDATE)], [[0, 2], [1]]),
        ([(BLANK, RESTART), (PRINTER, RESTART)], [[0], [1]]),
        ([(BLANK, UPDATE, True), ("Não vejo quanto pagar à equipe.", UPDATE, True)], [[0, 1]]),
        ([(BLANK, ""), (BLANK, UPDATE)], [[1, 0]]),
        ([(BLANK, UPDATE), (BLANK, ""), (BLANK, CLEAR)], [[0, 1], [2]]),
        ([(BLANK, UPDATE), (BLANK, CLEAR), (BLANK, "")], [[0, 2], [1]]),
        ([(BLANK, ""), (PRINTER, "")], [[0], [1]]),
        ([("", ""), (" ", "")], [[0], [1]]),
    ],
    ids=[
        "one problem and one fix",
        "a second cause stays apart",
        "a stock reply to another problem",
        "one fix for two that pass",
        "the one with a solution leads",
        "a case with no solution does not join two fixes",
        "nor does it when it comes last",
        "no solutions and other problems",
        "no text",
    ],
)
def test_folding(cases, groups):
    assert fold([Told(*case) for case in cases]) == groups
