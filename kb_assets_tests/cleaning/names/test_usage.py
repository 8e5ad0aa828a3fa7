import pytest

from kb_assets.cleaning.names.usage import usage_of


@pytest.mark.parametrize(
    ("said", "word", "usage"),
    [
        ("A tela ficou rosa no Windows.", "rosa", "lower"),
        ("O relógio Henry não grava.", "henry", "impersonal"),
        ("Erro no MÓDULO ÁGUIA", "aguia", "impersonal"),
        ("Quem viu foi a Dra. Zuleca ontem.", "zuleca", None),
        ("Quem viu foi Mariana Zuleca ontem.", "zuleca", None),
        ("Está resolvido.\nAtenciosamente, Zuleca", "zuleca", None),
        ("Está resolvido.\n\nZuleca", "zuleca", None),
        ("Quem viu foi Mariana Furtado Zuleca ontem.", "zuleca", None),
        ("Quem viu foi Mariana Zuleca ontem.", "mariana", None),
        ("Não grava no Henry. Veja o cabo.", "henry", "impersonal"),
        ("Zuleca, veja de novo.", "zuleca", None),
        ("Falei com a zuleca ontem", "zuleca", None),
        ("No Outlook, escreva para ana.zuleca@example.com ou abra C:\\Users\\zuleca", "zuleca", None),
        ("Um sinal \u037aaa no Windows.", "sinal", "lower"),
    ],
)
def test_five_tickets_show_how_a_word_is_used(said: str, word: str, usage: str | None) -> None:
    assert usage_of([[said]] * 5).get(word) == usage


def test_a_ticket_counts_once_however_often_it_says_a_word() -> None:
    assert usage_of([["A tela ficou rosa no Windows."] * 9] * 4) == {}


def test_a_word_that_is_as_often_a_name_has_no_usage() -> None:
    tickets = [["A tela ficou rosa no Windows."]] * 6 + [["Falei com a dona Rosa."]] * 6
    assert "rosa" not in usage_of(tickets)
