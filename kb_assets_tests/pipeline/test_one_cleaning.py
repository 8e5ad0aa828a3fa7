"""A text is cleaned alike as a closed ticket, as an open ticket and as a question."""

from kb_assets.search.question_cleaner import open_cleaner
from kb_assets_tests.support import CPF, PASSWORD, ticket

TITLE = "Zuleide não emite a nota do Projeto Arara"
TEXT = (
    f"Bom dia!\n<p>A nota volta rejeitada. CPF {CPF}, senha: {PASSWORD}, código ZX-4471.</p>\n"
    "Atenciosamente,\nZuleide Paranhos Tavora"
)


def three_ways(base):
    with open_cleaner(base.database) as cleaner:
        question = cleaner.clean(TITLE, TEXT)
    stored = base.rows(
        "SELECT titulo, conversa FROM pronto.caso UNION ALL SELECT titulo, descricao FROM pronto.aberto"
    )
    return [*map(tuple, stored), question]


def test_under_the_first_rules_and_under_new_ones(base):
    base.load([ticket(1, TITLE, TEXT), ticket(2, TITLE, TEXT, status="open")])
    description = "A nota volta rejeitada. CPF [CPF], senha: [SEGREDO], código {}."
    assert (
        three_ways(base)
        == [("[CLIENTE] não emite a nota do Projeto Arara", description.format("ZX-4471"))] * 3
    )

    base.write_rules(
        '[[remove]]\nwords = ["ZX-4471"]\nsecret = true\nconfirmed = true\n[[remove]]\nwords = ["Arara"]\n'
    )
    base.catch_up()
    title = "[CLIENTE] não emite a nota do Projeto [REMOVIDO]"
    assert three_ways(base) == [(title, description.format("[SEGREDO]"))] * 3
    assert "ZX-4471" not in base.dump()
